package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// phrase is a way to hand over a secret without an assignment: in a sentence, a command or markup.
type phrase struct {
	// cues are in every match, in lower case. Only the lines that hold one are matched.
	cues []string
	// The last group of pattern that takes part is the secret.
	pattern *regexp.Regexp
	value   valueKind
}

const (
	// argument is a word of a command line, with or without quotes.
	argument   = `(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'\x60\\;|&<>-][^\s"'\x60\\;|]*))`
	quotedWord = `["'\x60]([^\s"'\x60]+)["'\x60]`
	// linking leads from a name to its value, as in "for the staging database is now".
	linking    = `(?: (?:for|of|on|from)(?: \S+){1,4}?(?: (?:is|was|to)|:))?(?: (?:is|was|to|now))*[:,]?`
	secretName = `[\w.-]*(?:password|passwd|secret|token|api[_.-]?key|access[_.-]?key)`
)

var loadPhrases = sync.OnceValue(func() []phrase {
	of := func(cues, pattern string, value valueKind) phrase {
		return phrase{strings.Split(cues, "|"), regexp.MustCompile(pattern), value}
	}
	const named = "password|passwd|secret|token|key"
	return []phrase{
		of("password|passphrase", `(?i)\bpass(?:word|phrase)`+linking+` +[*"'\x60]*([^\s"'\x60\\]*[^\s"'\x60\\.,;:)*?])`, unusual),
		of("password|passphrase", `(?i)\bpass(?:word|phrase)(?: (?:for|of|on)(?: \S+){1,3}?)? (?:is|was):? ["']([^\s"']+)["']`, anything),
		of("token|key|secret|bearer|credential", `(?i)(?:\b|_)(?:token|key|secret|bearer|credentials?)`+linking+`\s+[(*"'\x60]*([\w+/=.~-]{15,}[\w=])`, madeUp),
		of("--pass|--token|--secret|-key |-password |-secret |-token ", `(?i)\s--(?:pass|`+secretName+`) +`+argument, unusual),
		of("mysql|mariadb", `\b(?:mysql|mariadb)\w*\b.*? -p`+argument, anything),
		of("sshpass|docker login|az login|mongo|sqlcmd", `\b(?:sshpass|docker login|az login|mongo(?:sh|dump|restore)|sqlcmd)\b[^|;&]*? -[pP] +`+argument, anything),
		of("redis-cli", `\bredis-cli\b[^|;&]*? -a +`+argument, anything),
		of(" -u | --user", `\s(?:-u|--user)[ =]["']?[\w.@+-]+:([^\s"'\\]+)`, unusual),
		of("identified |password '", `(?i)\b(?:identified(?: with \w+)? by|(?:with|encrypted|login) password) '([^'\n]+)'`, anything),
		of("machine ", `\bmachine \S+ login \S+ password (\S+)`, anything),
		of("password>|secret>|token>|key>", `(?i)<`+secretName+`>([^<\s]+)</`, unusual),
		of("value=|value:|value\":", `(?i)\b(?:name|key)"?[=:] ?"?`+secretName+`"?,?\s+[+-]?\s*"?value"?[=:] ?"?([^\s"]+)`, unusual),
		of(named, `(?i)(?:password|passwd|secret|token|api[_.-]?key|access[_.-]?key)(?:["'], ?|["')\]]* (?:\?\?|\|\||or) )`+quotedWord, unusual),
		of("login(|authenticate(|basicauth(", `(?i)(?:login|authenticate|basicauth)\([^,()\n]+, ?`+quotedWord, unusual),
	}
})

var loadCues = sync.OnceValue(func() *literals {
	var cues []string
	for _, phrase := range loadPhrases() {
		cues = append(cues, phrase.cues...)
	}
	slices.Sort(cues)
	return newLiterals(slices.Compact(cues))
})

// phraseReach is how far from its cue a phrase may start or end.
const phraseReach = 300

func phrasedSecrets(text, lower string) []span {
	cues := loadCues().find(lower)
	if len(cues) == 0 {
		return nil
	}
	var found []span
	for _, phrase := range loadPhrases() {
		for _, window := range phrase.windows(lower, cues) {
			found = append(found, phrase.secrets(text, window)...)
		}
	}
	return found
}

// windows are the lines with a cue. A name may be on the line before its value, as in a Kubernetes manifest.
func (p phrase) windows(lower string, cues []span) []span {
	var windows []span
	for _, at := range cues {
		if !slices.Contains(p.cues, at.of(lower)) {
			continue
		}
		line := lineAround(lower, at, phraseReach)
		if strings.HasPrefix(at.of(lower), "value") && line.start > 0 {
			line.start = lineAround(lower, span{line.start - 1, line.start - 1}, phraseReach).start
		}
		windows = append(windows, span{line.start, tokenBytes.skip(lower[:min(len(lower), line.end+maxValueLength)], line.end)})
	}
	return merge(windows)
}

func (p phrase) secrets(text string, window span) []span {
	if !p.value.mayBeIn(window.of(text)) {
		return nil
	}
	var found []span
	for _, match := range p.pattern.FindAllStringSubmatchIndex(window.of(text), -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		secret := span{match[len(match)-2], match[len(match)-1]}.shift(window.start)
		if p.value.accepts(secret.of(text)) && !isHarmless(labelBefore(text, secret.start)) {
			found = append(found, secret)
		}
	}
	return found
}

// valueKind is what a phrase's value has to look like. The vaguer the phrase, the more it asks of the value.
type valueKind int

const (
	anything valueKind = iota
	unusual
	madeUp
)

func (k valueKind) accepts(value string) bool {
	switch {
	case isStandIn(value) || describesSecret(value) || isLocation(value):
		return false
	case k == unusual:
		return isPasswordLike(value) || isTokenLike(value) || isHyphenated(value)
	default:
		return k == anything || len(value) >= 16 && isTokenLike(value)
	}
}

var passwordBytes = classOf(alnumChars + symbolChars + "_-/.")

// mayBeIn spares the pattern the many lines that only talk about secrets.
func (k valueKind) mayBeIn(line string) bool {
	for run := range runs(line, passwordBytes, 4) {
		if word := run.of(line); k == anything || isTokenLike(word) ||
			k == unusual && (digits.any(word) || symbols.any(word) || isHyphenated(word)) {
			return true
		}
	}
	return false
}
