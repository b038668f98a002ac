package toolcall

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// bulkyField names the part of a result that is most of a store's size.
var bulkyField = map[chat.ToolKind]string{chat.ToolRead: "contents", chat.ToolShell: "output"}

// Answer gives a tool its outcome.
func Answer(tool *chat.Tool, result rawjson.Value) { answer(tool, result, rawjson.Span{}) }

// answer also returns the result's fields.
func answer(tool *chat.Tool, result rawjson.Value, bulk rawjson.Span) rawjson.Members {
	if result.IsEmpty() || result == `"null"` {
		return nil
	}
	limit := tooltext.Limit(tool.Kind)
	if name := bulkyField[tool.Kind]; name != "" && len(result) > limit {
		if output, rest, ok := result.Lift(name, bulk); ok {
			tool.Output, tool.OutputLength = tooltext.CutEscaped(output, limit)
			return readOutcome(tool, rest)
		}
	}
	if result.IsString() {
		text := result.Text()
		if result, _ = rawjson.Parse(text); !result.IsObject() && !result.IsArray() {
			AnswerText(tool, cmp.Or(result.Text(), text))
			return nil
		}
	}
	fields := readOutcome(tool, result)
	tool.Output, tool.OutputLength = tooltext.Cut(outputOf(tool.Kind, fields, result), limit)
	return fields
}

var exitCodeLine = regexp.MustCompile(`^Exit code: (-?\d{1,10})\b`)

// AnswerText gives a tool the outcome that the model was told in words.
func AnswerText(tool *chat.Tool, text string) {
	tool.Output, tool.OutputLength = tooltext.Cut(text, tooltext.Limit(tool.Kind))
	if match := exitCodeLine.FindStringSubmatch(tool.Output); tool.Kind == chat.ToolShell && match != nil {
		if code, err := strconv.Atoi(match[1]); err == nil {
			tool.ExitCode = &code
		}
	}
	if (tool.Kind == chat.ToolEdit || tool.Kind == chat.ToolDelete) && strings.HasPrefix(text, "Error") {
		tool.Status = chat.StatusError
	}
}

// readOutcome reads how a call ended. Newer results wrap their fields in one that says so.
func readOutcome(tool *chat.Tool, result rawjson.Value) rawjson.Members {
	fields := result.Members()
	if tool.Kind == chat.ToolMCP {
		return fields
	}
	if rejected := fields.Get("rejected"); rejected.IsTrue() || rejected.IsObject() {
		tool.Decision = chat.DecisionRejected
	}
	if failure := fields.Get("error"); !failure.IsEmpty() && len(fields) == 1 {
		tool.Status, tool.Error = chat.StatusError, cmp.Or(tool.Error, ErrorText(failure))
	}
	if fields.Get("applyFailed").IsTrue() {
		tool.Status = chat.StatusError
	}
	if wrapped := fields.First("success", "failure"); wrapped.IsObject() {
		fields = wrapped.Members()
	}
	if code, ok := fields.First("exitCode", "exitCodeV2", "exit_code").Number(); ok {
		tool.ExitCode = new(int(code))
	}
	return fields
}

func outputOf(kind chat.ToolKind, fields rawjson.Members, result rawjson.Value) string {
	switch {
	case result.IsArray():
		return tooltext.Flatten(result)
	case kind == chat.ToolRead:
		return fields.First("contents", "content").Text()
	case kind == chat.ToolShell:
		return cmp.Or(fields.Get("output").Text(), tooltext.JoinLines(fields.Get("stdout").Text(), fields.Get("stderr").Text()))
	case kind == chat.ToolEdit || kind == chat.ToolDelete:
		return "" // the diff says it all
	default:
		return tooltext.Flatten(result)
	}
}

// searchSummary is what Cursor keeps of a search whose result it has pruned.
func searchSummary(extra rawjson.Value) string {
	var totals, lines []string
	for _, total := range [][3]string{{"totalMatches", "match", "matches"}, {"totalFiles", "file", "files"}} {
		if count, ok := extra.Get(total[0]).Number(); ok {
			totals = append(totals, english.Plural(int(count), total[1], total[2]))
		}
	}
	if len(totals) > 0 {
		lines = append(lines, strings.Join(totals, " in "))
	}
	for file := range extra.Get("topFiles").Items() {
		line := location.Split(cmp.Or(file.Get("uri", "path"), file.Get("uri"), file).Text()).Path
		if count := file.Get("matchCount").Int(); count > 0 {
			line += ": " + english.Plural(count, "match", "matches")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// ErrorText finds the message in an error, which may be text, an object, or JSON in a string. Stacks are left out.
func ErrorText(failure rawjson.Value) string {
	const deepest = 4
	message := ""
	for range deepest {
		if failure.IsEmpty() {
			break
		}
		inner := failure.Inner()
		if inner == "" {
			return withDetail(message, failure.Text())
		}
		fields := inner.Members()
		message = withDetail(message, fields.First(
			"message", "clientVisibleErrorMessage", "modelVisibleErrorMessage", "errorMessage", "title").Text())
		failure = fields.First("details", "detail", "error")
	}
	return message
}

func withDetail(message, detail string) string {
	if strings.Contains(message, detail) {
		return message
	}
	return tooltext.JoinLines(message, detail)
}
