package index

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// searchableText is a turn's prompt, replies, commands and paths. Deep adds its thinking, errors, tool output and diffs,
// which would make the index several times larger.
func searchableText(turn *chat.Turn, deep bool) string {
	parts := append([]string{turn.Prompt, turn.Plan}, lists.Map(turn.Attachments, func(attachment chat.Attachment) string { return attachment.Path })...)
	seen := map[string]bool{}
	for _, step := range turn.Steps {
		if step.Kind == chat.StepText {
			parts = append(parts, step.Text)
		}
		if step.Tool == nil {
			continue
		}
		for _, text := range []string{step.Tool.Command, step.Tool.Path} {
			if !seen[text] {
				seen[text] = true
				parts = append(parts, text)
			}
		}
	}
	if deep {
		parts = append(parts, unindexedParts(turn)...)
	}
	return strings.Join(parts, partSeparator)
}

func unindexedParts(turn *chat.Turn) (parts []string) {
	for _, step := range turn.Steps {
		if tool := step.Tool; tool != nil {
			parts = append(parts, withoutColours(tool.Output), withoutColours(tool.Error), tool.Diff)
		} else if step.Kind != chat.StepText && !step.Placeholder {
			parts = append(parts, step.Text)
		}
	}
	return parts
}

var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)

// withoutColours drops a terminal's codes, whose last letter would join the word after it.
func withoutColours(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return terminalCode.ReplaceAllString(output, "")
}

// searchRow is a text as the search index takes it.
type searchRow struct{ text, parts string }

func searchRowOf(text string) searchRow {
	return searchRow{forSearch(text), forSearch(nameParts(text))}
}

// partSeparator keeps a snippet from running on from a prompt into a path.
const partSeparator = "\n\f\n"

// forSearch leaves ASCII alone, whose case the index folds by itself.
func forSearch(text string) string {
	if isASCII(text) {
		return text
	}
	var folded strings.Builder
	folded.Grow(len(text))
	for line := range strings.Lines(text) { // folding is slow, and most lines and words need none
		if isASCII(line) {
			folded.WriteString(line)
			continue
		}
		for word := range strings.SplitAfterSeq(line, " ") {
			if !isASCII(word) {
				word = spaceOut(fold(word))
			}
			folded.WriteString(word)
		}
	}
	return folded.String()
}

// fold makes text comparable whatever its case, accents, width and style of quotation marks. Stored rows depend on what
// it makes of letters: a change there needs a migration.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case isAccent(r):
			return -1
		case r >= '‘' && r <= '‛':
			return '\''
		case r >= '“' && r <= '‟':
			return '"'
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(norm.NFKC.String(text)))))
}

// isAccent is true of the marks that people leave out as they type: accents, Hebrew and Arabic vowel points, and the
// selector of an emoji's look. Other marks, such as Japanese voicing, make another letter.
func isAccent(r rune) bool {
	const firstPoint, lastPoint, emojiSelector = '\u0591', '\u0652', '\ufe0f'
	return (r >= '\u0300' && r <= '\u036f') || r == emojiSelector ||
		(r >= firstPoint && r <= lastPoint && unicode.Is(unicode.Mn, r))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func hasPunctuation(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return !isWordRune(r) })
}

// spaceOut makes a word of each character of the scripts that are written without spaces.
func spaceOut(text string) string {
	if isASCII(text) {
		return text
	}
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case !isWordRune(r):
			// SQLite's tables are from 2012, and it takes every later symbol and emoji for a letter.
			spaced.WriteByte(' ')
		case isUnspaced(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

func isUnspaced(r rune) bool {
	const longVowel = 'ー' // belongs to no script
	return r >= utf8.RuneSelf && (r == longVowel || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
