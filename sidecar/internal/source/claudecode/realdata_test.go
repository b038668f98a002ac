package claudecode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
)

// The real files are other projects' test data, so they are kept outside this one.
func TestRealFiles(t *testing.T) {
	type counts struct{ Prompts, Calls, Edits, Subagents, TheirCalls int }
	for name, want := range map[string]counts{
		"1.0.108-inline-subagents": {1, 13, 2, 2, 8},
		"2.0.76-compaction":        {2, 10, 3, 0, 0},
		"2.1.32-plan":              {1, 7, 2, 0, 0},
		"2.1.119-parent":           {1, 3, 0, 0, 0},
		"2.1.178-edits":            {4, 13, 4, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "..", "shared", "realdata", "agents", "claude-"+name+".jsonl"))
			if err != nil {
				t.Skipf("no real data beside the repository: %v", err)
			}
			w := newWorld(t)
			result := w.result(w.chat().Append(string(text)).ID, nil)
			equal(t, []any{result.Skips, result.Unknown}, []any{map[string]int(nil), []string(nil)})
			got := counts{Prompts: len(result.Chat.Turns), Calls: len(tools(result.Chat)), Subagents: len(result.Inline)}
			for _, tool := range tools(result.Chat) {
				if tool.Kind == chat.ToolEdit && tool.Diff != "" {
					got.Edits++
				}
				if strings.HasSuffix(tool.Path, ".go") && strings.Contains(tool.Diff, "\n+  ") {
					t.Errorf("a diff of Go has lost its tabs:\n%s", tool.Diff)
				}
			}
			for _, subagent := range result.Inline {
				got.TheirCalls += len(tools(subagent))
				equal(t, subagent.Parent.CallID != "", true)
			}
			equal(t, got, want)
		})
	}
}
