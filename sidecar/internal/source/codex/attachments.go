package codex

import (
	"regexp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const requestHeading = "## My request for Codex:"

var mentionedFile = regexp.MustCompile(`(?m)^## [^\n]+?: ((?:/|[A-Za-z]:[\\/])[^\n]+?)\r?$`)

// requestIn takes off what the editor puts before a prompt. A selection in that may hold the heading too.
func requestIn(text string) (prompt string, attachments []chat.Attachment) {
	text = strings.TrimSpace(text)
	at := strings.LastIndex("\n"+text, "\n"+requestHeading)
	if at < 0 || !strings.HasPrefix(text, "#") {
		return text, nil
	}
	_, mentions, _ := strings.Cut(text[:at], "# Files mentioned by the user:")
	for _, match := range mentionedFile.FindAllStringSubmatch(mentions, mostMentions) {
		attachments = append(attachments, chat.Attachment{Kind: chat.AttachedFile, Path: match[1]})
	}
	return strings.TrimSpace(text[at+len(requestHeading):]), attachments
}

const mostMentions = 256

// attachmentsOf lists what a message holds beside its text.
func attachmentsOf(message rawjson.Members) (attachments []chat.Attachment) {
	for range message.Get("images").Items() {
		attachments = append(attachments, chat.Attachment{Kind: chat.AttachedImage})
	}
	for path := range message.Get("local_images").Items() {
		attachments = append(attachments, chat.Attachment{Kind: chat.AttachedImage, Path: pathOf(path)})
	}
	for block := range message.Get("content").Items() {
		switch block.Get("type").Text() {
		case "image", "input_image", "local_image":
			attachments = append(attachments, chat.Attachment{Kind: chat.AttachedImage, Path: pathOf(block.Get("path"))})
		case "skill", "mention":
			attachments = append(attachments, chat.Attachment{Kind: chat.AttachedOther, Name: block.Get("name").Text()})
		}
	}
	return attachments
}
