package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// promptKind says what a message in the user's name really is.
type promptKind int

const (
	injected promptKind = iota
	typed
	simulated
	command
	localOutput
	usersShell
	interruption
)

type prompt struct {
	kind promptKind
	// raw still has its markup.
	text, raw   string
	attachments []chat.Attachment
}

// Markup counts only at the start of a message, so that a prompt can speak of it.
var openings = []struct {
	prefix string
	kind   promptKind
}{
	{"<task-notification>", simulated}, {"<teammate-message", simulated},
	{"[Request interrupted by user", interruption},
	{"<command-name>", command}, {"<command-message>", command},
	{"<local-command-", localOutput},
	{"<bash-input>", usersShell}, {"<bash-stdout>", usersShell}, {"<bash-stderr>", usersShell}, {"<user-memory-input>", usersShell},
}

func readPrompt(blocks []block, isInjected bool, origin rawjson.Value) (p prompt) {
	if isInjected {
		return p
	}
	var texts []string
	for _, b := range blocks {
		switch b.kind {
		case textBlock:
			texts = append(texts, p.withoutContext(b.text.Text()))
		case imageBlock:
			p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedImage})
		case documentBlock:
			p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedOther})
		}
	}
	p.raw = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	if p.text = p.raw; p.raw != "" || slices.ContainsFunc(p.attachments, func(a chat.Attachment) bool { return a.Path == "" }) {
		p.kind = typed
	}
	for _, opening := range openings {
		if strings.HasPrefix(p.raw, opening.prefix) {
			p.kind = opening.kind
		}
	}
	if by := origin.Get("kind"); !by.IsEmpty() && by != `"human"` {
		p.kind = simulated
	}
	switch p.kind {
	case command:
		name := cmp.Or(element(p.raw, "command-name"), "/"+element(p.raw, "command-message"))
		p.text = strings.TrimSpace(name + " " + element(p.raw, "command-args"))
	case simulated:
		p.text = cmp.Or(element(p.raw, "summary"), p.raw)
	}
	return p
}

// element gives the text in the first tag of a name.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inside)
}

var (
	contextTags = []string{"ide_opened_file", "ide_selection", "ide_diagnostics", "system-reminder", "user-prompt-submit-hook"}
	openedFile  = regexp.MustCompile(`^The user opened the file (.+) in the IDE\.`)
	selection   = regexp.MustCompile(`^The user selected the lines (\d+) to (\d+) from (.+):\r?\n`)
	// transcriptHint is what Claude Code adds to a plan that it hands to a new chat.
	transcriptHint = regexp.MustCompile(`\n\n\n?If you need specific details from before exiting plan mode.*`)
)

// withoutContext takes off what the editor or a hook put before a text, and notes the files that it names.
func (p *prompt) withoutContext(text string) string {
	for {
		text = strings.TrimSpace(text)
		at := slices.IndexFunc(contextTags, func(tag string) bool { return strings.HasPrefix(text, "<"+tag+">") })
		if at < 0 {
			return text
		}
		inside, rest, closed := strings.Cut(text[len(contextTags[at])+len("<>"):], "</"+contextTags[at]+">")
		if !closed {
			return text
		}
		if match := openedFile.FindStringSubmatch(inside); match != nil {
			p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedFile, Path: match[1]})
		} else if match := selection.FindStringSubmatch(inside); match != nil {
			start, _ := strconv.Atoi(match[1])
			end, _ := strconv.Atoi(match[2])
			p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedSelection, Path: match[3], StartLine: start, EndLine: end})
		}
		text = rest
	}
}

// modeOf tells planning from work. The other modes differ only in what needs the user's leave.
func modeOf(permissions rawjson.Value) string {
	switch {
	case permissions == `"plan"`:
		return "plan"
	case permissions.IsEmpty():
		return ""
	}
	return "agent"
}
