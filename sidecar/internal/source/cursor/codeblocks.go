package cursor

import (
	"cmp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

// codeBlock is the record's note of an edit: which message made it, what it changed, and what the user made of it.
type codeBlock struct {
	// file is the URI under which the record keeps the file's text from before the chat.
	file   string
	fields rawjson.Object
}

// codeBlocks are by the id of their message.
type codeBlocks map[string][]codeBlock

// codeBlocksOf reads codeBlockData, where a file's entries were an array before they were an object.
func codeBlocksOf(rec record) codeBlocks {
	blocks := codeBlocks{}
	for file, entries := range rec.fields["codeBlockData"].Fields() {
		all := slices.Collect(entries.Items())
		for _, entry := range entries.Fields() {
			all = append(all, entry)
		}
		for _, entry := range all {
			block := codeBlock{file, entry.Object()}
			id := block.fields["bubbleId"].Text()
			blocks[id] = append(blocks[id], block)
		}
	}
	return blocks
}

func (b codeBlock) path() string { return pathOf(rawjson.Quote(b.file)) }

func (b codeBlock) decision() string {
	if status := b.fields["status"].Text(); status == chat.DecisionAccepted || status == chat.DecisionRejected {
		return status
	}
	return ""
}

// completeEdit adds what the record knows of an edit. A rejection there may have come after the call was saved.
func (r *turnReader) completeEdit(tool *chat.Tool, id string, call toolcall.Call) {
	blocks := r.blocks[id]
	for _, block := range blocks {
		if len(blocks) > 1 && !strings.HasSuffix(block.path(), tool.Path) {
			continue
		}
		if decision := block.decision(); tool.Decision == "" || decision == chat.DecisionRejected {
			tool.Decision = decision
		}
		tool.Path = cmp.Or(tool.Path, block.path())
		if tool.Diff == "" {
			tool.Diff = unified.Diff(tool.Path, r.blockHunks(block))
		}
	}
	if tool.Diff == "" {
		tool.Diff = toolcall.SketchDiff(tool.Path, call.Arguments)
	}
}

// appliedBlocks gives the edits of a reply whose code was applied without a tool, as it was before the agent.
func (r *turnReader) appliedBlocks(id string) []*chat.Tool {
	var tools []*chat.Tool
	for _, block := range r.blocks[id] {
		if diff := unified.Diff(block.path(), r.blockHunks(block)); diff != "" {
			tools = append(tools, &chat.Tool{
				Name: "apply_code_block", Kind: chat.ToolEdit, Status: chat.StatusCompleted,
				Decision: block.decision(), Path: block.path(), Diff: diff,
			})
		}
	}
	return tools
}

// blockHunks compares the file before and after a block. Each is stored as changes to its text from before the chat.
func (r *turnReader) blockHunks(block codeBlock) string {
	changes := block.fields
	if id := changes["diffId"].Text(); id != "" {
		changes = r.object("code block diff", r.get(diffPrefix+r.rec.id+":"+id))
	}
	if changes["newModelDiffWrtV0"].IsEmpty() {
		return ""
	}
	var original []string
	if text := r.rec.fields["originalFileStates"].Get(block.file, "content").Text(); text != "" {
		original = strings.Split(text, "\n")
	} else {
		original = r.rec.fields["originalModelLines"].Get(block.file).Lines()
	}
	return unified.CompareHunks(applyChanges(original, changes["originalModelDiffWrtV0"]), applyChanges(original, changes["newModelDiffWrtV0"]))
}

// applyChanges replaces ranges of lines. Where the original is lost, only the new lines come out.
func applyChanges(original []string, changes rawjson.Value) string {
	var lines []string
	done := 0
	for change := range changes.Items() {
		start := min(max(change.Get("original", "startLineNumber").Int()-1, done), len(original))
		lines = append(append(lines, original[done:start]...), change.Get("modified").Lines()...)
		done = min(max(change.Get("original", "endLineNumberExclusive").Int()-1, start), len(original))
	}
	return unified.WholeLines(strings.Join(append(lines, original[done:]...), "\n"))
}
