package claudecode

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

const reminderTag = "system-reminder"

var (
	contextTags = []string{"ide_opened_file", "ide_selection", "ide_diagnostics", reminderTag, "user-prompt-submit-hook"}
	openedFile  = regexp.MustCompile(`^The user opened the file (.+) in the IDE\.`)
	selection   = regexp.MustCompile(`^The user selected the lines (\d+) to (\d+) from (.+):\r?\n`)
)

// withoutContext takes off what the editor or a hook put around a text.
func (p *prompt) withoutContext(text string) string {
	for before := ""; text != before; {
		before = text
		for _, tag := range contextTags {
			text = strings.TrimSpace(text)
			if rest, opens := strings.CutPrefix(text, "<"+tag+">"); opens {
				if inside, rest, closes := strings.Cut(rest, "</"+tag+">"); closes {
					p.addContext(inside)
					text = rest
				}
			} else if start := trailingTag(text, tag); start >= 0 {
				p.addContext(element(text[start:], tag))
				text = text[:start]
			}
		}
	}
	return text
}

// trailingTag finds the element with which a text ends, or gives -1.
func trailingTag(text, tag string) int {
	if !strings.HasSuffix(text, "</"+tag+">") {
		return -1
	}
	return strings.LastIndex(text, "<"+tag+">")
}

func (p *prompt) addContext(text string) {
	if match := openedFile.FindStringSubmatch(text); match != nil {
		p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedFile, Path: match[1]})
	} else if match := selection.FindStringSubmatch(text); match != nil {
		start, _ := strconv.Atoi(match[1])
		end, _ := strconv.Atoi(match[2])
		p.attachments = append(p.attachments, chat.Attachment{Kind: chat.AttachedSelection, Path: match[3], StartLine: start, EndLine: end})
		p.asides = append(p.asides, tooltext.Aside("", match[3], text[len(match[0]):]))
	} else {
		p.asides = append(p.asides, tooltext.Aside("", "", text))
	}
}

// withoutReminder takes off what Claude Code tells the model at the end of a tool's result.
func withoutReminder(result rawjson.Value) rawjson.Value {
	text := strings.TrimSuffix(string(result[:len(result)-1]), `\n`)
	if start := trailingTag(text, reminderTag); start >= 0 && text[start-1] != '\\' {
		return result[:start+1] // a string's last byte is never read, so it need not be copied to end in a quote
	}
	return result
}

// attachedFile is the aside of a line that shows the model a file, as for a prompt that names one with @.
func attachedFile(attachment rawjson.Members) (aside chat.Tool, ok bool) {
	content := attachment.First("content", "snippet")
	path := attachment.First("filename", "path").Text()
	return tooltext.Aside("", path, cmp.Or(content.Text(), content.Get("file", "content").Text(), content.Get("content").Text())), path != ""
}
