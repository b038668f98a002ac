package redact

import (
	"regexp"
	"strings"
	"sync"
)

// look is how much a value, by itself, looks like a password. The vaguer a setting, the more it asks of the value.
type look int

const (
	// harmless is a stand-in, a place, a version, or the name of something.
	harmless look = iota
	// anything could as well be the next word of a sentence.
	anything
	// odd is a long word, a long number, or a few words, none of which is used to talk about passwords.
	odd
	// unusual has digits or symbols among its letters, or is words-like-these.
	unusual
	// decorated is unusual in a way that the names of things seldom are.
	decorated
	// striking is hardly anything but a password.
	striking
)

func lookOf(value string) look {
	switch {
	case isHarmlessValue(value):
		return harmless
	case isNoise(value):
		return decorated
	case strings.Contains(value, " "):
		if isPassphrase(value) {
			return odd
		}
		return harmless
	case isOrnate(value) || isScrambled(value):
		return striking
	case isDecorated(value) || isTokenLike(value):
		return decorated
	case isPasswordLike(value) || isHyphenated(value) || len(value) >= minEmbeddedLength && isJumbled(value):
		return unusual
	case isOddWord(value) || isOddPair(value) || len(value) >= 6 && digits.all(value):
		return odd
	default:
		return anything
	}
}

func isHarmlessValue(value string) bool {
	return isStandIn(value) || isLocation(value) || describesSecret(value) || isTechnical(value) || isResource(value)
}

var resourceWords = vocabularyOf("creds credentials tls cert certs config secrets registry regcred keystore kubeconfig")

// isResource is true for the name that a secret has in a cluster or a vault, such as shop-db-credentials.
func isResource(value string) bool {
	return strings.Contains(value, "-") && pathBytes.all(value) && resourceWords.any(splitWords(value)) && !isTokenLike(value)
}

// admits is true for a value that a name of this secrecy could hold, in a setting that asks for a look.
func (s secrecy) admits(value string, least look) bool {
	switch s {
	case passwordName:
		return len(value) >= minSecretLength && lookOf(value) >= least
	case tokenName:
		return len(value) >= minEmbeddedLength && !isHarmlessValue(value) &&
			(len(value) >= 16 && isTokenLike(value) || isOrnate(value) || isNoise(value) || isScrambled(value) && uppers.any(value) ||
				(least <= unusual || uppers.any(value)) && isDecorated(value) ||
				least <= odd && uppers.any(value) && lowers.any(value) && isPasswordLike(value))
	default:
		endsInHash := isLongHex(value[alnums.skipBack(value, len(value)):])
		return len(value) >= 20 && !isHarmlessValue(value) &&
			(!isHex(value) && !endsInHash && isRandom(value) && isTokenLike(value) || isLongHex(strings.TrimPrefix(value, "key-")))
	}
}

var (
	ornaments = classOf("!#$@")
	operators = classOf("%&*+?^~")
	// The ornate have no brackets and no colon, which code has.
	ornateBytes = classOf(alnumChars + symbolChars + "_-.")
)

// isOrnate is true for what a rule about digits and symbols makes people choose, such as Sunfl0wer!23.
func isOrnate(value string) bool {
	if len(value) < minEmbeddedLength || len(value) > 64 || !digits.any(value) || !lowers.any(value) || !symbols.any(value) ||
		isExpression(value) || isOrnateCode(value) {
		return false
	}
	if ornaments.any(value[1:]) {
		return true
	}
	return (uppers[value[0]] || uppers.any(value) && isRandom(value)) && operators.any(value[1:]) && !strings.Contains(value, ".")
}

// isOrnateCode is true for operators, escapes, patterns and references, which have digits and symbols too.
func isOrnateCode(value string) bool {
	if containsAny(value, "&&", "&#", "++", "**", "?.", "!.", "?!", ".$", "=", "&0x", "^0x", "+0x", "a-z", "0-9", ".md#") ||
		hasAnyPrefix(value, "^", "!", "return") || strings.Contains(value, "/") && strings.HasSuffix(value, "$") {
		return true
	}
	shapes := loadShapes()
	return strings.ContainsAny(value, "%@") && shapes.address.MatchString(value) || shapes.code.MatchString(value)
}

// isJumbled is true for letters with too many capitals among them for a name in code.
func isJumbled(value string) bool {
	capitals := 0
	for run := range runs(value, uppers, 1) {
		capitals += run.length()
	}
	return letters.all(value) && capitals*4 >= len(value) && changesCaseOften(value) && naturalness(value) < 0.7
}

// isNoise is true for a long value drawn from the whole keyboard, blanks and brackets too.
func isNoise(value string) bool {
	return len(value) >= 20 && !tokenLikeBytes.all(value) && strings.Count(value, " ")*8 <= len(value) && symbols.any(value) && digits.any(value) &&
		changesCaseOften(value) && naturalness(value) < 0.4 && !containsAny(value, "a-z", "A-Z")
}

// isScrambled is true for what a password manager makes.
func isScrambled(value string) bool {
	if len(value) < 10 || !ornateBytes.all(value) || strings.Contains(value, ".") || isHex(strings.TrimPrefix(value, "0x")) {
		return false
	}
	if !isRandom(value) {
		return len(value) >= 12 && alnums.all(value) && digits.any(value) && switchesCase(value)
	}
	if uppers.any(value) && lowers.any(value) {
		return changesCaseOften(value) && (digits.any(value) || naturalness(value) < 0.4) || alnums.all(value) && naturalness(value) < 0.3
	}
	return alnums.all(value) && digits.any(value) && len(value) >= 12
}

// products are written with their version, as in Ubuntu2204.
const products = `sqlite python ubuntu debian windows win macos ios iphone pixel android xcode safari chrome firefox java jdk net php node react
	angular vue postgres postgresql mysql office keepass yubikey mp web py`

var (
	productWords   = vocabularyOf(products)
	decoratedBytes = classOf(alnumChars + "_-.")
	leetDigits     = classOf("01345")
	// machineNumbers are sizes and statuses.
	machineNumbers = vocabularyOf("16 32 64 86 128 255 256 384 512 1024 2048 4096 200 400 401 403 404 500")
	// machineWords are in the names of hosts, products and things in code, which have numbers too.
	machineWords = vocabularyOf(`prod production staging dev db api app web srv server host node primary replica cluster pod service svc release
		build v user users table step line row col item field error err test tests case id log draft issue migration benchmark hello alpha beta rc ` + products)
)

// isDecorated is true for words dressed up with a number, such as Maple-Harbour-42, winter2025 or c0balt_heron.
func isDecorated(value string) bool {
	if len(value) < minEmbeddedLength || !lowers.any(value) || !digits.any(value) || !decoratedBytes.all(value) || isHex(value) {
		return false
	}
	if dot := strings.LastIndexByte(value, '.'); dot >= 0 && (lowers.all(value[dot+1:]) || !uppers[value[0]] && !digits.at(value, dot+1)) {
		return false
	}
	return isLeet(value) || isNumbered(value)
}

// isLeet is true where digits stand for letters.
func isLeet(value string) bool {
	for number := range runs(value, digits, 1) {
		inWord := letters.at(value, number.start-1) || number.of(value) == "0"
		if inWord && lowers.at(value, number.end) && number.length() <= 2 && leetDigits.all(number.of(value)) &&
			!machineWords.any(splitWords(value[:number.start])) {
			return true
		}
	}
	return false
}

func isNumbered(value string) bool {
	numbered := false
	for number := range runs(value, digits, 1) {
		inWord := letters.at(value, number.start-1) && letters.at(value, number.end)
		switch {
		case machineNumbers[number.of(value)], number.of(value) == "2":
		case number.length() > 1, number.end == len(value) && value[number.start] > '2' && uppers.any(value), uppers[value[0]] &&
			inWord, (len(value) >= 12 || uppers[value[0]]) && strings.ContainsAny(value, "-_."):
			numbered = true
		}
	}
	return numbered && !machineWords.any(splitWords(value))
}

// isTechnical is true for the terms that have digits or symbols in them, and turn up next to the word password.
func isTechnical(value string) bool {
	if len(value) > 80 || letters.all(value) {
		return false
	}
	shapes := loadShapes()
	return shapes.technical.MatchString(value) || nameBytes.all(value) && shapes.algorithm.MatchString(value) && !isTokenLike(value)
}

type shapes struct{ technical, algorithm, code, address *regexp.Regexp }

var loadShapes = sync.OnceValue(func() shapes {
	const version = `[\^~<>=! ]*v?\d+(?:\.[\dx*+]+)+(?:[-+.]?[a-zA-Z\d][\w.+-]*)?`
	whole := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)$`)
	}
	return shapes{
		technical: whole(
			`(?:[@a-z][\w@/.:-]*(?:[@:=~<>-]|\[\w+\]))?`+version+`(?:[ ,|-]+(?:`+version+`|[<>=^~]+\d+))*`,
			`(?:workspace|npm|catalog|link|github|git\+\w+):\S*|[@a-z][a-z/-]*@(?:v\d+|latest|next)`,
			`\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?`,
			`\d[\d.,+-]*(?i:[mnu]?s|[mhdkx%]|[kmg]i?b|px|r?em|(?:bit|byte|char|character|digit|word|sec|second|min|minute|hour|day|round)s?)(?:-[a-z]+)*`,
			`\d{1,3}[-+]\d{0,3}|(?:[A-Z]{2,}-|[a-z-]+/[a-z-]+#|PR#|#)\d[\d-]*|#[\da-fA-F]{6}|(?:RFC|ISO|CVE|TS|CS|ORA|ERR|E|Error)\d+`,
			`[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,8}`,
			`[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+`,
			`[a-z_-]+[-_]v\d`,
			`HTTP/[\d.]+|[A-Z]\w*Controller[@#]\w+|0x[\da-fA-F]{1,8}`,
			`[a-z]{2}-(?:[a-z]+-)?(?:east|west|north|south|central)[a-z]*-?\d[a-z]?(?:_\w+)?`,
		),
		algorithm: regexp.MustCompile(`(?i)(?:^|[-_])(?:(?:sha|aes|rsa|utf|tls|http|ipv|pkcs|fips|iso|ecdsa)[-_v]?\d|md[45]|pbkdf2|argon2|base(?:32|58|64)|` +
			`oauth[12]|[ehpr]s(?:256|384|512)|(?:ed|x|curve)25519|x509|u?int(?:8|16|32|64)|x?chacha20|blake[23]|[12](?:password|fa)|fido2|socks[45]|sslv\d|camellia\d|b2c|wpa[23]|` +
			`i18n|k8s|auth0|ntlmv2|(?:s3|ec2|e2e)[-_])`),
		address: regexp.MustCompile(`%..%|%[23][\dA-F]|@v\d|@\d+\.\d+\.\d`),
		code:    whole(`.*[a-z][$%&*+^]\d|.*!\$?[A-Z]\$?\d+|[A-Z]\w+#[a-z_]{6,}\d?|(?:_[A-Za-z]|\d[*+]|rfc\d).*`),
	}
})

// isHyphenated is true for words-like-these, which cannot be a name in code.
func isHyphenated(value string) bool {
	return len(value) >= 12 && strings.Count(value, "-") >= 2 && wordBytes.all(value)
}

var describingWords = vocabularyOf(`new current old confirm reset forgot change user db api access refresh auth x id client jwt github app
	wrong invalid incorrect bad test mock hashed login`)

// describesSecret is true for the name of a field, a header or a variable, such as new-password, #password or API_KEY.
func describesSecret(value string) bool {
	if namesPassword(value) && !digits.any(value) && !isASCII(value) {
		return true
	}
	name := strings.TrimRight(strings.TrimLeft(value, "#."), ": ")
	if !nameBytes.all(name) || len(name) > 80 {
		return false
	}
	secrecy, words := secrecyOf(name), splitWords(name)
	if !lowers.any(name) && strings.Contains(name, "_") && !isRandom(name) {
		return !digits.any(name) || secrecy != notSecret
	}
	if digits.any(name) || secrecy == notSecret {
		return false
	}
	return len(words) == 1 && secrecyOf(name[1:]) == notSecret || name != value || !lowers.any(name) ||
		describingWords[words[0]] && len(words) <= 3 || secrecyOf(words[0]) == passwordName && len(words) <= 3 && secrecy == aboutSecret
}

var pathBytes = classOf(lowerChars + digitChars + "_-./")

// isLocation is true for a path or a URL, which says where a secret is kept.
func isLocation(value string) bool {
	return hasAnyPrefix(value, "./", "../", "~/", "file:") || strings.Contains(value, "://") ||
		hasAnySuffix(value, ".pem", ".json", ".key", ".txt", ".yml", ".yaml", ".p12", ".pfx", ".jks", ".env", ".gpg") ||
		(value[0] == '/' || strings.Contains(value, "/") && pathBytes.all(value) && !isTokenLike(value)) && (len(value) < 12 || !isRandom(value))
}
