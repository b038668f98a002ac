package redact

import "strings"

const (
	minBareLength   = 24
	minBase64Length = 32
)

var (
	// publicPrefixes start ids and digests, which are random and open nothing.
	publicPrefixes = vocabularyOf(`sha toolu call fc msg req resp chatcmpl run thread asst file user org cus pi ch sub price prod
		evt acct pm in pk pr dpl prj seti txn ba card si il po tr plan ws team proj wf job batch ftjob vs step conv msgbatch srvtoolu order
 ord inv usr doc trace span rs`)
	// publicKeyStarts are the headers of public keys in DER and in SSH's format.
	publicKeyStarts = []string{"MIGfMA0G", "MIIBIjAN", "MIICIjAN", "MFkwEwYH", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj"}
	// publicLabels, when just before a random value, say that it is no secret.
	publicLabels = vocabularyOf(`id ids uuid sha h hash digest checksum integrity etag nonce cursor fingerprint base revision
		rsa ed nistp public pub publickey pubkey address cid uid ksuid ulid guid wallet tx txid transaction commit build slug sitekey kid challenge accept boundary md
		d track album playlist list artist folders file design board ipfs channel document video order job`)
)

// bareTokens finds long random values that nothing labels. Hex is left alone: it is nearly always a hash or an id.
func bareTokens(text string) []span {
	var found []span
	public := publicBlocks(text)
	for run := range runs(text, bareBytes, minBareLength) {
		for len(public) > 0 && public[0].end <= run.start {
			public = public[1:]
		}
		if len(public) > 0 && public[0].start <= run.start {
			continue
		}
		if secret, ok := randomPart(run.of(text)); ok && !isPublic(text, run, secret.shift(run.start)) {
			secret = secret.shift(run.start)
			found = append(found, span{secret.start, padding.skip(text, secret.end)})
		}
	}
	return found
}

var bareBytes = classOf(alnumChars + "_-+/")

// randomPart takes a run whole if it is base64, and otherwise looks between its slashes.
func randomPart(run string) (span, bool) {
	start := 0
	if run[0] == '+' || run[0] == '-' {
		start = 1 // a diff's marker
	}
	if whole := run[start:]; len(whole) >= minBase64Length && base64Bytes.all(whole) && isBareToken(whole) && !isPath(whole) {
		return span{start, len(run)}, true
	}
	found := span{len(run), 0}
	for word := range runs(run, wordBytes, minBareLength) {
		if isBareToken(word.of(run)) {
			found = span{max(start, min(found.start, word.start)), word.end}
		}
	}
	return found, found.end > 0
}

// isPath is true for a run with several ordinary words between its slashes.
func isPath(run string) bool {
	words := 0
	for part := range strings.SplitSeq(run, "/") {
		if len(part) >= 3 && lowers.all(part[1:]) && naturalness(part) > 0.7 {
			words++
		}
	}
	return words >= 2
}

// isSelfLabelled is true for a value such as secret_… or sk-live-…, whose random part may be in one case or in hex.
func isSelfLabelled(word string) bool {
	start := alnums.skipBack(word, len(word))
	prefix, rest := lowerASCII(word[:start]), word[start:]
	return len(rest) >= minBareLength && len(prefix) <= 20 && isTokenLike(rest) &&
		(secrecyOf(prefix) >= tokenName || hasAnyPrefix(prefix, "sk-", "sk_") || prefix == "key-")
}

func isBareToken(word string) bool {
	if isSelfLabelled(word) {
		return true
	}
	for part := range runs(word, alnums, minBareLength) {
		if isMixedAndRandom(part.of(word)) {
			return true
		}
	}
	// Names hold UUIDs and short hashes, so a value with punctuation must be random throughout.
	return isMixedAndRandom(word) && naturalness(word) < 0.42 && changesCaseOften(word)
}

func isMixedAndRandom(word string) bool {
	if !uppers.any(word) || !lowers.any(word) || isHex(strings.TrimPrefix(word, "0x")) || !isRandom(word) {
		return false
	}
	_, encodesText := decodeText(word)
	return !encodesText && (digits.any(word) || len(word) >= minBase64Length || switchesCase(word) && naturalness(word) < 0.4) && !isAlphabet(word)
}

func changesCaseOften(word string) bool { return caseChanges(word)*7 >= len(word) }

// isAlphabet is true for the constants that encoders and id generators draw from.
func isAlphabet(word string) bool {
	return strings.Contains(word, "ABCDEFGH") && strings.Contains(word, "abcdefgh") && !strings.Contains(word, "_")
}

func isPublic(text string, run, secret span) bool {
	if value := secret.of(text); isStandIn(value) {
		return true
	} else if end := strings.IndexAny(value, "_-"); end > 0 && publicPrefixes[lowerASCII(strings.TrimRight(value[:end], digitChars))] {
		return true
	}
	if hasAnyPrefix(run.of(text), "sha256-", "sha384-", "sha512-", "sha1-") || hasAnyPrefix(run.of(text), publicKeyStarts...) ||
		strings.Contains(run.of(text), "Boundary") {
		return true
	}
	isLookedUp := hasAnySuffix(text[:max(0, run.start-1)], ".doc(", "ById(")
	return isLookedUp || isPublicLabel(labelBefore(text, run.start)) || isPublicLabel(labelBefore(text, secret.start))
}

func isPublicLabel(label []string) bool {
	if last := len(label) - 1; last > 0 && (label[last] == "is" || label[last] == "was") {
		label = label[:last]
	}
	return len(label) > 0 && publicLabels[label[len(label)-1]] || isHarmless(label)
}

// labelBefore returns the words of the name or the sentence just before a value.
func labelBefore(text string, value int) []string {
	text = text[max(0, value-80):value]
	end := labelGap.skipBack(text, len(text))
	if strings.HasPrefix(text[max(0, end-1):], "W/") {
		return []string{"etag"}
	}
	return splitWords(text[labelBytes.skipBack(text, end):end])
}

var labelBytes = classOf(alnumChars + "_- ")

var labelGap = classOf(blankChars + quoteChars + `=:,\/<`)
