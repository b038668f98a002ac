package redact

import (
	"slices"
	"strings"
)

// secrecy is what a name says about its value.
type secrecy int

const (
	notSecret secrecy = iota
	// aboutSecret has a telling word before its last, as API_KEY_GITHUB has.
	aboutSecret
	// maybeSecret is a key of some kind. Most keys open nothing.
	maybeSecret
	// tokenName holds what a machine made up.
	tokenName
	// passwordName may hold what a person made up.
	passwordName
)

var (
	passwordWords = vocabularyOf("pass pwd pw psw pswd psk mnemonic")
	tokenWords    = vocabularyOf("auth authorization credential credentials creds tokens secrets passwords bearer jwt pat cookie sessionid sessid salt pepper totp")
	// keyKinds make a key one that opens something.
	keyKinds = vocabularyOf(`api access secret private priv signing sign encryption encrypt crypto master license licence auth app
		application client consumer account service role subscription admin deploy session shared hmac aes jwt ssh write server webhook
		recovery unseal activation product stream`)
	// phraseKinds make a phrase a password.
	phraseKinds = vocabularyOf("seed recovery pass secret mnemonic")
	// passwordEndings also end names that are written as one word.
	passwordEndings = []string{"password", "passwd", "passphrase", "passcode", "secret", "pass", "pwd", "masterauth", "rootpw", "bindpw"}
	// otherPasses, as one word or two, are no passwords.
	otherPasses = vocabularyOf(`by com sur tres over multi low high band sub render get ask last kee first second third single one boarding`)
	// actions start the names of buttons, messages and switches.
	actions = vocabularyOf("show hide forgot change reset enter invalid wrong require has is use allow remember toggle label missing on")
	// harmlessKinds make a key or token one that opens nothing.
	harmlessKinds = vocabularyOf(`public pub publishable primary foreign sort partition cache idempotency row page next
		continuation cancellation cancel storage translation max eos bos pad lookup dedupe routing site host gpg object`)
	// descriptors, as the last word, say that the value is something else to do with a secret.
	descriptors = vocabularyOf(`file path dir name id ids url uri host port domain endpoint region user username email provider type
		algorithm alg length size ttl expiry expires expiration in timeout lifetime header prefix enabled mode method issuer audience
		version hash digest fingerprint address ref arn chars charset alphabet regex pattern policy label prompt`)
	// qualifiers may follow the word that matters.
	qualifiers = vocabularyOf("value base prod production dev development staging test live old new hex b v raw plain plaintext data string str confirmation")
)

// secrecyOf judges a name by its last word: DB_PASSWORD holds a password, and PASSWORD_FILE does not.
func secrecyOf(name string) secrecy {
	words := splitWords(name)
	if secrecy := secrecyOfLast(words, !lowers.any(name)); secrecy != notSecret || len(words) == 0 || descriptors[words[len(words)-1]] {
		return secrecy
	}
	for end := 1; end < len(words); end++ {
		if secrecyOfLast(words[:end], !lowers.any(name)) > maybeSecret {
			return aboutSecret
		}
	}
	return notSecret
}

// secrecyOfLast takes capitals for the sign of an environment variable, where most keys are secret.
func secrecyOfLast(words []string, capitals bool) secrecy {
	for len(words) > 1 && qualifiers[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return notSecret
	}
	last, kinds := words[len(words)-1], words[:len(words)-1]
	switch {
	case isHarmless(words):
		return notSecret
	case passwordWords[last] || hasAnySuffix(last, passwordEndings...) || isForeignName(last), last == "phrase" && phraseKinds.any(kinds):
		return passwordName
	case tokenWords[last] || hasAnySuffix(last, "token", "apikey", "secretkey", "accesskey", "privatekey", "sessid"):
		return tokenName
	case last == "key" && (keyKinds.any(kinds) || len(kinds) > 0 && capitals):
		return tokenName
	case slices.Contains([]string{"key", "keys", "sig", "signature", "session", "sid", "appid"}, last), last == "pin" && capitals:
		return maybeSecret
	default:
		return notSecret
	}
}

// isHarmless is true for the words of a name such as cacheKey or next_page_token.
func isHarmless(words []string) bool {
	last := len(words) - 1
	if last >= 0 && strings.HasSuffix(words[last], "pass") {
		return otherPasses[strings.TrimSuffix(words[last], "pass")] || last > 0 && words[last] == "pass" && otherPasses[words[last-1]]
	}
	return last > 0 && ((words[last] == "key" || words[last] == "token") && harmlessKinds[words[last-1]] ||
		words[last] == "secret" && slices.Contains([]string{"existing", "pull", "tls", "external", "sealed"}, words[last-1]))
}

// isAction is true for a name such as showPassword.
func isAction(name string) bool {
	words := splitWords(name)
	return len(words) > 1 && actions[words[0]]
}
