package blame

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word or a mark. It is a hash, whose low bits say what it is worth as evidence.
type token uint32

const (
	weightBits = 4
	markWeight = 1
	// stockWeight is that of keywords, single letters and the names that all code shares.
	stockWeight = 2
	// Any other word weighs its length, up to this.
	heaviestWord = 8
)

func (t token) weight() int  { return int(t & (1<<weightBits - 1)) }
func (t token) isMark() bool { return t.weight() == markWeight }
func (t token) isName() bool { return t.weight() > stockWeight }
func (t token) bit() uint64  { return 1 << (t * 0x9e3779b1 >> 26) }

func tokenOf(text string, weight int) token {
	hash := uint32(2166136261)
	for i := range len(text) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	return token(hash<<weightBits) | token(weight)
}

func wordToken(word string) token {
	stock := tokenOf(word, stockWeight)
	if len(word) == 1 || stockSieve.mayHold(uint64(stock)) && stockWords[stock] {
		return stock
	}
	return stock - stockWeight + token(min(max(len(word), stockWeight+1), heaviestWord))
}

var stockSieve = func() (words sieve) {
	for word := range stockWords {
		words.add(uint64(word))
	}
	return words
}()

func stockSet(list string) map[token]bool {
	set := map[token]bool{}
	for text := range strings.FieldsSeq(list) {
		set[tokenOf(text, stockWeight)] = true
	}
	return set
}

// stockWords are those of which lines like "return nil" and "defer mu.Unlock()" are made.
var stockWords = stockSet(`
	and args argv as assert async await begin bool boolean break byte case catch char class const constructor continue
	def default defer del do done double elif else elsif end endif enum esac except export extends false False fi final
	finally float fn for foreach from func function go if impl import in include int int64 interface is len let loop map
	match mut new nil None not null number object of or override Override package pass private protected pub public raise
	range rescue return select self Self static str string String struct super switch then this throw throws true True try
	type undefined use using strict var void when while with yield
	background Background buf cancel close Close console context Context ctx data debug Done err Err error Error errors
	Errorf ex exc Exception exit Exit Fatal Fatalf file fmt Helper idx index init __init__ item items key length Lock log
	logger main __main__ __name__ message mu name next NoError ok Ok os out panic Parallel print Println props req require
	res resolve reject resp response result results ret RLock RUnlock Some sys Test testing Unlock unwrap val value Wait wg
	bash bin env usr sh body Body div head html li span table tbody td template th tr ul script style`)

// wrappingMarks are what formatters add or drop where they break a line: to go on with a comment, a quotation, a union
// type or a shell command, or to keep a space in JSX.
var wrappingMarks = appendTokens(nil, `/#*>|\{}`)

type charClass uint8

const (
	markChar charClass = iota
	wordChar
	// Each character of a script without spaces is a word.
	unspacedChar
	spaceChar
	// styleChar is punctuation that formatters add, drop and swap.
	styleChar
)

var asciiClasses = func() (classes [utf8.RuneSelf]charClass) {
	for char := range rune(utf8.RuneSelf) {
		classes[char] = classify(char)
	}
	return classes
}()

func classify(char rune) charClass {
	switch {
	case unicode.IsSpace(char) || char == '\ufeff':
		return spaceChar
	case strings.ContainsRune(`"',;()`, char):
		return styleChar
	case unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspacedChar
	case unicode.In(char, unicode.Letter, unicode.Digit, unicode.Mark) || char == '_':
		return wordChar
	default:
		return markChar
	}
}

func classOf(char rune) charClass {
	if char < utf8.RuneSelf {
		return asciiClasses[char]
	}
	return classify(char)
}

// appendTokens leaves out all that is a formatter's to choose.
func appendTokens(tokens []token, text string) []token {
	word := -1
	for at, char := range text {
		class := classOf(char)
		if class == wordChar {
			if word < 0 {
				word = at
			}
			continue
		}
		if word >= 0 {
			tokens, word = append(tokens, wordToken(text[word:at])), -1
		}
		switch class {
		case markChar:
			tokens = append(tokens, token(char)<<weightBits|markWeight)
		case unspacedChar:
			tokens = append(tokens, token(char)<<weightBits|(stockWeight+1))
		default:
		}
	}
	if word >= 0 {
		tokens = append(tokens, wordToken(text[word:]))
	}
	return tokens
}
