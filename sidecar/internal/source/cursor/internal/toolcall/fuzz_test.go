package toolcall

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
	"backstory/sidecar/internal/source/internal/unified"
)

var header = regexp.MustCompile(`^@@ -\d+,(\d+) \+\d+,(\d+) @@\n$`)

// checkHunks fails unless each hunk has the lines that its header counts.
func checkHunks(t *testing.T, hunks string) {
	t.Helper()
	before, after := 0, 0
	for line := range strings.Lines(hunks) {
		if match := header.FindStringSubmatch(line); match != nil && before == 0 && after == 0 {
			before, _ = strconv.Atoi(match[1])
			after, _ = strconv.Atoi(match[2])
			continue
		}
		switch line[0] {
		case ' ':
			before, after = before-1, after-1
		case '-':
			before--
		case '+':
			after--
		case '\\':
		default:
			t.Fatalf("line %q in %q", line, hunks)
		}
	}
	if before != 0 || after != 0 {
		t.Fatalf("wrong counts in %q", hunks)
	}
}

func FuzzDiffs(f *testing.F) {
	f.Add("  one\n- two\n+ 2\n\n+", "one\n")
	f.Add("*** Begin Patch\n*** Update File: a\n@@ f\n-x\n+y\n*** Add File: b\r\n+z\n*** End Patch", "")
	f.Add("--- a\n+++ b\n@@ -3,0 +4,9 @@\n+x\n\\ No newline at end of file", "@@\n")
	f.Fuzz(func(t *testing.T, text, other string) {
		checkHunks(t, unified.CompareHunks(text, other))
		checkHunks(t, unified.TextHunks(text))
		checkHunks(t, chunkHunks(`[{"diffString":`+rawjson.Quote(text)+`}]`))
		checkHunks(t, precomputedHunks(`[{"type":"added","content":`+rawjson.Quote(text)+`}]`))
		for _, file := range unified.ParsePatch(text) {
			checkHunks(t, file.Hunks)
		}
	})
}

func FuzzConvert(f *testing.F) {
	f.Add(38, `{"file_path":"a","old_string":"x","new_string":"y"}`, `{"diff":{"chunks":[{"diffString":"+ y","oldStart":-1}]}}`)
	f.Add(15, `{"command":"ls"}`, `{"output":"`+strings.Repeat(`a b\n`, 4000)+`","exitCode":1}`)
	f.Add(41, `{"a":tru}`, `{"success":{"a":[{"lineNumber":1,"content":"x"},"{\"b\":1}"]}}`)
	f.Fuzz(func(t *testing.T, number int, arguments, result string) {
		call := Call{Number: number, Arguments: rawjson.Quote(arguments), Result: rawjson.Quote(result), Error: rawjson.Quote(result)}
		for _, tool := range call.Convert(&source.Findings{}).Tools {
			if len(tool.Output) > tooltext.Limit(chat.ToolOther)+64 || !utf8.ValidString(tool.Output+tool.Diff+tool.Error) {
				t.Errorf("got %+v", tool)
			}
			if tool.Arguments != "" && !json.Valid([]byte(tool.Arguments)) {
				t.Errorf("the arguments are not JSON: %s", tool.Arguments)
			}
		}
	})
}
