package claudecode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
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
	asides      []chat.Tool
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
		p.text, p.asides = noticeIn(p.raw), append(p.asides, tooltext.Aside("", "", p.raw))
	case usersShell, localOutput:
		p.asides = append(p.asides, tooltext.Aside(element(p.raw, "bash-input"), "", ownTags.ReplaceAllString(p.raw, "\n")))
	case typed:
		if at := strings.LastIndex(p.text, transcriptHint); at >= 0 {
			_, rest, _ := strings.Cut(p.text[at+len(transcriptHint):], "\n")
			p.text = strings.TrimSpace(strings.TrimSpace(p.text[:at]) + "\n" + rest)
		}
	}
	return p
}

// transcriptHint starts the line that Claude Code adds to a plan which it hands to a new chat.
const transcriptHint = "\n\nIf you need specific details from before exiting plan mode"

var ownTags = regexp.MustCompile(`</?(bash-(input|stdout|stderr)|local-command-\w+|teammate-message)[^>]*>`)

// noticeIn leaves out a task's result, which is tool output.
func noticeIn(message string) string {
	if strings.HasPrefix(message, "<task-notification>") {
		return cmp.Or(element(message, "summary"), "A background task has ended.")
	}
	return strings.TrimSpace(ownTags.ReplaceAllString(message, ""))
}

// element gives the text in the first tag of a name.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inside, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inside)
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
