package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// IsEnvFile reports whether a file's name is that of an environment file: .env, .env.local, prod.env or .envrc.
func IsEnvFile(name string) bool {
	name = lowerASCII(name)
	return hasAnyPrefix(name, ".env.", ".env-", ".env_") || strings.HasSuffix(name, ".env") || name == ".envrc" || name == ".dev.vars"
}

// EnvSecrets returns the values of an environment file's secret-looking keys, and the passwords in its URLs.
// Lines that are commented out count too, and a line that makes no sense costs only that line.
func EnvSecrets(content string) []string {
	var secrets []string
	rest := strings.ReplaceAll(decodeFile(content), "\r\n", "\n")
	for rest != "" {
		line, after, _ := strings.Cut(rest, "\n")
		if name, start, ok := envName(line); ok {
			for _, value := range envValues(rest[start:]) {
				if isEnvSecret(name, value) {
					secrets = append(secrets, value)
				}
			}
		}
		for _, password := range urlPasswords(line) {
			if value := password.of(line); !isCommonWord(value) {
				secrets = append(secrets, value, unescape(value).text)
			}
		}
		rest = after
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// decodeFile drops a byte order mark, and reads the UTF-16 that PowerShell writes.
func decodeFile(content string) string {
	if decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), content); err == nil {
		return decoded
	}
	return content
}

var commentBytes = classOf(blankChars + "#")

// envName reads a line's key, and returns where its value starts.
func envName(line string) (name string, valueStart int, ok bool) {
	start := commentBytes.skip(line, 0)
	if strings.HasPrefix(line[start:], "export") && blanks.at(line, start+len("export")) {
		start = blanks.skip(line, start+len("export"))
	}
	end := nameBytes.skip(line, start)
	separator := blanks.skip(line, end)
	return line[start:end], blanks.skip(line, separator+1), end > start && hasAnyPrefix(line[separator:], "=", ":")
}

// envValues returns each way in which loaders read the value that text starts with, since they disagree.
func envValues(text string) []string {
	line, _, _ := strings.Cut(text, "\n")
	if !quotes.at(text, 0) {
		value, _, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
		beforeHash, _, _ := strings.Cut(value, "#")
		if len(beforeHash) < minEmbeddedLength {
			return []string{strings.TrimSpace(value)}
		}
		return []string{strings.TrimSpace(value), strings.TrimSpace(beforeHash)}
	}
	if whole := strings.TrimSpace(line); len(whole) > 2 && whole[len(whole)-1] == text[0] && !strings.Contains(whole, " #") {
		return []string{whole[1 : len(whole)-1], unescape(whole[1 : len(whole)-1]).text}
	}
	for i := 1; i < min(len(text), maxKeyLength); i++ {
		if text[i] == '\\' && text[0] == '"' {
			i++
		} else if text[i] == text[0] {
			if i > len(line) && !endsLine(text, i) {
				break
			}
			return []string{text[1:i], unescape(text[1:i]).text}
		}
	}
	return []string{strings.TrimSpace(line[1:])}
}

var (
	envSecretWords = vocabularyOf("dsn webhook mnemonic")
	// commonWords are the defaults of development set-ups. Hiding them would blank out ordinary prose.
	commonWords = vocabularyOf(`postgres postgresql mysql mariadb redis mongo mongodb root admin guest user local localhost
		development production staging testing docker minio minioadmin rabbitmq elastic`)
)

func isCommonWord(value string) bool { return commonWords[lowerASCII(value)] }

func isEnvSecret(name, value string) bool {
	if !utf8.ValidString(value) || len(value) < minSecretLength || isEnvStandIn(value) || isCommonWord(value) {
		return false
	}
	words := splitWords(name)
	switch {
	case len(words) == 0, name == "PWD":
		return false
	case strings.Contains(value, "://"):
		return containsAny(lowerASCII(name), "webhook", "dsn", "secret") && holdsToken(value)
	case secrecyOf(name) == passwordName, words[len(words)-1] == "pin":
		return true
	case isLocation(value), descriptors[words[len(words)-1]]:
		return false
	case digits.all(value) && len(value) < minEmbeddedLength:
		return false
	case envSecretWords.any(words):
		return true
	default:
		secrecy := secrecyOf(name)
		return secrecy != notSecret && (secrecy != aboutSecret || !lowers.all(value))
	}
}

// isEnvStandIn is narrower than isStandIn: what a real file holds is secret even if it reads like an example.
func isEnvStandIn(value string) bool {
	lower := lowerASCII(value)
	isVariable := isReference(value) && (hasAnyPrefix(value, "${", "$(", "<", "op://") || !lowers.any(value))
	return standIns[lower] || isVariable || hasAnyPrefix(lower, "your-", "your_", "your ", "xxx", "changeme", "...")
}

func holdsToken(address string) bool {
	for part := range runs(address, wordBytes, 16) {
		if isTokenLike(part.of(address)) {
			return true
		}
	}
	return false
}
