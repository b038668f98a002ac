package blame

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A line needs this many letters outside commonWords, and two words.
	leastLetters = 4
	// This many letters are distinctive even in a single word.
	ampleLetters = 12
)

// commonWords are the keywords and stock names of which lines like "return nil" and "defer mu.Unlock()" are made.
var commonWords = wordSet(`
	and args argv as assert async await begin bool boolean break byte case catch char class const constructor continue
	def default defer del do done double elif else elsif end endif enum esac except export extends false False fi final
	finally float fn for foreach func function go if impl in int int64 interface is len let loop map match mut new nil
	None not null number object of or override Override pass private protected pub public raise range rescue return
	select self Self static str string String struct super switch then this throw throws true True try type undefined
	use strict var void when while with yield
	background Background buf cancel close Close console context Context ctx data debug Done err Err error Error errors
	ex exc Exception exit Exit Fatal file fmt Helper idx index init __init__ item items key length Lock log logger main
	__main__ __name__ message mu name next NoError ok Ok os out panic Parallel print Println props req require res resolve
	reject resp response result results ret RLock RUnlock Some sys Test testing Unlock unwrap val value Wait wg
	bash bin env usr sh body Body div head html li span table tbody td template th tr ul script style`)

// words is a set that is asked about every word of every edit. Hashing them was most of that cost.
type words [utf8.RuneSelf][longestWord + 1][]string

const longestWord = 16

func wordSet(list string) *words {
	var set words
	for word := range strings.FieldsSeq(list) {
		set[word[0]][len(word)] = append(set[word[0]][len(word)], word)
	}
	return &set
}

func (set *words) has(word string) bool {
	return word != "" && word[0] < utf8.RuneSelf && len(word) <= longestWord && slices.Contains(set[word[0]][len(word)], word)
}

// importLines holds, by a line's first word, the pattern that makes it an import.
var importLines = func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for firstWords, pattern := range map[string]string{
		"import":                                `^[@#]?\s*import(\s+[^=(\s]|\s*[{"'<*]|\s+\()`,
		"from":                                  `^(from\s+\S+\s+import\b|\}\s*from\s*["'])`,
		"export":                                `^export\s*(type\s*)?[*{].*\bfrom\s*["']`,
		"include":                               `^#\s*include\b`,
		"package":                               `^package\s+[\w.]+\s*;?$`,
		"use pub using extern":                  `^(pub(\(\w+\))?\s+)?(use|using|extern\s+crate)\s+[^(]*[;{]$`,
		"require require_once require_relative": `^require\w*[\s(]+["']`,
		"const let var":                         `^[^=]+=\s*require\(\s*["']`,
	} {
		compiled := regexp.MustCompile(pattern)
		for word := range strings.FieldsSeq(firstWords) {
			patterns[word] = compiled
		}
	}
	return patterns
}()

var importWords = wordSet(strings.Join(slices.Collect(maps.Keys(importLines)), " "))

// meaningful reports whether a line is distinctive enough that finding it again is no coincidence.
func meaningful(line string) bool {
	line = strings.TrimSpace(line)
	first, rest := nextWord(line)
	if first == "" || isImport(first, line) {
		return false
	}
	count, distinct, letters := 0, 0, 0
	for word := first; word != "" && (distinct < 2 || letters < leastLetters); word, rest = nextWord(rest) {
		count++
		if len(word) > 1 && !commonWords.has(word) {
			distinct++
			letters += len(word)
		}
	}
	switch {
	case count == 1:
		// A bare name is what a list of imports holds.
		return letters >= ampleLetters && strings.TrimRight(line, ",") != first
	case first == "return" && distinct < 2:
		return letters >= ampleLetters
	default:
		return letters >= leastLetters
	}
}

var modulePath = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+/`)

func isImport(firstWord, line string) bool {
	if importWords.has(firstWord) && importLines[firstWord].MatchString(line) {
		return true
	}
	// A line of Go's import block: a quoted path, perhaps after an alias.
	alias, path, quoted := strings.Cut(line, `"`)
	if !quoted || strings.IndexAny(path, `" `) != len(path)-1 || !strings.HasSuffix(path, `"`) {
		return false
	}
	alias = strings.TrimSpace(alias)
	named := alias == firstWord && alias == strings.ToLower(alias) // as the "return" before a string is, too
	return alias == "" || alias == "." || (named && (!commonWords.has(alias) || modulePath.MatchString(path)))
}

// nextWord splits off the first run of letters and digits. In scripts that use no spaces each character is a word.
func nextWord(text string) (word, rest string) {
	start := -1
	for at, char := range text {
		var inWord, unspaced bool
		if char < utf8.RuneSelf {
			inWord = asciiInWord[char]
		} else if inWord = unicode.IsLetter(char) || unicode.IsDigit(char); inWord {
			unspaced = unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		}
		switch {
		case start >= 0 && (!inWord || unspaced):
			return text[start:at], text[at:]
		case start >= 0 || !inWord:
		case unspaced:
			end := at + utf8.RuneLen(char)
			return text[at:end], text[end:]
		default:
			start = at
		}
	}
	if start < 0 {
		return "", ""
	}
	return text[start:], ""
}

var asciiInWord = func() (in [utf8.RuneSelf]bool) {
	for char := range rune(utf8.RuneSelf) {
		in[char] = unicode.IsLetter(char) || unicode.IsDigit(char) || char == '_'
	}
	return in
}()
