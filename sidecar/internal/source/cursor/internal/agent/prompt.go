package agent

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const (
	queryOpen, queryClose = "<" + queryTag + ">", "</" + queryTag + ">"
	imageMark             = "[Image]"
)

// Prompt is a user's message, taken apart.
type Prompt struct {
	// Text is what the user wrote.
	Text string
	// Simulated means that Cursor wrote Text too, to tell the model that a task has ended.
	Simulated bool
	// injected is what Cursor put before it.
	injected []element
}

// injectedTags open a message only when Cursor wrote them.
var injectedTags = regexp.MustCompile(`^(user_info|timestamp|git_status|rules|agent_skills|agent_transcripts|` +
	`manually_attached_skills|attached_files|image_files|open_and_recently_viewed_files|project_layout|additional_data|` +
	`system_reminder|system_notification|cursor_commands|external_links|mcp_file_system|mcp_instructions)$`)

// Unwrap finds the user's words. Tags that the user typed or attached, even Cursor's own, are part of the content.
func Unwrap(message string) Prompt {
	var leading []element
	rest, own, injected := trimStart(message), message, 0
	for allInjected := true; !strings.HasPrefix(rest, queryOpen); rest = trimStart(rest) {
		if after, ok := strings.CutPrefix(rest, imageMark); ok {
			rest, allInjected = after, false
			continue
		}
		e, after, closed := cutElement(rest)
		if !closed {
			break
		}
		leading, rest = append(leading, e), after
		if allInjected = allInjected && injectedTags.MatchString(e.name) && !continuesLine(after); allInjected {
			own, injected = after, len(leading)
		}
	}
	if injected == 0 && !strings.HasPrefix(rest, queryOpen) {
		return Prompt{Text: message}
	}
	further, query := outermost(rest)
	switch all := append(leading, further...); {
	case query != "":
		return unwrapQuery(query[len(queryOpen):], all)
	case all[0].name == "user_info": // the opening message, whatever else is in it
		return Prompt{injected: all}
	default:
		return Prompt{Text: strings.Clone(strings.TrimSpace(own)), injected: all[:injected]}
	}
}

func trimStart(text string) string { return strings.TrimLeft(text, " \t\r\n"+rawjson.ByteOrderMark) }

// continuesLine reports whether words follow an element on its line, as they do when a person asks about it.
func continuesLine(after string) bool {
	after = strings.TrimLeft(after, " \t\r")
	return after != "" && after[0] != '\n' && after[0] != '<'
}

func unwrapQuery(text string, injected []element) Prompt {
	end := strings.LastIndex(text, queryClose)
	if own := closingOf(text, queryTag, isBlank); own < end {
		if e, _, closed := cutElement(trimStart(text[own+len(queryClose):])); closed && injectedTags.MatchString(e.name) {
			end = own // the last one is in something that is attached after the query
		}
	}
	if end >= 0 {
		text = text[:end]
	}
	prompt := Prompt{Text: strings.Clone(strings.TrimSpace(text)), injected: injected}
	// Cursor puts a person's words on lines of their own. A notification may also come along with such words.
	tight := prompt.Text == text
	if prompt.block("system_notification") != "" {
		prompt.Simulated = tight || aboutATask.MatchString(prompt.Text)
	} else {
		prompt.Simulated = tight && nudge.MatchString(prompt.Text)
	}
	return prompt
}

var (
	nudge      = regexp.MustCompile(`^(Briefly inform the user about the task|Perform any necessary follow-up actions)`)
	aboutATask = regexp.MustCompile(`(?i)follow-up|\b(inform|tell|notify|update) the user\b|task result|notification|` +
		`\b(task|subagent)s? (has |have )?(finish|complet)`)
)

// block is the inside of an injected element.
func (p Prompt) block(name string) string {
	for _, e := range p.injected {
		if e.name == name {
			return e.inside
		}
	}
	for _, e := range p.injected {
		if e.name == "additional_data" || e.name == "user_info" { // these group others
			inner, _ := outermost(e.inside)
			if i := slices.IndexFunc(inner, func(e element) bool { return e.name == name }); i >= 0 {
				return inner[i].inside
			}
		}
	}
	return ""
}

var timestamp = regexp.MustCompile(`^\w+, (.+?) \((?:UTC|GMT)(?:([+-])(\d{1,2})(?::?(\d\d))?)?\)$`)

// Time is when the prompt was sent, to the minute, if Cursor said so.
func (p Prompt) Time() time.Time {
	// Some versions of JavaScript put a narrow space before AM and PM.
	match := timestamp.FindStringSubmatch(strings.Join(strings.Fields(p.block("timestamp")), " "))
	if match == nil {
		return time.Time{}
	}
	hours, _ := strconv.Atoi(match[3])
	minutes, _ := strconv.Atoi(match[4])
	offset := time.Duration(hours)*time.Hour + time.Duration(minutes)*time.Minute
	if match[2] == "-" {
		offset = -offset
	}
	for _, layout := range []string{"Jan 2, 2006, 3:04 PM", "January 2, 2006, 3:04 PM", "Jan 2, 2006, 15:04"} {
		if at, err := time.Parse(layout, match[1]); err == nil {
			return rawjson.Milliseconds(at.Add(-offset).UnixMilli())
		}
	}
	return time.Time{}
}

var attachedPath = regexp.MustCompile(`\bpath="([^"]+)"(?:.*?\blines="(\d+)-(\d+)")?`)

// Attachments lists what the injected text says was attached.
func (p Prompt) Attachments() []chat.Attachment {
	var attachments []chat.Attachment
	attached, _ := outermost(p.block("attached_files"))
	for _, e := range attached {
		match := attachedPath.FindStringSubmatch(e.attributes)
		if match == nil {
			continue
		}
		attachment := chat.Attachment{Kind: chat.AttachedFile, Path: strings.Clone(html.UnescapeString(match[1]))}
		switch {
		case strings.Contains(e.name, "folder"):
			attachment.Kind = chat.AttachedFolder
		case strings.Contains(e.name, "selection"):
			attachment.Kind = chat.AttachedSelection
			attachment.StartLine, _ = strconv.Atoi(match[2])
			attachment.EndLine, _ = strconv.Atoi(match[3])
		}
		attachments = append(attachments, attachment)
	}
	if p.block("image_files") != "" {
		attachments = append(attachments, chat.Attachment{Kind: chat.AttachedImage})
	}
	return attachments
}

// Place is where the injected text says that the chat started.
func (p Prompt) Place() chat.Place {
	var place chat.Place
	if folder := labelled(p.block("user_info"), "Workspace Path:"); location.IsAbs(folder) {
		place.Folders = []string{folder}
	}
	for i, status := range strings.Split(p.block("git_status"), "Git repo:") {
		var branches []chat.RecordedBranch
		if name := shortStatusBranch(labelled(status, "## ")); name != "" {
			branches = []chat.RecordedBranch{{Name: name}}
		}
		if path := labelled(status, ""); i > 0 && location.IsAbs(path) {
			place.Repos = append(place.Repos, chat.TrackedRepo{Path: path, Branches: branches})
		} else {
			place.Branches = append(place.Branches, branches...)
		}
	}
	return place
}

// labelled is the rest of the first line that starts with label.
func labelled(text, label string) string {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			return strings.Clone(strings.TrimSpace(rest))
		}
	}
	return ""
}
