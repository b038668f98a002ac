package agent

import (
	"io"
	"regexp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/textlines"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// section is a run of lines in a .txt transcript.
type section int

const (
	noSection section = iota
	userSection
	replySection
	thinkingSection
	callSection
	resultSection
)

var (
	speakers = map[string]section{"user:": userSection, "assistant:": replySection, "A:": replySection}
	markers  = map[string]section{"[Thinking]": thinkingSection, "[Tool call]": callSection, "[Tool result]": resultSection}
)

// textTranscript reads a .txt transcript, which escapes nothing.
type textTranscript struct {
	*Conversation
	section section
	// title is the tool's name, in a call or a result.
	title string
	lines []string
	// inQuery is true inside a prompt's wrapper, where a line such as "A:" is the user's.
	inQuery bool
	// inContent is true once a call has come to a file's content, whose lines are not indented.
	inContent bool
	// waiting holds the calls that have no result yet, by name.
	waiting map[string][][]*chat.Tool
}

// ReadText reads a .txt transcript. It fails only if the file does.
func (c *Conversation) ReadText(file io.Reader) error {
	t := textTranscript{Conversation: c, waiting: map[string][][]*chat.Tool{}}
	err := textlines.Each(file, func(line textlines.Line) error {
		if line.Err != nil {
			c.found.Skip(textlines.What, line.Err)
			t.start(t.section, t.title)
			c.AddPlaceholder(line.Err)
		} else {
			t.addLine(strings.ToValidUTF8(strings.Clone(line.Text), "\ufffd"))
		}
		return nil
	})
	t.start(noSection, "")
	return err
}

func (t *textTranscript) addLine(line string) {
	if next, ok := speakers[strings.TrimRight(line, " \t")]; ok && !t.inQuery {
		t.start(next, "")
		return
	}
	if t.section == userSection {
		if opened, closed := strings.LastIndex(line, queryOpen), strings.LastIndex(line, queryClose); opened != closed {
			t.inQuery = opened > closed
		}
	} else if t.section != noSection && t.startMarked(line) {
		return
	}
	if t.section == callSection && !t.inContent {
		match := argumentLine.FindStringSubmatch(line)
		t.inContent = match != nil && contentArguments[match[1]]
	}
	t.lines = append(t.lines, line)
}

// startMarked begins the section that the line marks, and reports whether that used the line up.
func (t *textTranscript) startMarked(line string) bool {
	marker, rest, _ := strings.Cut(line, "]")
	next, marked := markers[marker+"]"]
	switch {
	case marked:
		t.start(next, strings.TrimSpace(rest))
	case t.section != replySection && line != "" && line[0] != ' ' && line[0] != '\t' && !t.inContent:
		t.start(replySection, "") // a marked section's further lines are indented
	}
	return marked
}

// start ends the section in hand.
func (t *textTranscript) start(next section, title string) {
	text := strings.Join(t.lines, "\n")
	switch t.section {
	case noSection:
	case userSection:
		t.addPrompt(text, nil)
	case replySection:
		t.addText(chat.StepText, text)
	case thinkingSection:
		t.addText(chat.StepThinking, tooltext.JoinLines(t.title, dedent(t.lines)))
	case callSection:
		tools := t.addCall(toolcall.Call{Name: t.title, Arguments: textArguments(t.lines)})
		t.waiting[t.title] = append(t.waiting[t.title], tools)
	case resultSection:
		t.answer(dedent(t.lines))
	}
	if next == userSection {
		clear(t.waiting)
	}
	t.section, t.title, t.lines, t.inContent = next, title, nil, false
}

func (t *textTranscript) answer(text string) {
	if calls := t.waiting[t.title]; len(calls) > 0 {
		for _, tool := range calls[0] {
			toolcall.AnswerText(tool, text)
		}
		t.waiting[t.title] = calls[1:]
	}
}

func dedent(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimPrefix(line, "  ") + "\n")
	}
	return strings.TrimSpace(text.String())
}

var (
	argumentLine     = regexp.MustCompile(`^  ([A-Za-z_][\w-]*):(?: |$)`)
	contentArguments = map[string]bool{"contents": true, "old_string": true, "new_string": true, "code_edit": true, "patch": true}
	// afterContent may follow file content. Any other "  name: value" line there is part of the file.
	afterContent = map[string]bool{"new_string": true, "old_string": true, "replace_all": true, "path": true}
)

// textArguments turns "  name: value" lines into a JSON object. Other lines continue the value above.
func textArguments(lines []string) rawjson.Value {
	var names []string
	values, name := map[string][]string{}, ""
	for _, line := range lines {
		match := argumentLine.FindStringSubmatch(line)
		if match != nil && values[match[1]] == nil && (!contentArguments[name] || afterContent[match[1]]) {
			name, line = match[1], line[len(match[0]):]
			names = append(names, name)
		}
		values[name] = append(values[name], line)
	}
	for i, name := range names {
		value := strings.TrimRight(strings.Join(values[name], "\n"), "\n")
		names[i] = string(rawjson.Quote(name) + ":" + rawjson.Quote(value))
	}
	return rawjson.Value("{" + strings.Join(names, ",") + "}")
}
