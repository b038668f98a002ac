package redact

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minEncodedLength = 16
	// Programs wrap base64 and hex at 60, 64 or 76 characters.
	minEncodedLine = 60
)

var (
	padding      = classOf("=")
	encodedBytes = classOf(alnumChars + "+/-_")
)

// encodedSecrets finds the stretches of base64 and hex that decode to text with a secret in it.
func encodedSecrets(text string, holdsSecret func(plain string) bool) []span {
	var found []span
	try := func(run span, encoded string) {
		if plain, ok := decodeText(encoded); ok && holdsSecret(plain) {
			found = append(found, span{run.start, padding.skip(text, run.end)})
		}
	}
	blockEnd := 0
	for whole := range runs(text, encodedBytes, minEncodedLength) {
		mixed := whole.of(text)
		for run := range runs(mixed, base64Bytes, minEncodedLength) {
			try(run.shift(whole.start), run.of(mixed))
		}
		for run := range runs(mixed, wordBytes, minEncodedLength) {
			if !alnums.all(run.of(mixed)) {
				try(run.shift(whole.start), run.of(mixed))
			}
		}
		if whole.start < blockEnd {
			continue
		}
		if block, joined := wrappedBlock(text, whole); block != whole {
			try(block, joined)
			blockEnd = block.end
		}
	}
	return found
}

// wrappedBlock follows an encoded line through the lines that continue it, and returns them joined.
func wrappedBlock(text string, first span) (block span, joined string) {
	var lines []string
	line := first
	for line.length() >= minEncodedLine && line.length() == first.length() {
		start := line.end
		if strings.HasPrefix(text[start:], "\r") {
			start++
		}
		if !strings.HasPrefix(text[start:], "\n") {
			break
		}
		start = blanks.skip(text, start+1)
		next := span{start, encodedBytes.skip(text, start)}
		if next.length() == 0 {
			break
		}
		lines, line = append(lines, line.of(text)), next
	}
	if lines == nil {
		return first, ""
	}
	return span{first.start, line.end}, strings.Join(append(lines, line.of(text)), "")
}

// decodeText reads hex and both alphabets of base64. It succeeds only for what encodes text.
func decodeText(encoded string) (string, bool) {
	decode := base64.RawStdEncoding.DecodeString
	if bare := strings.TrimPrefix(encoded, "0x"); hexDigits.all(bare) {
		encoded, decode = bare, hex.DecodeString
	} else if strings.ContainsAny(encoded, "-_") {
		decode = base64.RawURLEncoding.DecodeString
	}
	decoded, err := decode(encoded)
	if err != nil || !utf8.Valid(decoded) {
		return "", false
	}
	plain := string(decoded)
	return plain, !strings.ContainsFunc(plain, func(char rune) bool { return !unicode.IsPrint(char) && !unicode.IsSpace(char) })
}
