package redact

import (
	"regexp"
	"strings"
	"sync"
)

// phrase is a way to hand over a secret without an assignment: in a sentence, a command or markup.
type phrase struct {
	// cues are in every match, in lower case. Only the lines that hold one are matched.
	cues []string
	// The last group of pattern that takes part is the secret.
	pattern *regexp.Regexp
	accept  func(value string) bool
}

const (
	// argument is a word of a command line, with or without quotes.
	argument   = `(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'\x60\\;|&<>-][^\s"'\x60\\;|]*))`
	quotedWord = `["'\x60]([^\s"'\x60]+)["'\x60]`
	secretName = `[\w.-]*(?:password|passwd|secret|token|api[_.-]?key|access[_.-]?key)`
)

var loadPhrases = sync.OnceValue(func() []phrase {
	anything := func(value string) bool { return !describesSecret(value) && !isLocation(value) }
	unusual := func(value string) bool {
		return anything(value) && (isPasswordLike(value) || isTokenLike(value) || isHyphenated(value))
	}
	madeUp := func(value string) bool { return len(value) >= 16 && isTokenLike(value) && !isLocation(value) }
	of := func(cues, pattern string, accept func(string) bool) phrase {
		return phrase{strings.Split(cues, "|"), regexp.MustCompile(pattern), accept}
	}
	const named = "password|passwd|secret|token|key"
	return []phrase{
		of("password|passphrase", `(?i)\bpass(?:word|phrase)(?: (?:for|of|on)(?: \S+){1,3}?)?(?: (?:is|was|to|now))*:? +[*"'\x60]*([^\s"'\x60\\]*[^\s"'\x60\\.,;:)*?])`, unusual),
		of("password|passphrase", `(?i)\bpass(?:word|phrase)(?: (?:for|of|on)(?: \S+){1,3}?)? (?:is|was):? ["']([^\s"']+)["']`, anything),
		of("token|key|secret|bearer|credential", `(?i)(?:\b|_)(?:token|key|secret|bearer|credentials?)(?: (?:for|of|from)(?: \S+){1,3}?)?(?: (?:is|was|to|now))*[:,]?\s+[(*"'\x60]*([\w+/=.~-]{15,}[\w=])`, madeUp),
		of("--pass|--token|--secret|-key |-password |-secret |-token ", `(?i)\s--(?:pass|`+secretName+`) +`+argument, unusual),
		of("mysql|mariadb", `\b(?:mysql|mariadb)\w*\b.*? -p`+argument, anything),
		of("sshpass|docker login|az login|mongo|sqlcmd", `\b(?:sshpass|docker login|az login|mongo(?:sh|dump|restore)|sqlcmd)\b[^|;&]*? -[pP] +`+argument, anything),
		of("redis-cli", `\bredis-cli\b[^|;&]*? -a +`+argument, anything),
		of(" -u | --user", `\s(?:-u|--user)[ =]["']?[\w.@+-]+:([^\s"'\\]+)`, unusual),
		of("identified |password '", `(?i)\b(?:identified(?: with \w+)? by|(?:with|encrypted|login) password) '([^'\n]+)'`, anything),
		of("machine ", `\bmachine \S+ login \S+ password (\S+)`, anything),
		of("password>|secret>|token>|key>", `(?i)<`+secretName+`>([^<\s]+)</`, unusual),
		of("value=|value:|value\":", `(?i)\b(?:name|key)"?[=:] ?"?`+secretName+`"?,?\s+[+-]?\s*"?value"?[=:] ?"?([^\s"]+)`, unusual),
		of(named, `(?i)["']`+secretName+`["'](?:, ?|\) (?:\?\?|\|\||or) )`+quotedWord, unusual),
		of("login(|authenticate(|basicauth(", `(?i)(?:login|authenticate|basicauth)\([^,()\n]+, ?`+quotedWord, unusual),
	}
})

// phraseReach is how far from its cue a phrase may start, and how long its secret may be.
const phraseReach = 300

func phrasedSecrets(text, lower string) []span {
	var found []span
	for _, phrase := range loadPhrases() {
		for _, window := range phrase.windows(text, lower) {
			for _, match := range phrase.pattern.FindAllStringSubmatchIndex(window.of(text), -1) {
				for match[len(match)-1] < 0 {
					match = match[:len(match)-2]
				}
				secret := span{match[len(match)-2], match[len(match)-1]}.shift(window.start)
				if value := secret.of(text); !isStandIn(value) && phrase.accept(value) {
					found = append(found, secret)
				}
			}
		}
	}
	return found
}

// windows are the lines with a cue. A name may be on the line before its value, as in a Kubernetes manifest.
func (p phrase) windows(text, lower string) []span {
	var windows []span
	for _, cue := range p.cues {
		for at := range occurrences(lower, cue) {
			line := lineAround(text, at, phraseReach)
			if strings.HasPrefix(cue, "value") && line.start > 0 {
				line.start = lineAround(text, span{line.start - 1, line.start - 1}, phraseReach).start
			}
			windows = append(windows, span{line.start, tokenBytes.skip(text[:min(len(text), line.end+maxValueLength)], line.end)})
		}
	}
	return merge(windows)
}

var authorityEnds = classOf(blankChars + quoteChars + "\r\n<>\\")

// urlPasswords finds the credentials of a URL of any scheme. People leave @, # and / in passwords unescaped.
func urlPasswords(text string) []span {
	var found []span
	for scheme := range occurrences(text, "://") {
		end := scheme.end
		for end < min(len(text), scheme.end+phraseReach) && !authorityEnds[text[end]] {
			end++
		}
		if secret, ok := credentialsIn(text[scheme.end:end]); ok {
			found = append(found, secret.shift(scheme.end))
		}
	}
	return found
}

// credentialsIn reads what follows a URL's scheme.
func credentialsIn(rest string) (span, bool) {
	at := strings.IndexByte(rest, '@')
	if at < 0 {
		return span{}, false
	}
	host := rest[at:]
	if end := strings.IndexAny(host, "/?,"); end >= 0 {
		host = host[:end]
	}
	at += strings.LastIndexByte(host, '@')
	user, password, _ := strings.Cut(rest[:at], ":")
	port := digits.skip(password, 0)
	switch {
	case strings.ContainsAny(user, "/?#["), port > 0 && hasAnyPrefix(password[port:], "/", "?", ","):
		return span{}, false
	case len(user) >= 20 && isTokenLike(user):
		return span{0, at}, true
	default:
		return span{len(user) + 1, at}, !isStandIn(password)
	}
}
