package redact

import (
	"slices"
	"strings"
)

const nearbyReach = 240

var (
	nearbyBytes   = classOf(alnumChars + "!#$%&*+?@^~_-.")
	nearbyMargins = classOf("*+-.?")
	// loginCues say, in several languages, that someone is getting in somewhere.
	loginCues = strings.Split("log in,login,logged in,logging in,log into,logon,log on,sign in,signin,signed in,sign-in,creds,credential,"+
		"anmeld,einlogg,zugangsdaten,connecte,identifiant,iniciar sesi,credencia,credenzial,inlog,логин,Логин,войти,登录,登入,账号,ログイン,로그인", ",")
	accountCues = []string{"user", "admin", "root", "account", "auth ", "auth(", "auth=", "authent", "ssh", "wifi", "wi-fi", "unlock", "connect", "try ", "secret", "pass ", "pass:", "get in", ".com"}
)

// nearbySecrets finds values that look like nothing but a password, in the lines around a word about getting in.
func nearbySecrets(text, lower string, labels []label) []span {
	var found []span
	for run := range runs(text, nearbyBytes, minEmbeddedLength) {
		if !digits.any(run.of(text)) && !changesCaseOften(run.of(text)) {
			continue
		}
		if isQuotedToken(text, run, labels) {
			found = append(found, run)
		}
		if run.length() > 40 {
			continue
		}
		run = run.trimmed(text, nearbyMargins)
		value := run.of(text)
		ornate := isOrnate(value)
		strong := ornate || isScrambled(value)
		if !strong && (!isDecorated(value) || !standsApart(text, run)) || isPartOfMore(text, run) || isAddress(value) {
			continue
		}
		line := lineAround(text, run, 100)
		around := line
		if strong || uppers[value[0]] && strings.ContainsAny(value, "-_") {
			around = linesAround(text, run)
		}
		mixed := uppers.any(value) && lowers.any(value)
		isLabel := func(l label) bool {
			return l.isPassword(lower) && (ornate || l.secrecy == passwordName && (l.end <= run.start || l.start >= run.end))
		}
		cued := ornate && isUnmistakable(text, run) || slices.ContainsFunc(labelsWithin(labels, around), isLabel) ||
			(ornate || mixed) && containsAny(line.of(lower), loginCues...) ||
			mixed && ornate && containsAny(around.of(lower), accountCues...) ||
			mixed && !strong && len(value) >= 12 && strings.ContainsAny(value, "-_") && containsAny(line.of(lower), accountCues...)
		if cued && !isHarmlessValue(value) && (ornate && ornaments.any(value) || !isPublic(text, run, run) && !isNamedOtherwise(text, run)) {
			found = append(found, run)
		}
	}
	return found
}

// isQuotedToken is true for a string that a machine made up, soon after the name of a token: KEY = Field(default="…").
func isQuotedToken(text string, value span, labels []label) bool {
	if value.length() < 16 || !quotes.at(text, value.start-1) || !quotes.at(text, value.end) {
		return false
	}
	before := labelsWithin(labels, span{lineAround(text, value, 60).start, value.start})
	if len(before) == 0 {
		return false
	}
	l := before[len(before)-1]
	return l.secrecy >= tokenName && !strings.ContainsAny(text[l.end:value.start], ",;") && tokenName.admits(value.of(text), unusual) &&
		!isPublic(text, value, value)
}

// isUnmistakable is true for a word of its own that has every kind of character, and so needs no label.
func isUnmistakable(text string, run span) bool {
	value := run.of(text)
	return len(value) >= 10 && uppers[value[0]] && lowers.any(value) && strings.ContainsAny(value, "!#$&") && !machineWords.any(splitWords(value)) &&
		(run.start == 0 || wordEnds[text[run.start-1]]) && (run.end == len(text) || wordEnds[text[run.end]] || endsClause(text, run.end))
}

// isAddress is true for user@host1.
func isAddress(value string) bool {
	user, host, _ := strings.Cut(value, "@")
	return len(user) > 1 && letters.at(host, 0) && pathBytes.all(user) && (pathBytes.all(host) || wordBytes.all(host) && strings.Contains(host, "-"))
}

// linesAround is a value's line, the two before it and the one after.
func linesAround(text string, value span) span {
	limit := max(0, value.start-nearbyReach)
	around := lineAround(text, value, nearbyReach)
	for range 2 {
		if around.start > limit {
			around.start = limit + strings.LastIndexByte(text[limit:around.start-1], '\n') + 1
		}
	}
	if next, ok := lineAfter(text, value.end); ok {
		around.end = next.end
	}
	return around
}

var placeWords = vocabularyOf("in on at of for from under into by via see the a an named called new class type dans de von aus im bei")

// standsApart is false for a name in code, and for that of a place in a sentence.
func standsApart(text string, value span) bool {
	if quotes.at(text, value.start-1) && text[value.start-1] != '`' {
		return true
	}
	label := labelBefore(text, value.start)
	return uppers[text[value.start]] && !uppers[text[value.start+1]] && (len(label) == 0 || !placeWords[label[len(label)-1]]) && !hasAnySuffix(text[:value.start], "<", ">", "> ", "= ", "(", "(*") &&
		!hasAnyPrefix(text[value.end:], " =", " :=", " {", " [", ":", ";")
}

// isPartOfMore is true inside a path, an address, an escape, an encoded block or an expression.
func isPartOfMore(text string, value span) bool {
	before := text[:value.start]
	return hasAnyPrefix(text[value.end:], "/", "(", "[", "=", "<T", "::", "{") || hasAnySuffix(before, "\\", ".", "::", "\x1b[", "[", "{", "+") ||
		strings.HasSuffix(before, "/") && !isUserBefore(before[:len(before)-1]) || strings.ContainsAny(value.of(text)[:1], "$%&@") ||
		strings.Contains(before[passwordBytes.skipBack(before[max(0, len(before)-nearbyReach):], min(len(before), nearbyReach))+max(0, len(before)-nearbyReach):], "//")
}

// isUserBefore is true for the admin of admin/password.
func isUserBefore(before string) bool {
	start := letters.skipBack(before, len(before))
	return start == 0 || blanks.at(before, start-1) || quotes.at(before, start-1)
}

var otherThings = vocabularyOf(`user username login name host hostname server database db ssid account client email branch table bucket
	type class struct func interface version model request session trace pod container`)

func isNamedOtherwise(text string, value span) bool {
	label := labelBefore(text, value.start)
	return len(label) > 0 && otherThings[label[len(label)-1]]
}
