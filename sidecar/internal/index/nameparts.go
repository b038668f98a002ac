package index

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestNamePart bounds what a long run of random letters, such as base64, adds to the search index. It is in bytes.
const longestNamePart = 100

// nameParts has each camelCase name of a text from each of its later parts on: "InvoiceTotal Total" for
// calculateInvoiceTotal. Stored rows depend on it: a change needs a migration.
func nameParts(text string) string {
	var parts strings.Builder
	for at := 1; at < len(text); at++ {
		// Nearly every byte is ruled out here.
		if c := text[at]; c-'A' > 'Z'-'A' && c < 0xC0 || text[at-1] == ' ' {
			continue
		}
		if part := namePartAt(text, at); part != "" {
			parts.WriteString(part)
			parts.WriteByte(' ')
		}
	}
	return parts.String()
}

func startsNamePart(text string, at int) bool { return namePartAt(text, at) != "" }

// namePartAt is the rest of a name, if a part of it starts there: at a capital after a small letter or a digit, or at
// the capital that follows an acronym, as in HTTPResponse.
func namePartAt(text string, at int) string {
	first, size := utf8.DecodeRuneInString(text[at:])
	if !unicode.IsUpper(first) {
		return ""
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+size:])
	if !isNameRune(before) || unicode.IsUpper(before) && !unicode.IsLower(after) {
		return ""
	}
	for length, r := range text[at:] {
		if length > longestNamePart {
			return ""
		}
		if !isNameRune(r) {
			return text[at : at+length]
		}
	}
	return text[at:]
}

func isNameRune(r rune) bool { return isWordRune(r) && !isUnspaced(r) || isAccent(r) }
