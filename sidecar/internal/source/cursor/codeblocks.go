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
	// previous is the content of the last block before it that was written to the file.
	previous rawjson.Value
}

// codeBlocks name their message, or in the first layouts are named by it, with their file and version.
type codeBlocks struct {
	byMessage map[string][]codeBlock
	byVersion map[fileVersionKey]codeBlock
	// versionFates changes with the status of any block in byVersion.
	versionFates string
}

type fileVersionKey struct {
	path    string
	version int
}

// codeBlocksOf reads codeBlockData, where a file's entries were an array before they were an object.
func codeBlocksOf(rec record) codeBlocks {
	blocks := codeBlocks{byMessage: map[string][]codeBlock{}, byVersion: map[fileVersionKey]codeBlock{}}
	for file, entries := range rec.fields["codeBlockData"].Fields() {
		all := slices.Collect(entries.Items())
		for _, entry := range entries.Fields() {
			all = append(all, entry)
		}
		var standing rawjson.Value
		for _, entry := range all {
			block := codeBlock{file: file, fields: entry.Object(), previous: standing}
			if id := block.fields["bubbleId"].Text(); id != "" {
				blocks.byMessage[id] = append(blocks.byMessage[id], block)
			} else {
				blocks.byVersion[fileVersionKey{block.path(), block.fields["version"].Int()}] = block
				blocks.versionFates = hashOf(blocks.versionFates, string(block.fields["status"]))
			}
			if block.wasWritten() {
				standing = block.fields["content"]
			}
		}
	}
	return blocks
}

// of gives the blocks of a message, which has shown as its own list of them.
func (b codeBlocks) of(id string, shown rawjson.Value) []codeBlock {
	blocks := slices.Clip(b.byMessage[id])
	if len(b.byVersion) == 0 {
		return blocks
	}
	for item := range shown.Items() {
		if version := item.Get("version"); version != "" {
			if block, ok := b.byVersion[fileVersionKey{pathOf(item.Get("uri")), version.Int()}]; ok {
				blocks = append(blocks, block)
			}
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

// wasDropped reports whether the block never reached its file.
func (b codeBlock) wasDropped() bool {
	status := b.fields["status"].Text()
	return status == chat.StatusCancelled || status == "aborted" || b.fields["isNotApplied"].IsTrue()
}

// wasWritten is also true while the user has yet to decide.
func (b codeBlock) wasWritten() bool {
	status := b.fields["status"].Text()
	return (status == chat.DecisionAccepted || status == chat.StatusCompleted) && !b.wasDropped()
}

// completeEdit adds what the record knows of an edit. A rejection there may have come after the call was saved.
func (r *turnReader) completeEdit(tool *chat.Tool, blocks []codeBlock, call toolcall.Call) {
	for _, block := range blocks {
		if len(blocks) > 1 && !strings.HasSuffix(block.path(), tool.Path) {
			continue
		}
		if decision := block.decision(); tool.Decision == "" || decision == chat.DecisionRejected {
			tool.Decision = decision
		}
		tool.Path = cmp.Or(tool.Path, block.path())
		if tool.Diff == "" {
			if tool.Diff = unified.Diff(tool.Path, r.blockHunks(block)); block.wasDropped() {
				tool.Status = chat.StatusCancelled
			}
		}
	}
	if tool.Diff == "" {
		tool.Diff = toolcall.SketchDiff(tool.Path, call.Arguments)
	}
}

// appliedBlocks gives the edits of a reply whose code was applied without a tool, as it was before the agent.
func (r *turnReader) appliedBlocks(blocks []codeBlock) []*chat.Tool {
	var tools []*chat.Tool
	for _, block := range blocks {
		hunks := r.blockHunks(block)
		if hunks == "" && block.wasWritten() && !block.fields["isNoOp"].IsTrue() {
			hunks = toolcall.SketchHunks(cmp.Or(block.previous.Text(), strings.Join(r.original(block), "\n")), block.fields["content"].Text())
		}
		if hunks == "" {
			continue
		}
		tool := &chat.Tool{
			Name: "apply_code_block", Kind: chat.ToolEdit, Status: chat.StatusCompleted,
			Decision: block.decision(), Path: block.path(), Diff: unified.Diff(block.path(), hunks),
		}
		if tools = append(tools, tool); block.wasDropped() {
			tool.Status = chat.StatusCancelled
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
	original := r.original(block)
	return unified.CompareHunks(applyChanges(original, changes["originalModelDiffWrtV0"]), applyChanges(original, changes["newModelDiffWrtV0"]))
}

// original gives the lines of a block's file from before the chat, if they were kept.
func (r *turnReader) original(block codeBlock) []string {
	if text := r.rec.fields["originalFileStates"].Get(block.file, "content").Text(); text != "" {
		return strings.Split(text, "\n")
	}
	return r.rec.fields["originalModelLines"].Get(block.file).Lines()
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
