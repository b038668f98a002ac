package redact

import "strings"

// Blank lines and the fence of a code block may lie between a label and its answer.
const maxAnswerLines = 4

var (
	answerMargins    = classOf(blankChars + quoteChars + "\r>+*")
	wordsOnly        = classOf(lowerChars + upperChars + "-")
	printingCommands = []string{"cat ", "echo ", "printenv ", " get", "get-", " show ", " read ", "print", "output ", "auth token", " access ", "base64 -"}
)

// onNextLine finds a value that has the next line to itself: the answer to a prompt, or what a command printed.
func (l label) onNextLine(text, lower string) (span, bool) {
	line := l.span
	for range maxAnswerLines {
		var ok bool
		if line, ok = lineAfter(text, line.end); !ok {
			break
		}
		if line.trimmed(text, answerMargins).length() > 0 && !strings.Contains(line.of(text), "```") {
			return l.answerIn(text, lower, line)
		}
	}
	return span{}, false
}

func (l label) answerIn(text, lower string, line span) (span, bool) {
	own := lineAround(text, l.span, phraseReach)
	rest := strings.TrimRight(text[l.end:own.end], blankChars+"\r*")
	isQuestion := hasAnySuffix(rest, "?", "？")
	asks := isQuestion && l.isSubject(text) || hasAnySuffix(rest, ":", "：", "=", "|", ">-")

	answer := line.trimmed(text, answerMargins)
	if speaker := letters.skip(text, answer.start); strings.HasPrefix(answer.of(text), "- ") || isQuestion && strings.HasPrefix(text[speaker:], ": ") {
		answer = span{speaker + 1, answer.end}.trimmed(text, answerMargins)
	}
	for _, opening := range []string{"it's ", "it is ", "its "} {
		if isQuestion && strings.HasPrefix(answer.of(lower), opening) {
			answer = wordAt(text, answer.start+len(opening)).span
		}
	}
	secrecy := l.inProse(lower)
	if asks && strings.HasSuffix(l.of(lower), "phrase") && phraseBytes.all(answer.of(text)) && isSpokenPassphrase(text, answer) {
		return answer, true
	}
	if w, ok := quotedAt(text, answer.start-1); ok && asks && !alnums.any(text[w.next:max(w.next, line.end)]) {
		return w.span, secrecy.admits(w.of(text), unusual) || rest == " =" && l.secrecy.admits(w.of(text), anything)
	}
	value := answer.of(text)
	if value == "" || !passwordBytes.all(value) || isPair(value) || value[0] == '-' {
		return span{}, false
	}
	if mayBeHash := isHex(value) && len(value) != 32; mayBeHash && l.secrecy != tokenName && (!asks || !l.isSubject(text)) {
		return span{}, false
	}
	switch {
	case asks && l.secrecy == passwordName && !l.foreign && strings.HasSuffix(rest, ":") && strings.Contains(l.of(lower), "passw"):
		return answer, lookOf(value) >= odd
	case asks:
		return answer, (!wordsOnly.all(value) || !isQuestion && l.isPassword(lower)) && secrecy.admits(value, unusual)
	case containsAny(own.of(lower), printingCommands...):
		return answer, tokenName.admits(value, odd) || l.isPassword(lower) && lookOf(value) >= unusual
	default:
		// A list of names or hashes may well have one with a label in it.
		return answer, l.secrecy >= tokenName && l.isHeading(text, lower, own) && secrecy.admits(value, decorated)
	}
}

// isHeading is true for a label that has its line nearly to itself, and for a sentence about a password.
func (l label) isHeading(text, lower string, line span) bool {
	return endsLine(text, l.end) && line.length() <= 30 && !strings.ContainsAny(line.of(text), "/.=(") ||
		l.of(lower) == "password" && blanks.at(text, l.end) && l.isSubject(text)
}
