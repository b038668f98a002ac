package redact

import (
	"slices"
	"strings"
)

const callReach = 500

// These are the ends of functions' names, in lower case and without underscores.
var (
	// loginCalls take a user and then a password.
	loginCalls = []string{"login", "loginas", "loggedinas", "basic", "logon", "signin", "authenticate", "auth", "authentication", "credential", "credentials",
		"creds", "getconnection", "simplebind", "simplebinds", "authenticator", "authenticationtoken", "andpassword", "pwset", "userpassword"}
	// secretCalls take a secret among other things.
	secretCalls = []string{"connect", "connection", "bind", "mysqli", "pdo", "sequelize", "ftp", "smtp", "redis", "zipfile", "driver", "datasource", "createuser",
		"createsuperuser", "adduser", "addidentity", "register", "signup", "hash",
		"hashsync", "compare", "comparesync", "hashpw", "checkpw", "jwt.decode", "encode", "sign",
		"verify", "encrypt", "decrypt", "wifi.begin", "addap", "store.load"}
	// keyedCalls take little else.
	keyedCalls = []string{"client", "hmac", "hmac.new", "aes.new", "cipher", "cipheriv", "fernet", "cookieparser", "wallet", "algoliasearch",
		"keyspec", "certificate2", "unlock"}
	typingCalls = []string{"fill", "type", "sendkeys", "setvalue", "send", "sendline", "typetext", "entertext", "settext", "inputtext",
		"presssequentially", "val", "write", "changetext", "replacetext", "equals", "tobe", "toequal"}
	// storingCalls take a name and then a value.
	storingCalls = []string{"set", "put", "add", "setproperty", "setenv", "getenv", "get", "fetch", "env", "define", "setdefault", "header", "headervalue",
		"variable", "setitem", "config", "getproperty", "ordefault", "append", "putstring", "param", "option", "secret"}
)

// calledSecrets finds the strings that a function's name, or its other arguments, give away.
func calledSecrets(text, lower string, labels []label) []span {
	var found []span
	var arguments []word
	for open := range len(text) {
		if !openers[text[open]] || text[open] == '{' && !letters.at(text, open-1) {
			continue
		}
		end := assigning.skipBack(text, open)
		if text[open] == '[' && end == open || open-end > 4 {
			continue
		}
		name := span{calleeBytes.skipBack(text, end), end}
		if name.length() < 3 || name.length() > 2*maxNameLength {
			continue
		}
		if name.of(lower) == "values" {
			found = append(found, insertedSecrets(text, labels, name.start, open)...)
		} else if arguments, _ = appendArguments(arguments[:0], text, open); slices.ContainsFunc(arguments, func(w word) bool { return w.quoted && w.length() >= 6 }) {
			found = append(found, call{name, arguments}.secrets(text, lower, labels)...)
		}
	}
	return found
}

var (
	// assigning lies between the name and the pair in auth=("user", "password").
	assigning   = classOf(" =:>'\"")
	openers     = classOf("([{")
	calleeBytes = classOf(alnumChars + "_.")
)

type call struct {
	name      span
	arguments []word
}

func (c call) secrets(text, lower string, labels []label) []span {
	name := strings.ReplaceAll(c.name.of(lower), "_", "")
	method := c.name.of(text)[strings.LastIndexByte(c.name.of(text), '.')+1:]
	last := c.arguments[len(c.arguments)-1]
	var found []span
	take := func(w word, secrecy secrecy, least look) {
		// Selectors have brackets, and a UUID is a tenant or a client.
		value := w.of(text)
		isUUID := len(value) == 36 && isHex(value) && secrecy == passwordName
		if w.quoted && !isUUID && (!strings.Contains(value, "[") && !isPair(value) || isNoise(value)) && secrecy.admits(value, least) {
			found = append(found, w.span)
		}
	}
	switch secrecy := secrecyOf(method); {
	case hasAnyPrefix(lowerASCII(method), "get", "read", "find", "delete") && hasAnySuffix(name, "credential", "credentials"):
	case hasAnySuffix(name, loginCalls...) && !strings.HasPrefix(method, "useAuth"):
		if at := c.passwordPosition(text, name); at > 0 {
			take(c.arguments[at], passwordName, odd)
		}
		for _, w := range c.arguments {
			take(w, passwordName, striking)
		}
		if len(c.arguments) > 1 || !strings.Contains(name, "cred") {
			take(last, passwordName, decorated)
		}
	case secrecy >= tokenName && !hasAnyPrefix(lowerASCII(method), "get", "read", "load", "fetch", "find", "delete", "test", "prompt", "ask"):
		if hasAnyPrefix(lowerASCII(method), "set", "with", "passw") {
			take(last, secrecy, odd)
		} else {
			take(last, secrecy, decorated)
		}
	case hasAnySuffix(name, secretCalls...) || hasAnySuffix(name, keyedCalls...):
		keyed := hasAnySuffix(name, keyedCalls...)
		for i, w := range c.arguments {
			// What a machine made up may as well be the data.
			value := w.of(text)
			if i > 0 && strings.HasSuffix(name, "hmac.new") {
				break
			}
			if keyed || isOrnate(value) || i > 0 && !isHex(value) && (uppers.any(value) || isTokenLike(value) || !hasAnySuffix(name, "connect", "verify", "encode", "compare")) || isLeet(value) && !isTokenLike(value) {
				take(w, passwordName, decorated)
			}
		}
		if at := c.knownPosition(text, name); at >= 0 && at < len(c.arguments) {
			take(c.arguments[at], passwordName, odd)
		}
	case hasAnySuffix(name, typingCalls...):
		if len(c.arguments) > 1 && strings.HasPrefix(last.of(text), "{") {
			c.arguments = c.arguments[:len(c.arguments)-1] // Options.
		}
		if c.typesPassword(text, lower, labels) {
			take(c.arguments[len(c.arguments)-1], passwordName, odd)
		}
	case hasAnySuffix(name, storingCalls...) && len(c.arguments) > 1 && c.arguments[0].quoted:
		if key := c.arguments[0].of(text); nameBytes.all(strings.ReplaceAll(key, ":", ".")) && secrecyOf(key) >= tokenName {
			value := c.arguments[1]
			value.start = min(value.end, skipScheme(text, value.start))
			take(value, secrecyOf(key), odd)
		}
	case len(c.arguments) > 2 && c.arguments[0].quoted && c.arguments[1].quoted && strings.ContainsAny(c.arguments[0].of(text), ".:"):
		// An address, a user and something unmistakable.
		take(c.arguments[2], passwordName, striking)
		if strings.Contains(c.arguments[0].of(text), "://") && wordBytes.all(c.arguments[1].of(text)) && lowers.any(c.arguments[1].of(text)) {
			take(c.arguments[2], passwordName, decorated)
		}
	}
	return found
}

// knownPosition is where a well-known function takes its secret, or -1.
func (c call) knownPosition(text, name string) int {
	switch {
	case hasAnySuffix(name, "bcrypt.hash", "hashsync", "bcrypt.compare", "comparesync", "hashpw", "checkpw", "passwordhash", "argon2.hash"):
		return 0
	case hasAnySuffix(name, "jwt.sign", "jwt.verify", "jwt.encode", "jwt.decode", "createhmac", "wifi.begin", "addap", "store.load"):
		return 1
	case hasAnySuffix(name, "createuser", "createsuperuser") && len(c.arguments) == 3 && strings.Contains(c.arguments[1].of(text), "@"):
		return 2
	case !hasAnySuffix(name, "connect", "mysqli", "pdo", "sequelize", "ftp") || len(c.arguments) < 3:
		return -1
	case digits.all(c.arguments[1].of(text)):
		return 3
	default:
		return 2
	}
}

// passwordPosition is after the user, who may come after an address.
func (c call) passwordPosition(text, name string) int {
	first := c.arguments[0]
	switch {
	case len(c.arguments) < 2:
		return 0
	case len(c.arguments) > 2 && (strings.HasSuffix(name, "connection") || !first.quoted && c.arguments[1].quoted || strings.Contains(first.of(text), "://")):
		return 2
	default:
		return 1
	}
}

// typesPassword is true if the field is named earlier in the statement, or a prompt was awaited on the line before.
func (c call) typesPassword(text, lower string, labels []label) bool {
	before := span{lineAround(text, c.name, sentenceReach).start, c.arguments[len(c.arguments)-1].start}
	if len(c.arguments) == 1 && before.start > 0 && !strings.ContainsAny(text[before.start:c.name.start], "(") {
		above := lineAround(text, span{before.start - 1, before.start - 1}, sentenceReach)
		if !containsAny(above.of(lower), "fill(", "type(", "keys(") {
			before.start = above.start
		}
	}
	return strings.Contains(before.of(lower), "assword") ||
		slices.ContainsFunc(labelsWithin(labels, before), func(l label) bool { return l.isPassword(lower) || passwordWords.any(splitWords(l.of(text))) })
}

var stringPrefixes = classOf("bfruLN@")

// appendArguments splits the list that opens at a bracket. An argument counts as quoted if it starts with a string.
func appendArguments(arguments []word, text string, open int) (_ []word, end int) {
	text = text[:min(len(text), open+callReach)]
	for at := open + 1; at < len(text) && len(arguments) < 16; at++ {
		at = spaces.skip(text, at)
		start := at
		if hasAnyPrefix(text[at:], "[]byte(", "Some(", "SecretStr(", "String::from(", "new String(", "Buffer.from(") {
			start += strings.IndexByte(text[at:], '(') + 1
		} else if stringPrefixes.at(text, at) {
			start++
		}
		argument, quoted := quotedAt(text, start)
		stop := argumentEnd(text, at)
		if !quoted {
			argument = word{span: span{at, stop}}
		}
		if argument.length() > 0 || quoted {
			arguments = append(arguments, argument)
		}
		if at = stop; at == len(text) || text[at] != ',' {
			return arguments, at
		}
	}
	return arguments, len(text)
}

// argumentEnd returns the comma or bracket after an argument. It gives up on deep nesting, which keeps it linear.
func argumentEnd(text string, at int) int {
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"', '\'', '`':
			if quoted, ok := quotedAt(text, at); ok {
				at = quoted.end
			}
		case '(', '[', '{':
			if depth++; depth > 3 {
				return at
			}
		case ')', ']', '}':
			if depth--; depth < 0 {
				return at
			}
		case ',':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}

var rowGap = classOf(blankChars + "\r\n,")

// insertedSecrets reads the rows of INSERT INTO users (name, password) VALUES (…).
func insertedSecrets(text string, labels []label, keyword, open int) []span {
	from := max(0, keyword-callReach)
	list := from + strings.LastIndexByte(text[from:keyword], '(')
	if list < from || !strings.HasSuffix(text[:spaces.skipBack(text, keyword)], ")") {
		return nil
	}
	var found []span
	for _, l := range labelsWithin(labels, span{list, keyword}) {
		column := strings.Count(text[list:l.start], ",")
		for at := open; l.secrecy >= tokenName && at < len(text) && text[at] == '('; {
			row, end := appendArguments(nil, text, at)
			if column < len(row) && row[column].quoted && l.secrecy.admits(row[column].of(text), odd) {
				found = append(found, row[column].span)
			}
			at = rowGap.skip(text, end+1)
		}
	}
	return found
}
