package redact

import "strings"

// readers take a secret as their input, though nothing in their name or flags says so.
var readers = []string{"sudo -s", "sudo -ks", "login", "kinit", "cryptsetup", "unlock", "su -", "openconnect", "vault ", "gpg ",
	"auth.", "load-key", "creds", "credential"}

// readsSecret is true for a command, or the name of a file, that says what its input is.
func readsSecret(command string) bool {
	if hasAnyPrefix(strings.TrimLeft(command, "|> "), "grep", "sed", "awk", "jq", "xargs") || containsAny(command, ".log", "ignore") {
		return false
	}
	return containsAny(command, readers...) || containsAny(command, "pass", "secret", "token", "api_key", "apikey", "api-key")
}

// pipedSecrets reads `echo … | docker login --password-stdin`.
func pipedSecrets(text, lower string, echo span) []span {
	words, end := shellWords(text, echo.end)
	if len(words) == 0 || !hasAnyPrefix(text[end:], "|", ">") || hasAnyPrefix(text[end:], "||", ">&") {
		return nil
	}
	command, _, _ := strings.Cut(lower[end:lineAround(text, span{end, end}, sentenceReach).end], "&&")
	input := words[len(words)-1]
	if readsSecret(command) {
		return inputSecrets(text, input, command)
	}
	if value := input.of(text); containsAny(command, "base64", "sum") && !strings.Contains(command, " -d") {
		if _, password, ok := strings.Cut(value, ":"); ok && lookOf(password) >= odd && !strings.Contains(value, " ") {
			return passwordOfPair(text, input, ":")
		}
		if isOrnate(value) || isDecorated(value) || isScrambled(value) {
			return admitted(text, input, unusual)
		}
	}
	return nil
}

// hereSecrets reads a here-string, and the first line of a here-document.
func hereSecrets(text, lower string) []span {
	var found []span
	for mark := range occurrences(text, "<<") {
		line := lineAround(text, mark, sentenceReach)
		if !readsSecret(line.of(lower)) || !blanks.at(text, mark.start-1) {
			continue
		}
		if strings.HasPrefix(text[mark.end:], "<") {
			if words, _ := shellWords(text, mark.end+1); len(words) > 0 {
				found = append(found, inputSecrets(text, words[0], line.of(lower))...)
			}
		} else if first, ok := lineAfter(text, mark.end); ok && strings.Contains(line.of(text), "EO") {
			if first = first.trimmed(text, spaces); !strings.Contains(first.of(text), " ") {
				found = append(found, inputSecrets(text, word{span: first}, line.of(lower))...)
			}
		}
	}
	return found
}

// inputSecrets judges each line of what a command is fed, since many ask twice.
func inputSecrets(text string, input word, command string) []span {
	var found []span
	start := input.start
	for line := range strings.SplitSeq(input.of(text), `\n`) {
		w := word{span: span{start, start + len(line)}}
		if start = w.end + len(`\n`); strings.Contains(command, "chpasswd") {
			found = append(found, passwordOfPair(text, w, ":")...)
		} else if !isPair(line) && (!strings.Contains(line, " ") || !strings.Contains(command, ">")) {
			found = append(found, admitted(text, w, odd)...)
		}
	}
	return found
}
