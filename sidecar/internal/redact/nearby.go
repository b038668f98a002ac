package redact

import (
	"slices"
	"strings"
)

const (
	nearbyReach = 240
	// Longer random values have a rule of their own.
	maxNearbyLength = 40
)

var (
	nearbyBytes   = classOf(alnumChars + "!#$%&*+?@^~_-.")
	nearbyMargins = classOf("*+-.?")
	// loginCues say, in several languages, that someone is getting in somewhere.
	loginCues = strings.Split("log in,login,logged in,logging in,log into,logon,log on,sign in,signin,signed in,sign-in,creds,credential,"+
		"anmeld,einlogg,zugangsdaten,connecter,connectez,connexion,identifiant,iniciar sesi,credencia,credenzial,inlog,логин,Логин,войти,登录,登入,账号,ログイン,로그인", ",")
	accountCues = []string{"user", "admin", "root", "account", "auth ", "auth(", "auth=", "authent", "ssh", "wifi", "wi-fi", "unlock", "connect", "try ", "secret", "pass ", "pass:", "get in", ".com"}
)

// nearbySecrets finds values that no syntax ties to a label, but that look like nothing but a secret.
func nearbySecrets(text, lower string, labels []label) []span {
	var found []span
	for run := range runs(text, nearbyBytes, minEmbeddedLength) {
		if !digits.any(run.of(text)) && !switchesCase(run.of(text)) {
			continue
		}
		if value := run.trimmed(text, nearbyMargins); isQuotedToken(text, run, labels) {
			found = append(found, run)
		} else if value.length() <= maxNearbyLength && isNearbyPassword(text, lower, value, labels) && !isHarmlessValue(value.of(text)) {
			found = append(found, value)
		}
	}
	return found
}

// isNearbyPassword looks the further for a cue, and takes the vaguer a one, the more a value stands out.
func isNearbyPassword(text, lower string, at span, labels []label) bool {
	value := at.of(text)
	ornate, scrambled := isOrnate(value), isScrambled(value)
	if !ornate && !scrambled && (!isDecorated(value) || !standsApart(text, at)) || isPartOfMore(text, at) || isAddress(value) || isProduct(value) {
		return false
	}
	if (!ornate || !ornaments.any(value)) && (isPublic(text, at, at) || isNamedOtherwise(text, at)) {
		return false
	}
	line, around := lineAround(text, at, 100), linesAround(text, at)
	mixed, joined := uppers.any(value) && lowers.any(value), uppers[value[0]] && strings.ContainsAny(value, "-_")
	isCued := func(within span, cues []string) bool { return containsAny(within.of(lower), cues...) }
	isLabelled := func(within span) bool {
		return slices.ContainsFunc(labelsWithin(labels, within), func(l label) bool {
			return l.isPassword(lower) && (ornate || (l.secrecy == passwordName || text[l.start] == '-') && (l.end <= at.start || l.start >= at.end))
		})
	}
	switch before := (span{line.start, at.start}); {
	case ornate:
		return isLabelled(around) || isCued(line, loginCues) || mixed && isCued(around, accountCues) || isUnmistakable(text, at)
	case scrambled:
		return isLabelled(around) || mixed && isCued(line, loginCues)
	case isLeet(value) && !isRandom(value):
		return isLabelled(around) || isCued(around, loginCues) || isCued(line, accountCues) || mixed && joined && len(value) <= 20 && quotes.at(text, at.start-1)
	default:
		if isAttribute(text, at) && isLabelled(line) || strings.HasSuffix(before.of(lower), " as ") {
			return false
		}
		return isLabelled(line) || mixed && isCued(before, loginCues) || joined && (isLabelled(around) || len(value) >= 12 && isCued(before, accountCues))
	}
}

// isAttribute is true for the value of some other name, as in placeholder="…".
func isAttribute(text string, value span) bool {
	label := labelBefore(text, value.start)
	return strings.HasSuffix(strings.TrimRight(text[max(0, value.start-4):value.start], blankChars+quoteChars), "=") &&
		len(label) > 0 && !valueFields[label[len(label)-1]]
}

// isProduct is true for a name and a version, such as Xcode15.
func isProduct(value string) bool {
	name := letters.skip(value, 0)
	return productWords[lowerASCII(value[:name])] && len(value) <= name+3 && digits.all(strings.TrimSuffix(value[name:], "!"))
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
	isCapitalised := uppers[text[value.start]] && !uppers[text[value.start+1]]
	return (isCapitalised || isLeet(value.of(text)) && strings.Contains(value.of(text), "-")) &&
		(len(label) == 0 || !placeWords[label[len(label)-1]]) && !hasAnySuffix(text[:value.start], "<", ">", "> ", "= ", "(", "(*") &&
		!hasAnyPrefix(text[value.end:], " =", " :=", " {", " [", ":", ";")
}

// isPartOfMore is true inside a path, an address, an escape, an encoded block or an expression.
func isPartOfMore(text string, value span) bool {
	before := text[max(0, value.start-nearbyReach):value.start]
	return hasAnyPrefix(text[value.end:], "/", "(", "[", "=", "::", "{") || hasAnySuffix(before, "\\", ".", "::", "[", "{", "+") ||
		strings.HasSuffix(before, "/") && !isUserBefore(before[:len(before)-1]) || hasAnyPrefix(value.of(text), "$", "%", "&", "@") ||
		strings.Contains(before[passwordBytes.skipBack(before, len(before)):], "//")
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
