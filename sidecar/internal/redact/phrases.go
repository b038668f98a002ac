package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// phrase is a way to hand over a secret that one language or file format has.
type phrase struct {
	// cues are in every match, in lower case. Only the lines that hold one are matched.
	cues []string
	// The last group of pattern that takes part is the secret.
	pattern *regexp.Regexp
	least   look
}

const (
	quotedWord = `["'\x60]([^\s"'\x60]+)["'\x60]`
	bareWord   = `["'\x60*]*([^\s"'\x60\\]*[^\s"'\x60\\.,;:)*?])`
	account    = `["'\x60*]*[\w.@+\\-]+["'\x60*]*`
)

var loadPhrases = sync.OnceValue(func() []phrase {
	of := func(cues, pattern string, least look) phrase {
		return phrase{strings.Split(cues, "\n"), regexp.MustCompile(pattern), least}
	}
	return []phrase{
		of("identified ", `(?i)\bidentified(?: with \S+)? by '([^'\n]+)'`, anything),
		of("identified by ", `(?i)\b(?:user|grant) .*identified by (?:"([^"\n]+)"|([\w#$]+))`, odd),
		of("password '\npassword for \npassword(", `(?i)\b(?:(?:with|encrypted|login) password |set password for \S+ = |password\()'([^'\n]+)'`, anything),
		of("machine \nlogin ", `\blogin \S+ password (\S+)`, odd),
		of(":5432:\n:5433:\n:6432:\n:*:", `(?m)(?:^|[\s"'+])[\w.*-]+:(?:\d{4}|\*):[\w*-]+:[\w*.@-]+:([^\s"'\\]+)`, anything),
		of("@tcp(\n@unix(", `\w:([^\s"'\x60]+)@(?:tcp|unix)\(`, anything),
		of("auth ", `(?m)(?:^|> |redis-cli .*)AUTH (?:\S+ )?`+bareWord+`\s*$`, unusual),
		of(endings("auth login authenticate", ` "`, " '"), `(?:auth|login|authenticate) ["'][^\s"']+["'],? `+quotedWord, unusual),
		of("oracle:", `oracle:\w+:\w+/([^\s"']+)@`, anything),
		of("/v2/\n/v3/", `://[\w.-]+/v[23]/([\da-f]{32})\b`, unusual),
		of("acl setuser", ` >(\S+)`, odd),
		of("secret 0 \npassword 0 \npassword 7 \ncommunity ", `(?:(?:secret|password) [07]|snmp-server community) (\S+)`, odd),
		of("send \"", `(?i)assword[^\n]*\s+send "([^"\\\n]+)`, odd),
		of("with: ", `(?i)passw\w*["']?, with: `+quotedWord, odd),
		of(endings("password passwd _pass secret token key", `"`, "'", " ??", " ||", " or "), `(?i)(?:password|passwd|_pass|secret|token|api[_.-]?key|access[_.-]?key)`+
			`(?:["'], ?|["')\]]* (?:\?\?|\|\||or) )`+quotedWord, decorated),
		of(endings("password passwd _pass secret", ":-", ":=", " ??", " ||"), `(?i)(?:passw\w+|_pass|secret)(?::[-=]([^\s}]+)\}| (?:\?\?|\|\|) `+quotedWord+`)`, odd),
		of("token:-\nkey:-", `(?i)(?:token|api_key|secret_key):-([^\s}]+)\}`, unusual),
		of("btoa(\nbuffer.from(\nb64encode(\nbase64_encode(\nencode64(", `(?:btoa|Buffer\.from|64_?encode|encode64)\(b?["'][\w.@-]+:([^\s"']+)["']`, odd),
		of("log in\nlogin\nlogged in\nlogging in\nsign in\ncreds\ncredentials\naccount\nbasic auth", `(?i)\b(?:log(?:ged|ging)? ?in|sign in|creds|credentials|account|basic auth)\b`+
			`(?:[^\n/"{]{0,50}?(?: as| with| using| are| is|:|,| -| →) | \(| )`+account+`(?: / |[:/])`+bareWord, unusual),
	}
})

// endings lists, as cues, each word with each of the ends.
func endings(words string, ends ...string) string {
	var cues []string
	for word := range strings.FieldsSeq(words) {
		for _, end := range ends {
			cues = append(cues, word+end)
		}
	}
	return strings.Join(cues, "\n")
}

var loadCues = sync.OnceValue(func() *literals {
	var cues []string
	for _, phrase := range loadPhrases() {
		cues = append(cues, phrase.cues...)
	}
	return newLiterals(cues)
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

// windows are the lines with a cue. An expect script has the prompt on the line before.
func (p phrase) windows(lower string, cues []span) []span {
	var windows []span
	for _, at := range cues {
		if !slices.Contains(p.cues, at.of(lower)) {
			continue
		}
		line := lineAround(lower, at, phraseReach)
		if strings.HasPrefix(at.of(lower), "send") && line.start > 0 {
			line.start = lineAround(lower, span{line.start - 1, line.start - 1}, phraseReach).start
		}
		windows = append(windows, span{line.start, tokenBytes.skip(lower[:min(len(lower), line.end+maxValueLength)], line.end)})
	}
	return merge(windows)
}

func (p phrase) secrets(text string, window span) []span {
	var found []span
	for _, match := range p.pattern.FindAllStringSubmatchIndex(window.of(text), -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		secret := span{match[len(match)-2], match[len(match)-1]}.shift(window.start)
		if lookOf(secret.of(text)) >= p.least && !isHarmless(labelBefore(text, secret.start)) {
			found = append(found, secret)
		}
	}
	return found
}

var passwordBytes = classOf(alnumChars + symbolChars + "_-/.")
