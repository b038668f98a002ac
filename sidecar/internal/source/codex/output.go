package codex

import (
	"regexp"
	"strconv"
	"strings"

	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// output is what a call gave back to the model.
type output struct {
	text     string
	exitCode *int
	// running is the key of a command or script that has not ended.
	running string
	// framed means that text is what a program printed, and no word of Codex's own.
	framed bool
	// scriptEnd is "completed", "failed" or "terminated", and blocks are what the script printed, one by one.
	scriptEnd string
	blocks    []string
}

func textOfOutput(value rawjson.Value) string {
	if value.IsString() {
		return value.Text()
	}
	return tooltext.Flatten(value)
}

// parseOutput reads that of a command, a patch or a script.
func parseOutput(value rawjson.Value) output {
	if value.IsObject() && value.Get("content") != "" {
		value = value.Get("content")
	}
	if value.IsObject() {
		return parseResult(string(value))
	}
	blocks := textsOf(value)
	if len(blocks) == 0 {
		return output{}
	}
	if strings.HasPrefix(blocks[0], "{") {
		return parseResult(blocks[0])
	}
	out := parseHeader(blocks[0])
	if out.blocks = blocks[1:]; out.text != "" {
		out.blocks = append([]string{out.text}, out.blocks...)
	}
	out.text = strings.Join(out.blocks, "\n")
	return out
}

// parseResult reads the JSON in which older versions and scripts get a command's result.
func parseResult(text string) output {
	result, err := rawjson.Parse(text)
	if err != nil || !result.Get("output").IsString() {
		return output{text: strings.Clone(text)}
	}
	out := output{text: result.Get("output").Text(), framed: true, exitCode: exitCodeOf(result.Get("exit_code"))}
	if metadata := result.Get("metadata"); metadata.IsObject() {
		out.exitCode = exitCodeOf(metadata.Get("exit_code"))
	}
	if id := result.Get("session_id"); out.exitCode == nil && !id.IsEmpty() {
		out.running = processKey(id)
	}
	return out
}

func exitCodeOf(value rawjson.Value) *int {
	if code, ok := value.Number(); ok {
		return new(int(code))
	}
	return nil
}

var headerLine = regexp.MustCompile(`^(?:(Exit code:|Process exited with code|Process running with session ID|Script running with cell ID|Script) (\S+)$` +
	`|Chunk ID: |Wall time|Original token count: |Total output lines: )`)

// parseHeader reads the lines before "Output:". What follows them may say anything, and so may the command.
func parseHeader(text string) (out output) {
	rest := text
	if at := strings.Index(text, "\nChunk ID: "); at >= 0 && strings.HasPrefix(text, "Command: ") {
		rest = text[at+1:]
	}
	for rest != "" {
		line, after, _ := strings.Cut(rest, "\n")
		if line == "Output:" {
			out.text, out.framed = after, true
			return out
		}
		match := headerLine.FindStringSubmatch(line)
		if match == nil {
			break
		}
		switch rest = after; match[1] {
		case "Exit code:", "Process exited with code":
			out.exitCode = exitCodeOf(rawjson.Value(match[2]))
		case "Process running with session ID":
			out.running = processKey(rawjson.Value(match[2]))
		case "Script running with cell ID":
			out.running = cellKey(rawjson.Value(match[2]))
		case "Script":
			out.scriptEnd = match[2]
		}
	}
	out.text, out.framed = rest, out.exitCode != nil || out.running != ""
	return out
}

var (
	// The first words are Codex's own, so that a program which prints such a phrase is not taken for refused.
	declined  = regexp.MustCompile(`^(?:Script error:\n)?(?:(?:exec command |patch )?rejected by user|user (?:rejected|cancelled) MCP tool call|\w+ failed\b(?s:.*)Rejected\([\\"]*(?:[\w ]* )?rejected by user)`)
	blocked   = regexp.MustCompile(`^(?:Script error:\n)?(?:\w+ failed\b(?s:.*)Rejected\(|(?:exec command |patch )rejected)`)
	aborted   = regexp.MustCompile(`^(?:Wall time[^\n]*\n)?aborted(?: by user[^\n]*)?\s*$`)
	failed    = regexp.MustCompile(`^(?:(?:\w+|collab \w+|resources/\w+) failed\b|failed (?:to|in) |unsupported call|execution error|error: |err: )`)
	sandboxed = regexp.MustCompile(`Denied \{.*?exit_code: (\d+)`)
)

// sandboxedExitCode finds that of a command which Codex reports as stopped by its sandbox.
func sandboxedExitCode(text string) *int {
	if match := sandboxed.FindStringSubmatch(text); match != nil {
		if code, err := strconv.Atoi(match[1]); err == nil && code != 0 {
			return &code
		}
	}
	return nil
}
