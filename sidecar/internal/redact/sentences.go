package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	sentenceReach    = 200
	maxSentenceWords = 14
)

var (
	// linkWords lead from a label to its value.
	linkWords    = vocabularyOf(`is was now s be still just currently actually literally always remains being = - -- -> =>`)
	foreignLinks = vocabularyOf(`ist lautet war jetzt est
		c'est sera était es era será é è sería ahora agora maintenant ora är er jest je nu это теперь будет такой новый adalah là هي هو היא είναι`)
	// looseLinks are "to" in other languages, and much else besides.
	looseLinks = vocabularyOf("auf zu en a à par por para pour op naar till til na на to olarak thành menjadi")
	// changeWords make "to" a link, as in "I set the password to …".
	changeWords = []string{"set", "chang", "updat", "rotat", "default", "switch"}
	// openingWords may follow the label of a value. After any other, the sentence is about a password policy or the like.
	openingWords = vocabularyOf(`for of on from in at to between behind i we you they he she that which it its has should will would must here there
		used set changed reset expired leaked rotated turned got please again btw though too de del della di per para do da du für von voor van`)
	// otherSubjects take a sentence over.
	otherSubjects = vocabularyOf(`commit hash sha id uuid branch version user username login host port checksum digest fingerprint name
		called named file table column error code request trace ticket primaria primária primaire foránea pública publique única`)
	closers = classOf(quoteChars + "*")
)

const (
	// wideLinks are the last characters of links in scripts without spaces.
	wideLinks  = "是为為成はをに는은를을가로อ：＝→—–"
	wideQuotes = "「『“„‘«\u00a0"
	// From here on, the scripts are those of East Asia.
	firstEastAsian = 0x3001
)

// sentence reads the words after a label.
type sentence struct {
	label
	text, lower string
	words       int
	// linked means that the last word leads to a value, and loosely that it may.
	linked, loosely bool
	// assigned means that the link is a colon or an equals sign right after the label, so only the next word counts.
	assigned bool
	// qualified is true from the "for" of "the password for the admin user" up to its verb.
	qualified bool
	verbs     int
	// eastAsian means that no word in ASCII can be part of the sentence.
	eastAsian bool
}

// inSentence finds the value in "the password for staging is …", in any language, and in `--password …`.
func (l label) inSentence(text, lower string) (span, bool) {
	at := closers.skip(text, l.end)
	if l.secrecy == aboutSecret || at == len(text) || !l.goesOn(text, at) {
		return span{}, false
	}
	s := sentence{label: l, text: text, lower: lower}
	if l.foreign && separators[text[at]] {
		at, s.linked = at+1, true
	}
	for limit := min(len(text), l.end+sentenceReach); at < limit && s.words < maxSentenceWords; {
		char, size := utf8.DecodeRuneInString(text[at:])
		if strings.ContainsRune("\n\\|", char) {
			break
		}
		w := wordAt(text, at)
		if w.next == at {
			s.passOver(char)
			at += size
			continue
		}
		if secret, ok := s.valueAt(at, w); ok {
			return secret, true
		}
		if !s.advance(at, w) {
			break
		}
		at = w.next
	}
	return span{}, false
}

func (s *sentence) passOver(char rune) {
	if isWide(char) {
		s.linked = strings.ContainsRune(wideLinks, char) || s.linked && strings.ContainsRune(wideQuotes, char)
		s.eastAsian = s.eastAsian || char >= firstEastAsian
	}
}

// advance takes in a word that is not the value, and reports whether the sentence may still get to one.
func (s *sentence) advance(at int, w word) bool {
	whole, plain, english := s.lower[at:w.next], w.of(s.lower), !s.foreign && !s.eastAsian
	if strings.ContainsAny(whole, "{}") || english && whole == "?" && blanks.at(s.text, at-1) {
		return false
	}
	if plain != "" && (s.assigned || otherSubjects[plain] && !s.qualified && (english || s.words == 0) || english && s.words == 0 && !s.isSubject(s.text)) {
		return false
	}
	s.foreign = s.foreign || foreignLinks[plain]
	s.linked = linkWords[plain] || foreignLinks[plain] || strings.HasSuffix(strings.TrimRight(whole, "*"), ":") && !otherSubjects[plain] ||
		plain == "to" && containsAny(s.lower[lineAround(s.lower, s.span, 60).start:at], changeWords...)
	s.loosely = !english && looseLinks[plain] || strings.HasSuffix(whole, ",") && isAside(s.text, w.next)
	s.qualified = !s.linked && (s.qualified || slices.Contains([]string{"for", "of", "on"}, plain))
	if plain == "is" || plain == "was" {
		s.verbs++
	}
	s.assigned = english && s.words == 0 && s.linked && (plain == "" || plain == "=")
	if plain == "" {
		return !english || blanks.at(s.text, at-1) || whole == "?" || whole == "." || whole == ":" && blanks.at(s.text, w.next)
	}
	s.words++
	return true
}

// valueAt judges the word that starts at an offset.
func (s *sentence) valueAt(at int, w word) (span, bool) {
	if w.length() < minSecretLength {
		return span{}, false
	}
	value := w.of(s.text)
	adjacent := s.words == 0 && (blanks.all(s.text[s.end:at]) || s.eastAsian && at-s.end <= len("、 "))
	// A second verb may have another subject.
	led := s.linked && s.verbs < 2 || adjacent
	if !led && (!s.linked && !s.loosely && (s.words > 0 || !s.eastAsian) || lookOf(value) < decorated) || s.rulesOut(w) {
		return span{}, false
	}
	if s.of(s.text) == "PIN" {
		return w.span, s.linked && len(value) <= 8 && digits.all(value)
	}
	secrecy := s.inProse(s.lower)
	if s.linked && secrecy == passwordName && !s.foreign {
		phrase := span{w.start, phraseBytes.skip(s.text[:min(len(s.text), w.start+sentenceReach)], w.start)}.trimmed(s.text, blanks)
		if isSpokenPassphrase(s.text, phrase) {
			return phrase, true
		}
	}
	return w.span, secrecy.admits(value, s.least(w))
}

func (s *sentence) isFlag() bool { return s.text[s.start] == '-' }

// rulesOut is true for code, for the value of an assignment, which has its own rule, and for words of the sentence.
func (s *sentence) rulesOut(w word) bool {
	value, between := w.of(s.text), s.text[s.end:w.start]
	if s.linked && !s.foreign && strings.TrimLeft(between, blankChars+quoteChars+"*:=>(") == "" {
		if inProse := blanks.at(s.text, s.start-1) && letters.at(s.text, s.start-2); !inProse || w.quoted || strings.Contains(between, "=") {
			return true
		}
	}
	switch stem, exclaims := strings.CutSuffix(value, "!"); {
	case exclaims && lowers.all(stem):
		return !isOddWord(stem)
	case isHyphenated(value) && !digits.any(value):
		return grammarWords.any(splitWords(value)) || !s.linked && !w.quoted && !s.isFlag() && !endsClause(s.text, w.next)
	default:
		return s.foreign && isProduct(value) || !w.quoted && (isExpression(value) && !isDecorated(value) || value[0] == '-' || isPair(value))
	}
}

// least is how a word has to look to be taken for the value.
func (s *sentence) least(w word) look {
	name := s.of(s.text)
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case s.isFlag() && !s.linked:
		return w.least(odd)
	case !s.isPassword(s.lower) && !s.isFlag():
		if s.secrecy == passwordName && !s.linked && len(name) <= len("secret") {
			return decorated
		}
	case s.linked:
		if w.quoted && s.text[w.start-1] != '`' && !s.foreign {
			return anything
		}
		// The ordinary words of other languages in this alphabet are not known.
		if w.quoted && !s.foreign || s.eastAsian || endsClause(s.text, w.next) && (!s.foreign || !unicode.Is(unicode.Latin, first)) {
			return odd
		}
	case name == "passwd":
		return decorated
	case strings.HasSuffix(name, "passwd") && !strings.Contains(name, "_"):
		// A program, which takes a user's name.
		return striking
	case w.quoted && !s.foreign, first >= firstEastAsian && endsLine(s.text, w.next), s.followsUser(w), s.isDirective(w):
		return odd
	}
	return unusual
}

// followsUser is true for "user ann and password …".
func (s *sentence) followsUser(w word) bool {
	return endsClause(s.text, w.next) && !strings.HasSuffix(w.of(s.text), "s") && hasAnySuffix(s.lower[:s.start], " and ", " with ", ", ") &&
		containsAny(lineAround(s.text, s.span, 60).of(s.lower), "user", "log", "admin")
}

// isDirective is true for a line of a name and a value, as in redis.conf or a Dockerfile.
func (s *sentence) isDirective(w word) bool {
	name := s.of(s.text)
	return !s.foreign && name != "Password" && endsLine(s.text, w.next) && (startsLine(s.text, s.start) || strings.Contains(name, "_PASS"))
}

// isAside is true if the next word stands between commas.
func isAside(text string, at int) bool {
	w := wordAt(text, blanks.skip(text, at))
	return strings.HasPrefix(text[w.end:], ",") && w.length() >= 20
}

// isSubject is false where the label only qualifies the next word, as in "password policy".
func (l label) isSubject(text string) bool {
	start := blanks.skip(text, closers.skip(text, l.end))
	next := text[start:letters.skip(text, start)]
	isForeign := l.foreign || !isASCII(text[start:min(len(text), start+len(next)+1)])
	return isForeign || uppers.all(next) || openingWords[lowerASCII(next)] || linkWords[next] || foreignLinks[next]
}

// goesOn is true if a sentence, and no code or path, follows the label.
func (l label) goesOn(text string, at int) bool {
	if text[at] >= utf8.RuneSelf || l.foreign && (separators[text[at]] || !isASCII(l.of(text))) {
		return true
	}
	if strings.ContainsAny(text[at:at+1], ":,.?") || strings.HasPrefix(text[l.end:], "'s") {
		at = closers.skip(text, at+1)
	}
	return blanks.at(text, at) && !strings.HasSuffix(text[:l.start], "/")
}

var phraseBytes = classOf(lowerChars + " ")

// isSpokenPassphrase is stricter than isPassphrase, since no quotes say where the words end.
func isSpokenPassphrase(text string, phrase span) bool {
	words, ordinary := strings.Fields(phrase.of(text)), 0
	for _, word := range words {
		if isOrdinary(word) || len(word) < 3 {
			ordinary++
		}
	}
	return len(words) >= 4 && ordinary*4 <= len(words) && !hasAnySuffix(words[0], "ed", "ly") && endsClause(text, phrase.end) && isPassphrase(phrase.of(text))
}

// beforeIt finds the value in "… is the admin password" and "use … as the API key".
func (l label) beforeIt(text, lower string) (span, bool) {
	if !blanks.at(text, l.start-1) || l.secrecy < tokenName {
		return span{}, false
	}
	start := lineAround(text, l.span, 40).start
	for _, link := range []string{" is the ", " is my ", " is our ", " as the ", " as my ", " as your ", " for the ", " as "} {
		if at := strings.LastIndex(lower[start:l.start], link); at >= 0 && strings.Count(text[start+at+len(link):l.start], " ") <= 2 {
			before := lineAround(text, span{start + at, start + at}, sentenceReach).start
			w := wordAt(text, before+strings.LastIndexByte(text[before:start+at], ' ')+1)
			return w.span, endsClause(text, l.end) && l.inProse(lower).admits(w.of(text), decorated)
		}
	}
	return span{}, false
}
