package agent

import (
	"io"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/markdown"
	"backstory/sidecar/internal/source/internal/textlines"
)

// textTranscript reads a .txt transcript, which escapes nothing: a line that looks like a mark may be part of a prompt, a
// file or an output. So each section looks ahead for its own end.
type textTranscript struct {
	*Conversation
	textLines
	// wrapped means that the last prompt was in a wrapper, so that the next one is likely to be.
	wrapped bool
	// waiting holds the calls that have no result yet, by name.
	waiting map[string][][]*chat.Tool
}

// ReadText reads a .txt transcript. It fails only if the file does.
func (c *Conversation) ReadText(file io.Reader) error {
	lines, err := readTextLines(file)
	t := textTranscript{Conversation: c, textLines: lines, waiting: map[string][][]*chat.Tool{}}
	at := slices.IndexFunc(t.marks, mark.isSpeaker)
	for 0 <= at && at < len(t.lines) {
		end := t.readSection(at)
		for range t.countMarks(at, end, tooLongMark) {
			c.AddPlaceholder(textlines.ErrTooLong)
		}
		at = end
	}
	for range t.countMarks(0, len(t.lines), tooLongMark) {
		c.found.Skip(textlines.What, textlines.ErrTooLong)
	}
	return err
}

// readSection reads the section that starts at a line, and gives the first line after it.
func (t *textTranscript) readSection(at int) (end int) {
	switch m := t.marks[at]; m.kind {
	case userMark:
		end = t.promptEnd(at)
		message := t.join(at+1, end)
		t.addPrompt(message, nil)
		t.wrapped = strings.Contains(message, queryOpen)
		clear(t.waiting)
	case assistantMark:
		end = at + 1
	case thinkingMark:
		end = t.proseEnd(at + 1)
		lines := append([]string{m.title}, t.lines[at+1:end]...)
		reply := replyAfterThinking(lines)
		t.addText(chat.StepThinking, dedent(lines[:reply]))
		t.addReply(strings.Join(lines[reply:], "\n"))
	case callMark:
		call := toolcall.Call{Name: m.title}
		call.Arguments, end = t.readCall(at)
		t.waiting[m.title] = append(t.waiting[m.title], t.addCall(call))
	case resultMark:
		calls := t.waiting[m.title]
		t.waiting[m.title] = calls[min(len(calls), 1):]
		if end = t.resultEnd(at); len(calls) > 0 {
			for _, tool := range calls[0] {
				toolcall.AnswerText(tool, dedent(t.lines[at+1:end]))
			}
		}
	default:
		end = max(t.proseEnd(at), at+1)
		t.addReply(t.join(at, end))
	}
	// A speaker's line that is no mark after all starts the prose that follows.
	if end < len(t.lines) && t.marks[end].kind == userMark && !t.startsPrompt(end) {
		t.marks[end] = mark{}
	}
	return end
}

// promptEnd passes over the wrapper and what is attached, in which a line such as "A:" is the user's.
func (t *textTranscript) promptEnd(at int) int {
	for at++; at < len(t.lines) && !t.marks[at].isSpeaker(); at++ {
		rest := t.from(at)
		if inside, ok := strings.CutPrefix(rest, queryOpen); ok {
			if end := closingOf(inside, queryTag, startsWithReply); end >= 0 {
				at = t.lineOf(inside[end:])
			}
		} else if e, after, closed := cutElement(rest); closed && (injectedTags.MatchString(e.name) || isBeforeQuery(after)) {
			at = t.lineOf(after)
		}
	}
	return at
}

func startsWithReply(text string) bool {
	line, _, _ := strings.Cut(trimStart(text), "\n")
	return markOf(line).kind == assistantMark
}

// startsPrompt reports whether a "user:" line is followed by a prompt.
func (t *textTranscript) startsPrompt(at int) bool {
	if !t.wrapped || t.startsWrappedPrompt(at) {
		return at+1 == len(t.lines) || !isIndented(t.lines[at+1]) || t.followsBlank(at) && !t.wrapped
	}
	next := t.nextMark(at + 1)
	return t.followsBlank(at) && at+1 < next && isFlush(t.lines[at+1]) && (next == len(t.lines) || t.marks[next].kind == assistantMark)
}

func (t *textTranscript) startsWrappedPrompt(at int) bool {
	if t.marks[at].kind != userMark {
		return false
	}
	rest := trimStart(t.from(at + 1))
	tag := openingTag.FindStringSubmatch(rest)
	return strings.HasPrefix(rest, imageMark) || tag != nil && (tag[1] == queryTag || injectedTags.MatchString(tag[1]))
}

// changesSpeaker is the test for a speaker's line amid raw content: Cursor leaves a blank line before its own.
func (t *textTranscript) changesSpeaker(at int) bool {
	kind := t.marks[at].kind
	return t.startsWrappedPrompt(at) || t.followsBlank(at) && (kind == assistantMark || kind == userMark && t.startsPrompt(at))
}

// proseEnd passes over code blocks and tagged thinking, which may quote any mark.
func (t *textTranscript) proseEnd(at int) int {
	for ; at < len(t.lines); at++ {
		switch m := t.marks[at]; m.kind {
		case noMark, tooLongMark:
			at = max(at, t.fenceEnd(at), t.thinkingEnd(at))
		case userMark:
			if t.startsPrompt(at) {
				return at
			}
		case resultMark:
			if len(t.waiting[m.title]) > 0 || t.followsBlank(at) {
				return at
			}
		default:
			return at
		}
	}
	return at
}

// fenceEnd gives the line that closes a code block which a line opens, or else 0.
func (t *textTranscript) fenceEnd(at int) int {
	open, _ := markdown.FenceOf(t.lines[at])
	if open == "" {
		return 0
	}
	isFence := func(line string) bool { marks, _ := markdown.FenceOf(line); return strings.HasPrefix(marks, open) }
	end := at + 1 + slices.IndexFunc(t.lines[at+1:], isFence)
	if _, info := markdown.FenceOf(t.lines[end]); end == at || info != "" {
		return 0
	}
	// A reply that was cut short leaves its block open, and the next fence then opens another.
	if t.nextMark(at) < end && countFunc(t.lines[end+1:], isFence)%2 == 1 {
		return 0
	}
	return end
}

// thinkingEnd gives the line that closes the tagged thinking which a line opens, or else 0.
func (t *textTranscript) thinkingEnd(at int) int {
	opens := func(line string) bool { return strings.HasPrefix(line, "<think") }
	for end := at; opens(t.lines[at]) && end < len(t.lines) && (end == at || !opens(t.lines[end])); end++ {
		if strings.Contains(t.lines[end], "</think") {
			return end
		}
	}
	return 0
}

// resultEnd takes output as raw unless it is indented, and then a line that is not starts the reply.
func (t *textTranscript) resultEnd(at int) int {
	indentedEnd := at + 1
	for indentedEnd < len(t.lines) && !isFlush(t.lines[indentedEnd]) {
		indentedEnd++
	}
	if indentedEnd == len(t.lines) || t.followsBlank(indentedEnd) {
		return indentedEnd
	}
	raw := indentedEnd == at+1
	for end := indentedEnd; end < len(t.lines); end++ {
		switch m := t.marks[end]; {
		case m.kind == resultMark && len(t.waiting[m.title]) > 0, m.kind == assistantMark && t.followsBlank(end):
			return end
		case end == indentedEnd && (m.kind == assistantMark || m.kind == thinkingMark), t.changesSpeaker(end),
			m.kind == callMark && (!raw || end == indentedEnd || t.followsBlank(end)) && (!raw || t.resultOf(end) >= 0):
			if raw {
				return end
			}
			return indentedEnd
		}
	}
	if raw {
		return len(t.lines)
	}
	return indentedEnd
}

func dedent(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimPrefix(line, "  ") + "\n")
	}
	return strings.TrimSpace(text.String())
}

func countFunc[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}
