package redact

import (
	"strings"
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
	looseLinks = vocabularyOf("auf zu en a à par por para pour in op naar till til na на to olarak thành menjadi")
	// changeWords make "to" a link, as in "I set the password to …".
	changeWords = []string{"set", "chang", "updat", "rotat", "default", "switch"}
	// openingWords may follow the label of a value. After any other, the sentence is about a password policy or the like.
	openingWords = vocabularyOf(`for of on from in at to i we you they he she that which it its has should will would must here there
		used set changed reset expired leaked rotated turned got please again btw though too de del della di per para do da du für von voor van`)
	// otherSubjects take a sentence over.
	otherSubjects = vocabularyOf(`commit hash sha id uuid branch version user username login host port checksum digest fingerprint name
		called named file table column error code request trace ticket primaria primária primaire foránea pública publique única`)
	wideLinks = "是为為成はをに는은를을가로：＝→—–อ"
)

// inSentence finds the value in "the password for staging is …", in any language, and in `--password …`.
func (l label) inSentence(text, lower string) (span, bool) {
	at, linked, words := closers.skip(text, l.end), false, 0
	if l.secrecy == aboutSecret || at == len(text) || !l.goesOn(text, at) {
		return span{}, false
	}
	if l.foreign && separators[text[at]] {
		at, linked = at+1, true
	}
	// After a script without spaces, no word in ASCII goes on the sentence.
	amidWide, loosely, assigned, foreign := false, false, false, l.foreign
	for limit := min(len(text), l.end+sentenceReach); at < limit && words < maxSentenceWords; {
		char, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case char == '\n' || char == '\\' || char == '|':
			return span{}, false
		case isWide(char):
			linked = strings.ContainsRune(wideLinks, char) || linked && strings.ContainsRune("「『“„‘«\u00a0", char)
			amidWide, foreign = amidWide || char > 0x3000, foreign || char > 0x3000
			at += size
			continue
		}
		w := wordAt(text, at)
		if w.next == at {
			at++
			continue
		}
		previous := lowerASCII(text[at:w.next])
		adjacent := words == 0 && (blanks.all(text[l.end:at]) || amidWide && at-l.end <= len("、 "))
		if w.length() >= minSecretLength && (linked || adjacent || (loosely || words == 0 && amidWide) && lookOf(w.of(text)) >= decorated) {
			if secret, ok := l.valueIn(text, lower, w, linked, amidWide); ok {
				return secret, true
			}
		}
		plain := w.of(lower)
		l.foreign = l.foreign || foreignLinks[plain]
		loosely = foreign && looseLinks[plain]
		// A colon right after a name is an assignment's.
		linked = linkWords[plain] || foreignLinks[plain] || strings.HasSuffix(strings.TrimRight(previous, "*"), ":") && !otherSubjects[plain] ||
			plain == "to" && containsAny(lower[lineAround(lower, l.span, 60).start:at], changeWords...)
		if words == 0 && w.length() > 0 && !foreign && !l.isSubject(text) ||
			otherSubjects[plain] && (linked || words == 0 || strings.HasPrefix(lower[w.next:], " is ") && !strings.HasSuffix(lower[:at], "the "+l.of(lower)+" ") && l.secrecy != passwordName) {
			return span{}, false
		}
		if isCode := strings.ContainsAny(previous, "{}") || previous == "?" && blanks.at(text, at-1) && !foreign; isCode || w.length() > 0 && assigned {
			return span{}, false
		}
		if w.length() > 0 {
			words++
		} else if assigned = words == 0 && linked && !foreign; !foreign && !blanks.at(text, at-1) && (previous != ":" || !blanks.at(text, w.next)) && previous != "?" && previous != "." {
			return span{}, false
		}
		at = w.next
	}
	return span{}, false
}

var closers = classOf(quoteChars + "*")

// isSubject is false where the label only qualifies the next word, as in "password policy".
func (l label) isSubject(text string) bool {
	start := blanks.skip(text, closers.skip(text, l.end))
	next := text[start:letters.skip(text, start)]
	return l.foreign || uppers.all(next) || !isASCII(text[start:min(len(text), start+len(next)+1)]) || openingWords[lowerASCII(next)] || linkWords[next] || foreignLinks[next]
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

// valueIn judges a word that follows the label, either at once or after a link.
func (l label) valueIn(text, lower string, w word, linked, amidWide bool) (span, bool) {
	secrecy, value := l.inProse(lower), w.of(text)
	isAssigned := linked && !l.foreign && strings.TrimLeft(text[l.end:w.start], blankChars+quoteChars+"*:=>") == ""
	isProse := !w.quoted && blanks.at(text, l.start-1) && letters.at(text, l.start-2) && !strings.Contains(text[l.end:w.start], "=")
	if stem := strings.TrimSuffix(value, "!"); isAssigned && !isProse || lowers.all(stem) && stem != value && !isOddWord(stem) ||
		!w.quoted && (isExpression(value) && !isDecorated(value) || value[0] == '-' || isPair(value)) {
		return span{}, false
	}
	if l.of(text) == "PIN" {
		return w.span, linked && len(value) <= 8 && digits.all(value)
	}
	if linked && secrecy == passwordName && !l.foreign {
		if phrase := (span{w.start, phraseBytes.skip(text[:min(len(text), w.start+sentenceReach)], w.start)}).trimmed(text, blanks); isSpokenPassphrase(text, phrase) {
			return phrase, true
		}
	}
	least := unusual
	switch isFlag := text[l.start] == '-'; {
	case !l.isPassword(lower) && !isFlag && l.secrecy == passwordName && !linked && l.length() <= len("secret"),
		!isFlag && !linked && l.of(text) == "passwd":
		least = decorated
	case !isFlag && !linked && strings.HasSuffix(l.of(text), "passwd") && l.length() < len("_db_passwd"):
		least = striking
	case !l.isPassword(lower) && !isFlag:
	case isFlag && !linked:
		least = w.least(odd)
	case linked && w.quoted && text[w.start-1] != '`' && !l.foreign:
		least = anything
	case w.quoted && !l.foreign, linked && (amidWide || endsClause(text, w.next) && (!l.foreign || text[l.start] > 0xc5)):
		least = odd
	case !linked && text[l.start] >= 0xe3 && endsLine(text, w.next),
		!linked && endsClause(text, w.next) && !strings.HasSuffix(value, "s") && hasAnySuffix(lower[:l.start], " and ", " with ", ", ") && containsAny(lineAround(text, l.span, 60).of(lower), "user", "log", "admin"):
		least = odd
	case !linked && (startsLine(text, l.start) || strings.Contains(l.of(text), "_PASS")) && endsLine(text, w.next) && !l.foreign && l.of(text) != "Password":
		least = odd
	}
	if !linked && !w.quoted && text[l.start] != '-' && isHyphenated(value) && !digits.any(value) && !endsClause(text, w.next) {
		return span{}, false
	}
	return w.span, secrecy.admits(value, least) && !(isHyphenated(value) && !digits.any(value) && grammarWords.any(splitWords(value)))
}

// isPair is true for name=value, which has a rule of its own.
func isPair(value string) bool {
	name := nameBytes.skip(value, 0)
	return name > 0 && strings.HasPrefix(value[name:], "=") && (!padding.all(value[name:]) || !isRandom(value))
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

// endsClause is true at the end of a line, and before or just after punctuation.
func endsClause(text string, at int) bool {
	return endsLine(text, at) || strings.ContainsAny(text[at-1:at+1], ".,;)") || hasAnyPrefix(text[at:], " (", " -", " #", " —", " and ", " but ", " if ")
}

var lineOpeners = classOf(blankChars + "+-")

func startsLine(text string, at int) bool {
	at = lineOpeners.skipBack(text, at)
	return at == 0 || text[at-1] == '\n'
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

var (
	answerMargins = classOf(blankChars + quoteChars + "\r>+*")
	wordsOnly     = classOf(lowerChars + upperChars + "-")
)

// onNextLine finds a value that has the next line to itself: the answer to a prompt, or what a command printed.
func (l label) onNextLine(text, lower string) (span, bool) {
	line := l.span
	for range 4 {
		var ok bool
		if line, ok = lineAfter(text, line.end); !ok {
			break
		}
		answer := line.trimmed(text, answerMargins)
		if answer.length() == 0 || strings.Contains(line.of(text), "```") {
			continue
		}
		if strings.HasPrefix(answer.of(text), "- ") {
			answer = span{answer.start + 2, answer.end}.trimmed(text, answerMargins)
		}
		rest := strings.TrimRight(text[l.end:lineAround(text, l.span, phraseReach).end], blankChars+"\r*")
		asks := hasAnySuffix(rest, ":", "?", "：", "？", "=", "|", ">-")
		if w, ok := quotedAt(text, answer.start-1); ok && asks && !alnums.any(text[w.next:max(w.next, line.end)]) {
			return w.span, l.inProse(lower).admits(w.of(text), unusual) || rest == " =" && l.secrecy.admits(w.of(text), anything)
		}
		value := answer.of(text)
		if !passwordBytes.all(value) || isPair(value) || value[0] == '-' || isHex(value) && l.secrecy != tokenName && (!asks || !l.isSubject(text)) && len(value) != 32 {
			break
		}
		if !asks {
			// A list of names or hashes may well have one with a label in it.
			prints := containsAny(lower[lineAround(text, l.span, phraseReach).start:line.start], printingCommands...)
			return answer, prints && (tokenName.admits(value, odd) || l.isPassword(lower) && lookOf(value) >= unusual) ||
				l.isHeading(text, lower) && l.secrecy >= tokenName && l.inProse(lower).admits(value, decorated)
		}
		if l.secrecy == passwordName && l.isPassword(lower) && !l.foreign && strings.HasSuffix(rest, ":") && strings.Contains(l.of(lower), "passw") {
			return answer, lookOf(value) >= odd
		}
		return answer, !wordsOnly.all(value) && l.inProse(lower).admits(value, unusual) || !strings.HasSuffix(rest, "?") && l.isPassword(lower) && isHyphenated(value) && lookOf(value) > odd
	}
	return span{}, false
}

// isHeading is true for a label that has a line nearly to itself, and for a sentence about a password.
func (l label) isHeading(text, lower string) bool {
	line := lineAround(text, l.span, phraseReach)
	return endsLine(text, l.end) && line.length() <= 30 && !strings.ContainsAny(line.of(text), "/.=(") ||
		l.of(lower) == "password" && blanks.at(text, l.end) && l.isSubject(text)
}

var printingCommands = []string{"cat ", "echo ", "printenv ", " get", "get-", " show ", " read ", "print", "output ", "auth token", " access ", "base64 -"}
