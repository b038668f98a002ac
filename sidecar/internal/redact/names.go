package redact

import "slices"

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
	passwordWords = vocabularyOf("pass pwd pw psw")
	tokenWords    = vocabularyOf("auth authorization credential credentials creds tokens secrets passwords bearer jwt pat cookie sessionid sessid salt pepper")
	// keyKinds make a key one that opens something.
	keyKinds = vocabularyOf(`api access secret private priv signing sign encryption encrypt crypto master license licence auth app
		application client consumer account service role subscription admin deploy session shared hmac aes jwt ssh write server webhook`)
	// harmlessKinds make a key or token one that opens nothing.
	harmlessKinds = vocabularyOf(`public pub publishable primary foreign sort partition cache idempotency object row page next
		continuation cancellation cancel storage translation max eos bos pad lookup dedupe routing`)
	// descriptors, as the last word, say that the value is something else to do with a secret.
	descriptors = vocabularyOf(`file path dir name id ids url uri host port domain endpoint region user username email provider type
		algorithm alg length size ttl expiry expires expiration in timeout lifetime header prefix enabled mode method issuer audience
		version hash digest fingerprint address ref arn`)
	// qualifiers may follow the word that matters.
	qualifiers = vocabularyOf("value base prod production dev development staging test live old new hex b v raw plain data confirmation")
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
	case passwordWords[last] || hasAnySuffix(last, "password", "passwd", "passphrase", "passcode", "secret"):
		return passwordName
	case isHarmless(words):
		return notSecret
	case tokenWords[last] || hasAnySuffix(last, "token", "apikey", "secretkey", "accesskey", "privatekey", "sessid"):
		return tokenName
	case last == "key" && (keyKinds.any(kinds) || len(kinds) > 0 && capitals):
		return tokenName
	case slices.Contains([]string{"key", "keys", "sig", "signature", "session", "sid"}, last):
		return maybeSecret
	default:
		return notSecret
	}
}

// isHarmless is true for the words of a name such as cacheKey or next_page_token.
func isHarmless(words []string) bool {
	last := len(words) - 1
	return last > 0 && (words[last] == "key" || words[last] == "token") && harmlessKinds[words[last-1]]
}
