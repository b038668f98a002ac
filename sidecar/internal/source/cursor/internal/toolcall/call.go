// Package toolcall turns a tool call, in any of Cursor's spellings, into the model's one form.
package toolcall

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// Call is a tool call as it was stored. Each JSON value may be an object, or a string that holds one.
type Call struct {
	Number                                  int
	Name, ID, ModelCallID, Status, Decision string
	// Arguments are the model's, and Parameters are what Cursor made of them.
	Arguments, Parameters rawjson.Value
	Result, Error, Extra  rawjson.Value
	// ResultBulk is the longest string inside Result, where that is known.
	ResultBulk rawjson.Span
	// Content fetches the text of a file by the key that a result names. It may be nil.
	Content func(key string) (text string, ok bool)
}

// Converted is a call in the model's terms.
type Converted struct {
	// Tools has one entry, except for a patch of several files.
	Tools []*chat.Tool
	// Plan is set when the call made one.
	Plan string
	// StartedAt is when a command began to run, which may be long after it was proposed.
	StartedAt time.Time
}

// Convert reads the call, and notes a tool that it does not know.
func (c Call) Convert(found *source.Findings) Converted {
	kind, known := classify(c.Number, c.Name)
	if !known {
		found.Meet("tool", cmp.Or(c.Name, strconv.Itoa(c.Number)))
	}
	tool := &chat.Tool{
		Name: cmp.Or(c.Name, byNumber[c.Number].name, "unknown"), Kind: kind, Number: c.Number,
		CallID: c.ID, ModelCallID: c.ModelCallID, Status: c.Status, Decision: c.Decision, Error: ErrorText(c.Error),
	}
	in := newInput(c.Arguments, c.Parameters)
	if kind != chat.ToolMCP { // whose arguments mean what its server likes
		tool.Path = in.path()
	}
	result := answer(tool, c.Result, c.ResultBulk)
	converted := Converted{Tools: []*chat.Tool{tool}}
	switch {
	case kind == chat.ToolShell:
		tool.Command = in.first("command", "cmd").Text()
		extra := c.Extra.Inner()
		shellStatus(tool, extra.Get("status").Text())
		converted.StartedAt = extra.Get("startedAtMs").Time()
	case kind == chat.ToolSearch && tool.Output == "":
		tool.Output, tool.OutputLength = tooltext.Cut(searchSummary(c.Extra.Inner()), tooltext.Limit(kind))
	case kind == chat.ToolTask:
		tool.SubagentID = cmp.Or(c.Extra.Inner().Get("subagentComposerId").Text(), result.Get("agentId").Text())
	case kind == chat.ToolEdit:
		converted.Tools = c.edits(tool, in, result, found)
	case c.Number == planNumber || kind == chat.ToolOther && plainName(c.Name) == "createplan":
		converted.Plan = in.first("plan").Text()
	}
	for _, tool := range converted.Tools {
		tool.Arguments = in.describe(tool.Diff != "")
	}
	return converted
}

// shellStatus tells a failure that left no exit code.
func shellStatus(tool *chat.Tool, status string) {
	if tool.ExitCode == nil && (status == chat.StatusError || status == chat.StatusCancelled) {
		tool.Status = status
	}
}

// input is both spellings of a call's arguments.
type input struct {
	shown, model rawjson.Members
	// parameters mostly repeat the model's arguments, so they are decoded into own only when those fall short.
	parameters rawjson.Value
	own        rawjson.Members
	// freeform is an argument that is plain text, as a patch can be.
	freeform string
}

func newInput(arguments, parameters rawjson.Value) *input {
	model := arguments.Inner()
	in := &input{model: model.Members(), parameters: parameters}
	if in.shown = in.model; model.IsEmpty() {
		in.shown = in.ownFields()
	}
	if model == "" {
		in.freeform = arguments.Text()
	}
	return in
}

func (in *input) ownFields() rawjson.Members {
	if in.parameters != "" {
		in.own, in.parameters = in.parameters.Inner().Members(), ""
	}
	return in.own
}

func (in *input) first(names ...string) rawjson.Value {
	if value := in.model.First(names...); value != "" {
		return value
	}
	return in.ownFields().First(names...)
}

var pathFields = []string{
	"file_path", "target_file", "targetFile", "relativeWorkspacePath", "path", "filePath", "target_notebook",
	"target_directory", "targetDirectory", "relative_workspace_path", "directoryPath",
}

// path prefers an absolute spelling, which needs no folder to make sense of it.
func (in *input) path() string {
	model := in.model.First(pathFields...).Text()
	if location.IsAbs(model) {
		return model
	}
	if own := in.ownFields().First(pathFields...).Text(); model == "" || location.IsAbs(own) {
		return own
	}
	return model
}

var (
	// privateFields are Cursor's own bookkeeping. The first holds the keys to its index of the code.
	privateFields = []string{"repositoryInfo", "parsingResult", "codeResults", "requestedSandboxPolicy"}
	contentFields = []string{
		"code_edit", "contents", "content", "streamingContent", "patch", "input", "edits",
		"old_string", "new_string", "oldString", "newString",
	}
)

// describe gives the arguments as a JSON object.
func (in *input) describe(hasDiff bool) string {
	if len(in.shown) == 0 && in.freeform != "" && !hasDiff {
		return `{"input":` + string(rawjson.Quote(in.freeform)) + "}"
	}
	return tooltext.Arguments(in.shown, func(name string) bool {
		return slices.Contains(privateFields, name) || hasDiff && slices.Contains(contentFields, name)
	})
}
