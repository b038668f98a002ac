package cursor

import (
	"cmp"
	"slices"
	"strconv"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// attachedLists names the lists of what can be sent along with a prompt.
var attachedLists = []struct {
	field string
	kind  chat.AttachmentKind
	// label names an entry that has no name of its own.
	label string
}{
	{field: "fileSelections", kind: chat.AttachedFile},
	{field: "folderSelections", kind: chat.AttachedFolder},
	{field: "attachedFolders", kind: chat.AttachedFolder},
	{field: "selections", kind: chat.AttachedSelection},
	{field: "cursorRules", kind: chat.AttachedRule},
	{field: "selectedImages", kind: chat.AttachedImage},
	{field: "images", kind: chat.AttachedImage},
	{field: "terminalSelections", kind: chat.AttachedOther, label: "terminal"},
	{field: "selectedCommits", kind: chat.AttachedOther, label: "commit"},
	{field: "selectedPullRequests", kind: chat.AttachedOther, label: "pull request"},
	{field: "selectedDocs", kind: chat.AttachedOther, label: "documentation"},
	{field: "externalLinks", kind: chat.AttachedOther, label: "link"},
}

// addPromptContext reads a prompt's own fields, its context, or the row of what was sent with it: they overlap.
func addPromptContext(turn *chat.Turn, fields rawjson.Object) {
	turn.RecordedBranch = cmp.Or(turn.RecordedBranch, agent.StatusBranch(fields["gitStatusRaw"].Text()))
	for _, list := range attachedLists {
		var attachments []chat.Attachment
		for entry := range fields[list.field].Items() {
			attachments = append(attachments, attachmentOf(list.kind, list.label, entry))
		}
		attach(turn, attachments...)
	}
}

func attachmentOf(kind chat.AttachmentKind, label string, entry rawjson.Value) chat.Attachment {
	attachment, fields := chat.Attachment{Kind: kind}, entry.Inner().Object()
	switch kind {
	case chat.AttachedImage: // a placeholder: its file is Cursor's own
	case chat.AttachedRule:
		attachment.Name = fields.First("filename", "name", "fullPath").Text()
	case chat.AttachedOther:
		attachment.Name = cmp.Or(fields.First("url", "sha", "name", "title").Text(), label)
		if number := fields["number"].Int(); number > 0 {
			attachment.Name = label + " " + strconv.Itoa(number)
		}
	default:
		if len(fields) == 0 {
			attachment.Path = entry.Text()
			break
		}
		attachment.Path = pathOf(fields.First("uri", "relativePath", "relativeWorkspacePath", "path"))
		lines := fields["range"].Object()
		from := lines.First("selectionStartLineNumber", "startLineNumber").Int()
		to := lines.First("positionLineNumber", "endLineNumber").Int()
		attachment.StartLine, attachment.EndLine = min(from, to), max(from, to) // a selection may be made upwards
	}
	return attachment
}

// attach adds one list, less what an earlier list already named.
func attach(turn *chat.Turn, attachments ...chat.Attachment) {
	if len(attachments) == 0 {
		return
	}
	known := make(map[chat.Attachment]bool, len(turn.Attachments))
	for _, attachment := range turn.Attachments {
		known[attachment] = true
	}
	turn.Attachments = append(turn.Attachments, slices.DeleteFunc(attachments, func(a chat.Attachment) bool { return known[a] })...)
}
