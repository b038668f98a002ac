package agent

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const queryOpen, queryClose = "<user_query>", "</user_query>"

// Prompt is a user's message, taken apart.
type Prompt struct {
	// Text is what the user wrote.
	Text string
	// Injected is what Cursor put before it.
	Injected string
}

// injectedTags open a message only when Cursor wrote them.
var injectedTags = regexp.MustCompile(`^(user_info|timestamp|git_status|rules|agent_skills|agent_transcripts|` +
	`manually_attached_skills|attached_files|image_files|open_and_recently_viewed_files|project_layout|additional_data|` +
	`system_reminder|system_notification|cursor_commands|external_links|mcp_file_system|mcp_instructions)$`)

var openingTag = regexp.MustCompile(`^<([A-Za-z][\w-]*)(\s[^<>]*)?>`)

// Unwrap finds the user's words. Tags that the user typed, even Cursor's own, are part of them.
func Unwrap(message string) Prompt {
	rest, ownStart, allInjected := message, 0, true
	for {
		rest = strings.TrimLeft(rest, " \t\r\n"+rawjson.ByteOrderMark)
		if strings.HasPrefix(rest, queryOpen) {
			return unwrapQuery(message, len(message)-len(rest))
		}
		name, after, ok := cutBlock(rest)
		if !ok {
			break
		}
		rest, allInjected = after, allInjected && injectedTags.MatchString(name)
		if allInjected {
			ownStart = len(message) - len(rest)
		}
	}
	if ownStart == 0 {
		return Prompt{Text: message}
	}
	if query := strings.Index(message[ownStart:], "\n"+queryOpen); query >= 0 {
		return unwrapQuery(message, ownStart+query+1)
	}
	if strings.HasPrefix(strings.TrimSpace(message), "<user_info>") { // the opening message, whatever else is in it
		return Prompt{Injected: message}
	}
	return Prompt{Text: strings.Clone(strings.TrimSpace(message[ownStart:])), Injected: message[:ownStart]}
}

// cutBlock takes an element, or the mark of an image, off the start of text.
func cutBlock(text string) (name, after string, ok bool) {
	if after, ok := strings.CutPrefix(text, "[Image]"); ok {
		return "", after, true
	}
	tag := openingTag.FindStringSubmatch(text)
	if tag == nil {
		return "", "", false
	}
	_, after, ok = strings.Cut(text, "</"+tag[1]+">")
	return tag[1], after, ok
}

func unwrapQuery(message string, start int) Prompt {
	text := message[start+len(queryOpen):]
	if end := strings.LastIndex(text, queryClose); end >= 0 {
		text = text[:end]
	}
	return Prompt{Text: strings.Clone(strings.TrimSpace(text)), Injected: message[:start]}
}

// block is the inside of an injected element.
func (p Prompt) block(name string) string {
	_, inside, _ := strings.Cut(p.Injected, "<"+name+">")
	inside, _, _ = strings.Cut(inside, "</"+name+">")
	return inside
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

var attachedTag = regexp.MustCompile(`<(\w+) [^<>]*?\bpath="([^"]+)"(?:[^<>]*?\blines="(\d+)-(\d+)")?`)

// Attachments lists what the injected text says was attached.
func (p Prompt) Attachments() []chat.Attachment {
	var attachments []chat.Attachment
	for _, match := range attachedTag.FindAllStringSubmatch(p.block("attached_files"), -1) {
		attachment := chat.Attachment{Kind: chat.AttachedFile, Path: strings.Clone(html.UnescapeString(match[2]))}
		switch {
		case strings.Contains(match[1], "folder"):
			attachment.Kind = chat.AttachedFolder
		case strings.Contains(match[1], "selection"):
			attachment.Kind = chat.AttachedSelection
			attachment.StartLine, _ = strconv.Atoi(match[3])
			attachment.EndLine, _ = strconv.Atoi(match[4])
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
