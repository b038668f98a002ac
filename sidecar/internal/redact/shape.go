package redact

import (
	"slices"
	"strings"
)

// followers holds, for each letter, those that commonly follow it. The 250 pairs cover 95% of the pairs in the
// words of source code, and 37% of the pairs in random text.
var followers = [26]string{
	"bcdgiklmnprstuvy", "aeilorsu", "acehiklorstu", "adeilorsu", "abcdefgilmnopqrstvwxy", "aefiloru", "aehinorsu",
	"aeiort", "abcdefglmnoprstvxz", "", "eis", "adeilostuy", "abeimopsu", "acdefgiklnostuv", "abcdfgiklmnoprstuvw",
	"aehiloprstu", "u", "acdefgiklmnorstuvy", "acehiklopstuy", "acehiloprstuy", "abcefilmnprst", "aeio", "aehinor",
	"ept", "nps", "e",
}

// naturalness is the share of neighbouring characters that could be part of a word or a number:
// about 0.8 for names in code, and 0.25 for random tokens.
func naturalness(text string) float64 {
	natural, pairs := 0, 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if !alnums[a] || !alnums[b] {
			continue
		}
		pairs++
		inWord := letters[a] && (lowers[b] || uppers[a] && uppers[b])
		if digits[a] && digits[b] || inWord && strings.IndexByte(followers[a|0x20-'a'], b|0x20) >= 0 {
			natural++
		}
	}
	if pairs == 0 {
		return 1
	}
	return float64(natural) / float64(pairs)
}

func isRandom(text string) bool { return naturalness(text) < 0.5 && isVaried(text) }

// isVaried tells a value from padding such as xxxxxxxx.
func isVaried(text string) bool {
	var seen byteClass
	distinct := 0
	for i := range len(text) {
		if !seen[text[i]] {
			seen[text[i]] = true
			distinct++
		}
	}
	return distinct >= min(len(text)/2, 8)
}

var hexOrDash = classOf(digitChars + "abcdefABCDEF-")

// isHex is true for hashes and UUIDs.
func isHex(text string) bool { return hexOrDash.all(text) }

// isTokenLike is true for a value that a machine made up, at least in part.
func isTokenLike(value string) bool {
	if len(value) < 12 || !tokenLikeBytes.all(value) {
		return false
	}
	if len(value) == len("0x")+64 {
		value = strings.TrimPrefix(value, "0x")
	}
	if isHex(value) {
		return len(value) >= 16 && isVaried(value) && letters.any(value)
	}
	for part := range runs(value, alnums, 12) {
		if word := part.of(value); isVaried(word) && (isHex(word) && letters.any(word) || naturalness(word) < 0.55) {
			return true
		}
	}
	return digits.any(value) && isRandom(value) || len(value) >= 16 && wordBytes.all(value) && switchesCase(value)
}

// switchesCase is true for letters whose case is left to chance. Names in code have a capital every few letters.
func switchesCase(value string) bool {
	return caseChanges(value)*3 >= len(value) && naturalness(value) < 0.6
}

func caseChanges(word string) int {
	changes := 0
	for i := 1; i < len(word); i++ {
		if lowers[word[i-1]] && uppers[word[i]] || uppers[word[i-1]] && lowers[word[i]] {
			changes++
		}
	}
	return changes
}

var tokenLikeBytes = classOf(alnumChars + symbolChars + "_-/.:|")

// isPasswordLike is true for a value that is neither a word nor a name in code.
func isPasswordLike(value string) bool {
	return len(value) >= 6 && letters.any(value) && (digits.any(value) || symbols.any(value[1:])) && !isExpression(value)
}

// isDistinctive is true for a value that could hardly turn up by chance.
func isDistinctive(value string) bool {
	return len(value) >= minEmbeddedLength && len(value) <= 1024 &&
		(isPasswordLike(value) || isTokenLike(value) || len(value) >= 16 && strings.Count(value, "-") >= 2)
}

// isExpression is true for code that yields a value: a call, an index, a member, or a type.
func isExpression(value string) bool {
	value = strings.TrimRight(strings.TrimLeft(value, "&*!@["), "!?")
	name := value[:nameBytes.skip(value, 0)]
	if rest := value[len(name):]; rest != "" {
		opens := strings.ContainsAny(rest[:1], "([<{]") || hasAnyPrefix(rest, "?.", "!.", "::", ">", "||", "}") || strings.HasSuffix(name, ".") && rest[0] == '#'
		return opens && (len(name) < 4 || !isRandom(name))
	}
	if typeNames[lowerASCII(name)] {
		return true
	}
	owner, member, dotted := strings.Cut(name, ".")
	return dotted && letters.at(owner, 0) && !digits.at(member, 0) && !isRandom(name)
}

var typeNames = vocabularyOf("base64 sha256 sha512 argon2 argon2id pbkdf2 uint32 uint64 bytes32 oauth2 password1 password2")

var (
	// standIns are whole values that stand for a secret, or say that there is none.
	standIns = vocabularyOf(`true false null nil none undefined yes no on off string str text required optional empty
		password passwd pass pwd secret token key apikey value test todo tbd unset hidden masked include omit
		function object same-origin bearer basic auto default enabled disabled`)
	// standInWords mark a value as an example.
	standInWords = vocabularyOf("your example placeholder redacted changeme changeit dummy sample fake replace insert xxx")
)

// isStandIn is true for a reference to a secret, or an example of one.
func isStandIn(value string) bool {
	if len(value) < minSecretLength || !isVaried(value) || isReference(value) || strings.Contains(value, Placeholder[:9]) {
		return true
	}
	lower := lowerASCII(value)
	if standIns[lower] || hasAnySuffix(lower, "...", "…", "example", "examplekey") || containsAny(lower, "xxxxx", "****", "••") {
		return true
	}
	words := splitWords(value)
	if strings.HasPrefix(lower, "your") && letters.all(lower) {
		return true
	}
	isExample := standInWords.any(words) || strings.HasSuffix(lower, "here") && slices.Contains(words, "here") ||
		strings.Contains(strings.Join(words, ""), "changeme") && !digits.any(value)
	return isExample && !isRandom(value) && !isOrnate(value)
}

// isReference is true for a variable or a template.
func isReference(value string) bool {
	if containsAny(value, "${", "$(", "{{", "#{", "%(", "<%") || hasAnyPrefix(value, "op://", "vault:", "env:", "arn:", "%s", "%v") {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; first {
	case '$':
		name := strings.TrimPrefix(value[1:], "env:")
		return nameBytes.all(name) && (!digits.any(name) || !lowers.any(name) || !uppers.any(name))
	case '<':
		return last == '>' || wordBytes.all(value[1:])
	default:
		return first == '{' && last == '}' || first == '%' && last == '%' || first == '@' && last == '@' || first == '[' && last == ']'
	}
}

// splitWords splits a name at punctuation, digits and changes of case, and lowers it.
func splitWords(name string) []string {
	var words []string
	for run := range runs(name, letters, 1) {
		start := run.start
		for i := start + 1; i < run.end; i++ {
			if uppers[name[i]] && (lowers[name[i-1]] || lowers.at(name, i+1)) {
				words = append(words, strings.ToLower(name[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(name[start:run.end]))
	}
	return words
}

func hasAnyPrefix(text string, parts ...string) bool { return anyPart(strings.HasPrefix, text, parts) }
func hasAnySuffix(text string, parts ...string) bool { return anyPart(strings.HasSuffix, text, parts) }
func containsAny(text string, parts ...string) bool  { return anyPart(strings.Contains, text, parts) }

func anyPart(has func(text, part string) bool, text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return has(text, part) })
}
