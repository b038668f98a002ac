package opik

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"
)

// Limits on one input or output, in characters.
const (
	maxStepChars = 10_000
	maxTurnChars = 100_000
	// shrunkChars is for a row that the server finds too large by itself.
	shrunkChars = 2000
	maxBase64   = 1000
	// wrappedWidth is the shortest line that wrapped base64 is made of.
	wrappedWidth = 60
)

// fit makes a payload small enough to send, and says in the row's metadata when it was cut. side is input or output.
func (r *row) fit(side string, payload object, limit int) object {
	if len(payload) == 0 {
		return nil
	}
	c := cutter{limit: limit}
	c.walk(payload)
	// Many values can each be short enough, and too long together. No character takes more than six bytes.
	if whole := encode(payload); len(whole) > 7*limit {
		payload, c.cut = object{side: headAndTail(string(whole), limit)}, true
		c.length = max(c.length, utf8.RuneCount(whole))
	}
	if c.cut {
		r.markCut(side, c.length)
	}
	return payload
}

// shrink cuts an encoded row much further.
func shrink(body []byte) []byte {
	var r row
	if json.Unmarshal(body, &r) != nil {
		return body
	}
	before := maps.Clone(r.Metadata)
	r.Input, r.Output = r.fit("input", r.Input, shrunkChars), r.fit("output", r.Output, shrunkChars)
	maps.Copy(r.Metadata, before) // the lengths from the first cut are the true ones
	return encode(r)
}

func (r *row) markCut(side string, originalLength int) {
	r.Metadata[side+"_truncated"] = true
	r.Metadata[side+"_original_length"] = originalLength
}

// cutter shortens every text in a JSON value, in place.
type cutter struct {
	limit, length int
	cut           bool
}

func (c *cutter) walk(value any) any {
	switch value := value.(type) {
	case string:
		c.length += utf8.RuneCountInString(value)
		text := dropBase64(value)
		short := headAndTail(text, c.limit)
		c.cut = c.cut || short != text
		return short
	case object:
		for name, item := range value {
			value[name] = c.walk(item)
		}
	case []any:
		for i, item := range value {
			value[i] = c.walk(item)
		}
	}
	return value
}

// headAndTail keeps the first 60% and the last 40% of what fits.
func headAndTail(text string, limit int) string {
	length := utf8.RuneCountInString(text)
	if length <= limit {
		return text
	}
	headLength := limit * 6 / 10
	tail := len(text)
	for range limit - headLength {
		_, size := utf8.DecodeLastRuneInString(text[:tail])
		tail -= size
	}
	return fmt.Sprintf("%s\n… [truncated: %d characters left out] …\n%s", prefix(text, headLength), length-limit, text[tail:])
}

// prefix is the start of text, counted as the server counts: a character beyond the basic plane is two.
func prefix(text string, limit int) string {
	for at, r := range text {
		if limit -= 1 + min(int(r>>16), 1); limit < 0 {
			return text[:at]
		}
	}
	return text
}

// dropBase64 replaces long runs of base64, on one line or wrapped.
func dropBase64(text string) string {
	var out strings.Builder
	copied := 0
	for start := 0; len(text)-start > maxBase64; {
		end := base64End(text, start)
		if end-start > maxBase64 && (strings.HasSuffix(text[:start], "base64,") || !isFiller(text[start:end])) {
			fmt.Fprintf(&out, "%s[base64 data left out: %d characters]", text[copied:start], end-start)
			copied = end
		}
		start = max(end, start+1)
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func base64End(text string, start int) int {
	end := skipBase64(text, start)
	// Wrapped base64 goes on in lines of one width, and may end in a shorter one.
	for width := 0; end-start >= wrappedWidth; {
		rest := strings.TrimPrefix(text[end:], "\r")
		if !strings.HasPrefix(rest, "\n") {
			break
		}
		line := len(text) - len(rest) + 1
		next := skipBase64(text, line)
		if width == 0 {
			width = max(next-line, wrappedWidth)
		}
		if next-line != width {
			if next-line < width && strings.HasPrefix(text[next:], "=") {
				end = next
			}
			break
		}
		end = next
	}
	return len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "="), "="))
}

func skipBase64(text string, at int) int {
	for ; at < len(text); at++ {
		if c := text[at]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && c != '+' && c != '/' {
			break
		}
	}
	return at
}

// isFiller tells one character repeated from data. A is the exception: it encodes zero bytes.
func isFiller(run string) bool {
	middle := run[len(run)/2 : len(run)/2+1]
	return middle != "A" && strings.Count(run, middle) > len(run)*9/10
}

// parseArguments reads a tool's arguments, which redaction may have left as something other than a JSON object.
func parseArguments(text string) object {
	if text == "" {
		return object{}
	}
	var arguments object
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil || arguments == nil || decoder.More() {
		return object{"arguments": text}
	}
	return arguments
}
