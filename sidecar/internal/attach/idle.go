package attach

import (
	"os"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/check"
)

// markIdleChats finds those that only happened to run while the branch was out, such as a private question.
func (d *draft) markIdleChats() {
	var silent []*candidate
	anyWrote := false
	for _, c := range d.candidates {
		wrote := slices.ContainsFunc(c.Turns, func(turn chat.Turn) bool {
			return slices.Contains(turn.Links.WroteIn, d.branchID) && !c.merged[turn.ID]
		})
		if anyWrote = anyWrote || wrote; !wrote && c.link != nil {
			silent = append(silent, c)
		}
	}
	for _, c := range silent {
		c.idle = anyWrote && !slices.ContainsFunc(c.family, d.files.isTouchedBy)
	}
}

// isTouchedBy reports whether a chat was shown, read, searched, edited or checked any of the repository, or ran git in it.
func (f *repoFiles) isTouchedBy(c *chat.Chat) bool {
	inside := func(path string) bool {
		_, file := locateInChat(c, path)
		return f.name(c, path) != "" || file != "" && slices.Contains(f.roots, f.followed(file))
	}
	reaches := func(call check.Reach) bool {
		folder, here := f.folder(c, call.Folder)
		return here && (call.Whole || slices.ContainsFunc(call.Operands, func(operand string) bool {
			file := f.root.Join(folder).Resolve(operand)
			info, err := os.Stat(string(file))
			return err == nil && !info.IsDir() && f.root.Contains(file)
		}))
	}
	for i, turn := range c.Turns {
		// Rules are sent with every prompt.
		if slices.ContainsFunc(turn.Attachments, func(a chat.Attachment) bool { return a.Kind != chat.AttachedRule && inside(a.Path) }) ||
			slices.ContainsFunc(blame.EditsOf(&c.Turns[i]), func(edit blame.Edit) bool { return inside(edit.Path) }) {
			return true
		}
		for _, step := range turn.Steps {
			if tool := step.Tool; tool != nil && (inside(tool.Path) || tool.Kind == chat.ToolSearch && tool.Path == "" ||
				slices.ContainsFunc(check.ReachOf(tool), reaches)) {
				return true
			}
		}
	}
	return false
}
