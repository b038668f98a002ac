package redact

import (
	"slices"
	"strings"
)

var (
	grammarWords = vocabularyOf(`a an the is are was were be been not no must should can cannot could may will would has have had does do
		to of for in on at by as or and but if it its this that these with without from into than then when only also any all some each
		your you our we they enter please see use set same none too very more less just never always still
		characters password passwords secret key token invalid required wrong de la le du mot`)
	// ruleWords go with a number in a rule or an error, and not in a passphrase.
	ruleWords = vocabularyOf("characters chars digits letters bytes least most min max minimum maximum length long must days attempts error line step see")
	// ordinaryWords are said of passwords, or stand where one could.
	ordinaryWords = vocabularyOf(`absent absolute abstract accept account additional address against algorithm alphanumeric already analytics another anywhere
		appear approach appropriate approval arbitrary assistant asymmetric attempt attribute automatic backend background because
		between boolean boundary browser builder callback category certain certificate challenge change channel character charset
		checker checkout checksum ciphertext cleanup cleartext command compile complete complex compliant component conditional
		confidential configure confirm connect connector consent consistent console constant contain container content context
		continue contract control controller cookie correct creator credentials crucial current customer dashboard database datetime
		decimal decrypt default delimiter dependency developer dictionary different directory discovery display download duplicate
		dynamic earlier elsewhere endpoint equivalent essential example exchange exclude experimental expire expiry explicit exposure
		external factory failure fallback feature filename forgotten formatter forward framework frontend fundamental general
		generate generator generic handler handshake header history homepage hostname however identifier implicit important include
		incomplete incorrect independent individual initial insecure install instance instead integer interface internal interval
		invalid inventory irrelevant keychain language leakage library license listener literal localhost lockout lowercase machine
		manager mandatory matches maximum mechanism message metadata middleware minimal minimum mismatch multiple namespace necessary
		neither network newline numeric object obsolete operator original otherwise override overview overwritten package parameter
		partial pattern payload permanent persistent personal pipeline placeholder plaintext platform pointer policies present
		preview primary private problem product profile program project prompt property protocol provider recovery redirect redundant
		refresh register registry regular release relevant replace repository request require resolve resource response return
		runtime schedule selector separate service settings several shorter similar snapshot somewhere special specific standalone
		standard startup storage straightforward strategy strength strong stronger structure subject success successful summary
		support symmetric telemetry template temporary terminal through timeout timestamp together traffic transport trigger trivial
		understood unicode unknown unnecessary unsafe upgrade uppercase username validate validator varchar variant verbose verifier
		warehouse weakness website whatever whenever whitespace wildcard without workflow workspace wrapper written yourself`)
)

// isOddWord is true for a word that is not likely to go on a sentence about passwords.
func isOddWord(word string) bool {
	return len(word) >= 7 && lowers.all(word) && !isOrdinary(word)
}

func isOddPair(value string) bool {
	first, second, ok := strings.Cut(value, "-")
	return ok && lowers.all(first+second) && (isOddWord(first) || isOddWord(second)) && !isOrdinary(first) && !isOrdinary(second)
}

func isOrdinary(word string) bool {
	singular := strings.TrimSuffix(word, "s")
	return ordinaryWords[word] || ordinaryWords[singular] || grammarWords[word] || secrecyOf(singular) != notSecret ||
		hasAnySuffix(word, "less", "ous", "cies", "ties") ||
		hasAnySuffix(singular, "ed", "ing", "ly", "able", "ible", "tion", "sion", "ment", "ive", "ity", "ical", "hash", "ance", "ence", "ize")
}

// isPassphrase tells a few unrelated words from a message about passwords.
func isPassphrase(value string) bool {
	words := strings.Fields(value)
	joined := strings.Join(words, "")
	if len(words) >= 12 && len(words) <= 24 && lowers.all(joined) {
		// A wallet's word list has no word under three letters.
		return !containsAny(" "+value+" ", " a ", " to ", " of ", " is ", " in ", " the ", " and ")
	}
	if len(words) <= 5 && slices.ContainsFunc(words, isMangled) && !namesPassword(value) {
		return true
	}
	if len(words) >= 3 && len(words) <= 6 && lowers[value[0]] && digits.any(value) && pathBytes.all(joined) && !ruleWords.any(splitWords(value)) &&
		!namesPassword(value) {
		return true
	}
	return len(words) <= 8 && (len(words) >= 3 && lowers.all(joined) || ornateBytes.all(joined) && isPasswordLike(joined)) &&
		!grammarWords.any(splitWords(value)) && !namesPassword(value)
}

// isMangled is true for a word of a passphrase such as Tr33 or d#mp.
func isMangled(word string) bool {
	return len(word) >= 4 && letters[word[0]] && lowers.any(word) && ornateBytes.all(word) && strings.ContainsAny(word[1:], "0134$#@") &&
		!isTechnical(word) &&
		!machineWords.any(splitWords(word))
}
