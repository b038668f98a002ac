package redact

import "strings"

const maxAuthorityLength = 400

var authorityEnds = classOf(blankChars + quoteChars + "\r\n<>\\")

// urlPasswords finds the credentials of a URL of any scheme. People leave @, # and / in passwords unescaped.
func urlPasswords(text string) []span {
	var found []span
	for scheme := range occurrences(text, "://") {
		end := scheme.end
		for end < min(len(text), scheme.end+maxAuthorityLength) && !authorityEnds[text[end]] {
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
	for {
		between, _, more := strings.Cut(rest[at+1:], "@")
		host, _, hasPath := strings.Cut(between, "/")
		if !more || strings.ContainsAny(between, "?,") || hasPath && strings.ContainsAny(host, ".:") || strings.HasSuffix(between, "/") {
			break
		}
		at += len(between) + 1
	}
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
