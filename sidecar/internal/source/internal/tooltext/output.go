// Package tooltext keeps what is worth keeping of a tool call's arguments and output.
package tooltext

import (
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const (
	// What a file or a search held can be looked up again. What a command printed cannot.
	readOutputBytes   = 512
	searchOutputBytes = 1536
	otherOutputBytes  = 8192

	omission = "[…]\n"
)

// Limit is how many bytes of output are kept for a kind of tool.
func Limit(kind chat.ToolKind) int {
	switch kind {
	case chat.ToolRead:
		return readOutputBytes
	case chat.ToolSearch:
		return searchOutputBytes
	default:
		return otherOutputBytes
	}
}

// Cut keeps the head and tail of a long text, and then gives its whole length too.
func Cut(text string, limit int) (kept string, length int) {
	if len(text) <= limit {
		return text, 0
	}
	return joinEnds(text[:limit/2], text[len(text)-limit/2:]), len(text)
}

// CutEscaped is Cut for text that is still encoded. It decodes little more than it keeps.
func CutEscaped(text rawjson.Escaped, limit int) (kept string, length int) {
	if len(text) <= limit*3/2 {
		return Cut(text.Text(), limit)
	}
	return joinEnds(text.Head(limit/2), text.Tail(limit/2)), text.Length()
}

// CutString is Cut for a JSON string. It decodes little more than it keeps.
func CutString(text rawjson.Value, limit int) (kept string, length int) {
	if len(text) <= limit*3/2 {
		return Cut(text.Text(), limit)
	}
	return joinEnds(text.Excerpt(0, limit/2), text.Excerpt(len(text)-limit/2, len(text))), len(text) - strings.Count(string(text), `\`)
}

// joinEnds drops the broken lines at both sides of the cut, since a redactor cannot recognise half a secret.
// A first line that fills the head is kept up to a space. A last one is not: it could be a value without its name.
func joinEnds(head, tail string) string {
	if end := strings.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1]
	} else {
		head = head[:strings.LastIndexAny(head, " \t")+1]
	}
	_, tail, _ = strings.Cut(tail, "\n")
	return head + omission + tail
}

// Flatten writes a structured result as lines of text.
func Flatten(result rawjson.Value) string {
	var text strings.Builder
	writeLeaves(&text, "", result, 0)
	return strings.TrimSuffix(text.String(), "\n")
}

// selfEvident fields are shown without their names.
var selfEvident = map[string]bool{
	"": true, "content": true, "contents": true, "text": true, "result": true, "output": true, "markdown": true,
	"file": true, "files": true, "relPath": true, "relativeWorkspacePath": true,
}

func writeLeaves(text *strings.Builder, name string, value rawjson.Value, depth int) {
	const deepest = 16
	if strings.HasPrefix(string(value), `"{`) && value.Inner() != "" {
		value = value.Inner()
	}
	switch {
	case value.IsEmpty() || value == "false" || depth > deepest || name == "type" && (value == `"text"` || value == `"input_text"`):
	case value.IsArray():
		for item := range value.Items() {
			writeLeaves(text, name, item, depth+1)
		}
	case value.IsObject():
		writeFields(text, value, depth)
	default:
		if !selfEvident[name] {
			text.WriteString(name + ": ")
		}
		if value.IsString() {
			text.WriteString(value.Text())
		} else {
			text.WriteString(strings.ToValidUTF8(string(value), ""))
		}
		text.WriteByte('\n')
	}
}

func writeFields(text *strings.Builder, object rawjson.Value, depth int) {
	fields := object.Members()
	switch {
	case fields.Get("type") == `"image"` || fields.Get("type") == `"input_image"`:
		text.WriteString("[image]\n")
	case fields.Get("lineNumber").Int() > 0 && len(fields) <= 3: // a line that grep found
		text.WriteString(string(fields.Get("lineNumber")) + ": " + fields.Get("content").Text() + "\n")
	default:
		for name, value := range object.Fields() {
			writeLeaves(text, strings.ToValidUTF8(name, ""), value, depth+1)
		}
	}
}

// JoinLines puts the second text on the lines after the first.
func JoinLines(first, second string) string {
	if first == "" || second == "" || strings.HasSuffix(first, "\n") {
		return first + second
	}
	return first + "\n" + second
}

// Aside is one of a turn's Asides: a command of the user's, a file, or only some text.
func Aside(command, path, text string) chat.Tool {
	aside := chat.Tool{Kind: chat.ToolRead, Command: command, Path: path}
	if command != "" {
		aside.Kind = chat.ToolShell
	}
	aside.Output, aside.OutputLength = Cut(text, otherOutputBytes)
	return aside
}
