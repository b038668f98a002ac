package redact

import "strings"

const (
	// Headers such as Proc-Type and DEK-Info may lie between a key's first marker and its body.
	maxKeyHeaders = 200
	// Quotes, line numbers and diff markers may lie between two lines of the body.
	maxKeyGap    = 40
	minKeyLine   = 16
	maxKeyLength = 16 << 10
)

// keyBlocks finds private keys, also those that have lost their first or last marker to a cut or a diff's edge.
func keyBlocks(text, lower string) []span {
	var found []span
	for name := range occurrences(lower, "private key") {
		marker, opens, ok := markerAround(lower, name)
		if !ok {
			continue
		}
		block := marker
		if opens {
			block.end = bodyAfter(text, lower, marker.end)
		} else {
			block.start = bodyBefore(text, marker.start)
		}
		if block != marker {
			found = append(found, block)
		}
	}
	return found
}

var (
	markerWords = classOf(lowerChars + digitChars + " ")
	dashes      = classOf("-")
)

// markerAround widens "private key" to a marker such as -----BEGIN RSA PRIVATE KEY-----.
func markerAround(lower string, name span) (marker span, opens, ok bool) {
	from := max(0, name.start-40)
	words := span{from + markerWords.skipBack(lower[from:], name.start-from), markerWords.skip(lower[:min(len(lower), name.end+8)], name.end)}
	marker = span{max(words.start-5, dashes.skipBack(lower, words.start)), min(words.end+5, dashes.skip(lower, words.end))}
	verb, _, _ := strings.Cut(strings.TrimSpace(words.of(lower)), " ")
	return marker, verb == "begin", marker != words && (verb == "begin" || verb == "end")
}

// bodyAfter returns the end of the key's body, or of its last marker if that follows.
func bodyAfter(text, lower string, from int) int {
	window := text[from:min(len(text), from+maxKeyLength)]
	end := 0
	for run := range runs(window, base64Bytes, 4) {
		gap := window[end:run.start]
		if len(gap) > maxKeyHeaders || strings.Contains(gap, "---") {
			break
		}
		if isKeyLine(run.of(window)) || isKeyGap(gap) && endsLine(window, padding.skip(window, run.end)) && !digits.all(run.of(window)) {
			end = padding.skip(window, run.end)
		}
	}
	if end == 0 {
		return from
	}
	end += from
	after := lower[end:min(len(lower), end+2*maxKeyGap)]
	if at := strings.Index(after, "private key"); at >= 0 {
		if marker, opens, ok := markerAround(lower, span{at, at + len("private key")}.shift(end)); ok && !opens {
			return marker.end
		}
	}
	return end
}

// bodyBefore returns the start of the body that a last marker closes. Only its last line may be short.
func bodyBefore(text string, to int) int {
	start, shortLines := to, 0
	for edge := to; to-edge < maxKeyLength; {
		end := edge
		for end > 0 && !letters[text[end-1]] {
			end--
		}
		line := span{base64Bytes.skipBack(text, end), base64Bytes.skip(text, end)}
		if end == 0 || edge-line.end > maxKeyGap {
			break
		}
		if isKeyLine(line.of(text)) {
			start = line.start
		} else if line.length() > 1 {
			// A single letter is the n of an escaped newline.
			if shortLines++; shortLines > 2 || start < to {
				break
			}
		}
		edge = line.start
	}
	return start
}

func isKeyLine(run string) bool {
	return len(run) >= minKeyLine && (naturalness(run) < 0.6 || len(run) >= 60 || strings.HasPrefix(run, "MI"))
}

// isKeyGap is true for a line break with no words around it.
func isKeyGap(gap string) bool {
	return len(gap) <= maxKeyGap && strings.Contains(gap, "\n") && !letters.any(gap)
}

func endsLine(text string, at int) bool {
	at = endingBytes.skip(text, at)
	return at == len(text) || text[at] == '\n'
}

// publicBlocks lists certificates and public keys, in order.
func publicBlocks(text string) []span {
	var blocks []span
	for begin := range occurrences(text, "-----BEGIN ") {
		rest := text[begin.end:min(len(text), begin.end+maxKeyLength)]
		kind, body, _ := strings.Cut(rest, "-----")
		if end := strings.Index(body, "-----"); end >= 0 && containsAny(kind, "CERTIFICATE", "PUBLIC", "SIGNATURE") &&
			strings.HasPrefix(body[end:], "-----END") {
			blocks = append(blocks, span{begin.start, begin.end + len(rest) - len(body) + end})
		}
	}
	return blocks
}
