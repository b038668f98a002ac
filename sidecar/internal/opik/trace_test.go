package opik

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

func shapeOf(t *testing.T, subagents []*chat.Chat, turns ...chat.Turn) (*row, []*row) {
	c := &chat.Chat{ID: "chat", Turns: turns, Subagents: lists.Map(subagents, func(subagent *chat.Chat) string { return subagent.ID })}
	return shape(Turn{ID: "turn", Start: today}, Content{Chat: redacted(t, append(chat.Family{c}, subagents...)...)})
}

// tree draws spans as "name(type)", indented by depth.
func tree(spans []*row) []string {
	depth := map[string]int{"": -1}
	var lines []string
	for _, span := range spans {
		depth[span.key] = depth[span.parentKey] + 1
		lines = append(lines, fmt.Sprintf("%s%s(%s)", strings.Repeat(" ", depth[span.key]), span.Name, span.Type))
	}
	return lines
}

func TestATurnHasTheShapeOfOpiksOwnExtension(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	failed := shell("go test", "FAIL")
	failed.Tool.Status, failed.Tool.ExitCode, failed.Tool.Arguments = chat.StatusError, new(0), `{"command":"go test","n":12345678901234567890}`
	turn := r.turn("Add tax", time.Hour,
		chat.Step{Kind: chat.StepThinking, Text: "Hmm."}, say("Testing."), failed, say("It failed."),
		chat.Step{Kind: chat.StepError, Placeholder: true}, chat.Step{Kind: chat.StepError, Text: "Rate limited"})
	turn.Model, turn.Mode, turn.Tokens = "gpt-5", "agent", &chat.Tokens{Input: 900, Output: 40}
	turn.Links = chat.TurnLinks{Branch: "tax", Commits: []string{"0123456789abcdef"}}
	turn.Attachments = []chat.Attachment{{Kind: chat.AttachedFile, Path: "a.go"}}
	r.sync()

	trace := r.traces()[0]
	equal(t, []any{"cursor-chat", "sdk", "Testing.\n\n[shell]\n\nIt failed.", turn.StartedAt.Add(6 * time.Second)},
		[]any{trace.Name, trace.Source, trace.Output["output"], trace.EndTime})
	equal(t, []string{"tax", "cursor:canonical", "commit:0123456", "agent:cursor", "historical"}, trace.Tags)
	for name, want := range (object{
		"created_from": "cursor-extension", "composerId": "chat-1", "conversationTitle": "Tax", "isAgentic": true, "request_id": "request-1",
		"turn_id": "turn-1", "cost_owner": true, "time_estimated": nil, "unreadable_messages": 1.0,
		"gitInfo": object{"branch": "tax", "commit": "0123456789abcdef"}, "attached_files": []any{object{"kind": "file", "path": "a.go"}},
	}) {
		equal(t, want, trace.Metadata[name])
	}

	spans := r.server.Spans(trace.ID)
	root, call, tool, failure := spans[0], spans[1], spans[2], spans[4]
	equal(t, []any{5, "llm_turn", "llm", "cursor", "gpt-5", trace.Output, trace.Tags},
		[]any{len(spans), root.Name, root.Type, root.Provider, root.Model, root.Output, root.Tags})
	equal(t, map[string]int32{"prompt_tokens": 900, "completion_tokens": 40, "total_tokens": 940}, root.Usage)
	equal(t, []any{"assistant", "Hmm.", "Testing.", 1.0}, []any{call.Name, call.Output["thinking"], call.Output["text"], call.Metadata["tool_call_count"]})
	equal(t, []any{[]string{"tool", "shell", "error"}, "go test", "FAIL", 0.0, "cursor-tool-error"},
		[]any{tool.Tags, tool.Input["command"], tool.Output["output"], tool.Metadata["exit_code"], tool.ErrorInfo.ExceptionType})
	equal(t, []any{"cursor-error", "general", "Rate limited"}, []any{failure.Name, failure.Type, failure.ErrorInfo.Message})
	for _, span := range spans[1:] {
		equal(t, []any{root.ID, 0}, []any{span.ParentSpanID, len(span.Usage)})
	}
}

func TestSubagentsHangUnderTheirCallAndAddToItsUsage(t *testing.T) {
	task := chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Name: "task", SubagentID: "called"}}
	_, spans := shapeOf(t, []*chat.Chat{
		{ID: "called", Turns: []chat.Turn{{ID: "called", Steps: []chat.Step{shell("ls", "")}, Tokens: &chat.Tokens{Input: 5}}}},
		{ID: "call unknown", Turns: []chat.Turn{{ID: "call unknown"}}},
	}, chat.Turn{Steps: []chat.Step{say("Delegating."), task, say("Done.")}, Tokens: &chat.Tokens{Input: 10}})
	equal(t, []string{
		"llm_turn(llm)", " assistant(llm)", " task(tool)", "  subagent(general)", "   assistant(llm)", "   shell(tool)",
		" assistant(llm)", " subagent(general)",
	}, tree(spans))
	equal(t, 15, spans[0].Usage["total_tokens"])
	if !slices.IsSortedFunc(spans, func(a, b *row) int { return strings.Compare(a.StartTime, b.StartTime) }) {
		t.Error("undated spans are out of order")
	}
}

func TestUsageIsOnlyWhatCursorRecordedAndNotInACopy(t *testing.T) {
	for _, turn := range []chat.Turn{{}, {Tokens: &chat.Tokens{}}, {Tokens: &chat.Tokens{Input: 9}, Copied: true}} {
		trace, spans := shapeOf(t, nil, turn)
		equal(t, nil, spans[0].Usage)
		equal(t, []any{true, !turn.Copied}, []any{trace.Metadata["time_estimated"], trace.Metadata["cost_owner"]})
	}
	equal(t, math.MaxInt32, usage(chat.Tokens{Input: math.MaxInt32, Output: 5}, "cursor")["total_tokens"])
}

func TestTagsObeyTheServersCaps(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	turn := r.turn("One", time.Hour)
	turn.Links.Branch = strings.Repeat("🌿", 120)
	for i := range 80 {
		turn.Links.Commits = append(turn.Links.Commits, fmt.Sprintf("%07d", i))
	}
	equal(t, Result{Sent: 1}, r.sync())
	equal(t, strings.Repeat("🌿", 50), r.traces()[0].Tags[0])
}

func TestLongPayloadsKeepHeadAndTailAndSaySo(t *testing.T) {
	span := &row{Metadata: object{}}
	text := span.fit("output", object{"output": "HEAD" + strings.Repeat("日", 50_000) + "TAIL"}, maxStepChars)["output"].(string)
	if !strings.HasPrefix(text, "HEAD") || !strings.HasSuffix(text, "TAIL") || !strings.Contains(text, "40008 characters left out") || !utf8.ValidString(text) {
		t.Errorf("got %.20s…%s", text, text[len(text)-20:])
	}
	equal(t, object{"output_truncated": true, "output_original_length": 50_008}, span.Metadata)

	many := span.fit("input", object{"lines": slices.Repeat([]any{"a short line"}, 50_000)}, maxStepChars)
	if size := len(encode(many)); size > 2*maxStepChars || span.Metadata["input_truncated"] != true {
		t.Errorf("many short values make %d bytes", size)
	}
}

func TestBase64IsDropped(t *testing.T) {
	data := make([]byte, 3001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	encoded := base64.StdEncoding.EncodeToString(data)
	wrapped := string(bytes.Join(slices.Collect(slices.Chunk([]byte(encoded), 76)), []byte("\r\n")))
	for _, blob := range []string{encoded, wrapped, strings.Repeat("A", 2000)} {
		equal(t, fmt.Sprintf("before [base64 data left out: %d characters]\nafter", len(blob)), dropBase64("before "+blob+"\nafter"))
	}
	for _, text := range []string{encoded[:900], strings.Repeat("x", 5000), strings.Repeat("word\n", 1000), strings.Repeat("=", 3000)} {
		equal(t, text, dropBase64(text))
	}
}

func TestArgumentsThatAreNoObjectAreKeptAsText(t *testing.T) {
	for _, text := range []string{`{"cut": "sho`, `[1]`, `null`, `{} {}`} {
		equal(t, object{"arguments": text}, parseArguments(text))
	}
}
