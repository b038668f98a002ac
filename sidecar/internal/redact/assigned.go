package redact

import "strings"

const maxValueLength = 4096

var (
	afterName  = classOf(blankChars + quoteChars + "]*?")
	separators = classOf("=:>")
	// valueEnds stop a value without quotes. A backslash does because the decoded view reads past it.
	valueEnds = classOf(blankChars + quoteChars + "\r\n\\,;")
)

// assignment is a name, a separator and a value, in any language.
type assignment struct {
	name, value string
	quoted      bool
	// literal means that the value cannot be code, as in NAME=value or --name=value.
	literal bool
	// alone means that no code is around it, as in YAML, an INI file or a list of options.
	alone bool
}

// assignedSecrets finds values that their names give away.
func assignedSecrets(text string) []span {
	var found []span
	for i := 0; i < len(text); i++ {
		if text[i] != '=' && text[i] != ':' {
			continue
		}
		separator := span{i, separators.skip(text, i)}
		i = separator.end - 1
		nameEnd := afterName.skipBack(text, separator.start)
		name := span{nameBytes.skipBack(text, nameEnd), nameEnd}
		if name.length() < 2 || name.length() > maxNameLength || separator.of(text) == "::" || isInArn(text, name) {
			continue
		}
		secrecy := secrecyAt(text, name)
		// "PASS: name" is a line of a test report.
		if secrecy == notSecret || text[name.start:separator.end] == "PASS:" {
			continue
		}
		value, quoted := valueAt(text, separator.end, inQuery(text, name))
		tight := separator.of(text) == "=" && name.end == separator.start && value.start == separator.end
		literal := tight && (!lowers.any(name.of(text)) || text[name.start] == '-' || inQuery(text, name) || strings.HasSuffix(text[:name.start], ";"))
		alone := startsLine(text, name.start) && endsLine(text, value.end) && (separator.of(text) == ":" || indentation(text, name.start) == 0) ||
			tight && (strings.HasSuffix(text[:name.start], ",") || endsLine(text, value.end) || blanks.at(text, value.end))
		if (assignment{name.of(text), value.of(text), quoted, literal, alone}).isSecret(secrecy) {
			found = append(found, value)
			i = value.end - 1
		}
	}
	return found
}

func isInArn(text string, name span) bool {
	return strings.HasSuffix(text[:name.start], ":") && strings.Contains(text[max(0, name.start-maxNameLength):name.start], "arn:aws")
}

func inQuery(text string, name span) bool { return hasAnySuffix(text[:name.start], "?", "&") }

// valueAt reads the value that starts at or after from, less its quotes and any type or scheme before it.
func valueAt(text string, from int, inQuery bool) (value span, quoted bool) {
	text = text[:min(len(text), from+maxValueLength)]
	start := skipType(text, blanks.skip(text, from))
	if stringPrefixes.at(text, start) && quotes.at(text, start+1) {
		start++
	}
	if quotes.at(text, start) {
		if end, closed := closingQuote(text, start); closed {
			return span{min(end, skipScheme(text, start+1)), end}, true
		}
		start++
	}
	start = skipScheme(text, start)
	end := start
	for end < len(text) && (!valueEnds[text[end]] || isInnerComma(text, end)) && (!inQuery || text[end] != '&') {
		end++
	}
	return span{start, start + len(strings.TrimRight(text[start:end], ".)]}:"))}, false
}

func closingQuote(text string, opening int) (at int, closed bool) {
	for at = opening + 1; at < len(text) && text[at] != '\n'; at++ {
		switch text[at] {
		case '\\':
			at++
		case text[opening]:
			return at, true
		}
	}
	return 0, false
}

// isInnerComma is true for a comma or semicolon inside a value, and false for one before the next name and value.
func isInnerComma(text string, at int) bool {
	next := nameBytes.skip(text, at+1)
	if text[at] != ',' && text[at] != ';' || next == at+1 {
		return false
	}
	rest, _, _ := strings.Cut(text[next:min(len(text), next+20)], "\n")
	return !strings.ContainsAny(rest, "=:")
}

// skipType passes over the type in `password: string = "…"`, and the bold that ends a label in Markdown.
func skipType(text string, start int) int {
	if strings.HasPrefix(text[start:], "** ") {
		return start + 3
	}
	for _, typed := range []string{"string = ", "str = ", "String = ", "&str = ", "String? = ", "&'static str = ", "SecretStr = "} {
		if strings.HasPrefix(text[start:], typed) {
			return start + len(typed)
		}
	}
	return start
}

func skipScheme(text string, start int) int {
	if hasAnyPrefix(lowerASCII(text[start:min(len(text), start+7)]), "bearer ", "basic ", "token ", "bot ", "apikey ") {
		return start + strings.IndexByte(text[start:], ' ') + 1
	}
	return start
}

func (a assignment) isSecret(secrecy secrecy) bool {
	if a.value == a.name || isStandIn(a.value) || isLocation(a.value) || isTechnical(a.value) || a.isCode() {
		return false
	}
	if secrecy >= tokenName && a.quoted && isNoise(a.value) {
		return true
	}
	switch secrecy {
	case passwordName:
		return a.isPassword()
	case tokenName:
		return isTokenLike(a.value) || isOrnate(a.value) || a.isHandMadeToken()
	default:
		return secrecy.admits(a.value, unusual) ||
			secrecy == maybeSecret && len(a.value) <= 20 && (isOrnate(a.value) && a.literal || isDecorated(a.value) && isLeet(a.value) && !isRandom(a.value) && uppers.any(a.value))
	}
}

func isLongHex(value string) bool { return len(value) >= 32 && hexDigits.all(value) && isVaried(value) }

func (a assignment) isCode() bool {
	if a.quoted || a.literal && !containsAny(a.value, "(", "[", "env.") {
		return false
	}
	return isExpression(a.value) && !isTokenLike(a.value) && !isDecorated(a.value)
}

func (a assignment) isPassword() bool {
	switch {
	case strings.Contains(a.value, " "):
		return isPassphrase(a.value)
	case describesSecret(a.value) || isResource(a.value):
		return false
	case isPasswordLike(a.value) || isTokenLike(a.value) || isDecorated(a.value) || isScrambled(a.value):
		return true
	case digits.all(a.value):
		return len(a.value) >= 6
	case isAction(a.name):
		return false
	case a.quoted || a.literal:
		// "pass" and "secret" also name test outcomes, compiler passes and objects in a vault.
		return a.literal || a.namesPassword() && alnums.any(a.value) && isASCII(a.value) && !isOrdinary(lowerASCII(a.value)) || isHyphenated(a.value) ||
			len(a.value) > minEmbeddedLength && isOddWord(a.value)
	default:
		return isHyphenated(a.value) || a.alone && a.namesPassword() && isOddWord(a.value)
	}
}

func (a assignment) namesPassword() bool {
	return containsAny(lowerASCII(a.name), "passp", "pwd", "_pass", "psk") || namesPassword(a.name)
}

// isHandMadeToken is true for a value such as staging-token-2024 that is assigned as data.
func (a assignment) isHandMadeToken() bool {
	if len(a.value) < minEmbeddedLength || strings.ContainsAny(a.value, " /") || describesSecret(a.value) {
		return false
	}
	return a.literal && !digits.all(a.value) || a.quoted && len(a.value) >= 12 && isPasswordLike(a.value)
}
