package redact

import "strings"

const (
	settingReach    = 400
	maxSettingLines = 7
)

var (
	valueFields = vocabularyOf(`value default defaultvalue default_value val string stringvalue parametervalue secret_string secret-string
		secretstring secret_data plaintext plaintext_value body currentvalue initialvalue`)
	// entryFields start the next setting.
	entryFields = vocabularyOf("name key variable resource output parameterkey input option label")
	fieldGap    = classOf(blankChars + quoteChars)
	fieldValues = classOf(blankChars + "=:>")
)

// inValueField finds the value of a setting whose name is a field of its own, as in Terraform, Kubernetes or a plist.
func (l label) inValueField(text, lower string) (span, bool) {
	if l.secrecy < tokenName || !l.namesSetting(text) {
		return span{}, false
	}
	window, lines := lower[l.end:min(len(lower), l.end+settingReach)], 0
	previous := 0
	for field := range runs(window, wordBytes, 3) {
		gap := window[previous:field.start]
		if lines += strings.Count(gap, "\n"); lines > maxSettingLines || containsAny(gap, "\n}", "},") || strings.Contains(gap, "\n\n") && !strings.HasPrefix(window, `" {`) {
			break
		}
		previous, field = field.end, field.shift(l.end)
		name, separator := strings.TrimLeft(field.of(lower), "-"), fieldGap.skip(text, field.end)
		isField := fieldValues.at(text, separator) && !hasAnySuffix(gap, "/", `="`) || text[field.start] == '-'
		if !isField && !startsLine(text, field.start) {
			continue
		}
		if entryFields[name] || lines > 0 && l.opensBlock(text) && indentation(text, field.start) <= indentation(text, l.start) {
			break
		}
		if !isField || !valueFields[name] {
			continue
		}
		if text[field.start] == '-' {
			separator = field.end
		}
		w := wordAt(text, fieldValues.skip(text, separator))
		if end := strings.Index(w.of(text), "</"); end >= 0 {
			w.end = w.start + end
		}
		return w.span, (w.quoted || !isExpression(w.of(text))) && l.secrecy.admits(w.of(text), odd)
	}
	return span{}, false
}

// namesSetting is true for a label that ends a string, an element, an argument or a line, or describes the setting.
func (l label) namesSetting(text string) bool {
	return hasAnyPrefix(text[l.end:], `"`, `'`, "</", " -", ", ") || l.opensBlock(text) || endsLine(text, l.end) && !letters.at(text, l.start-2) ||
		l.isSubject(text) && strings.Contains(text[lineAround(text, l.span, 80).start:l.start], "description")
}

func (l label) opensBlock(text string) bool {
	end := fieldGap.skip(text, l.end)
	return strings.HasPrefix(text[end:], ":") && (endsLine(text, end+1) || hasAnyPrefix(text[end+1:], " {", "{"))
}

func indentation(text string, at int) int {
	start := lineAround(text, span{at, at}, phraseReach).start
	return lineOpeners.skip(text[:at], start) - start
}

const manifestReach = 2000

// manifestSecrets reads the data of a Kubernetes Secret, whatever its keys are called.
func manifestSecrets(text string) []span {
	var found []span
	done := 0
	for kind := range occurrences(text, "kind: Secret") {
		if kind.start < done || !endsLine(text, kind.end) {
			continue
		}
		// kubectl prints the fields in alphabetical order.
		start := max(done, kind.start-manifestReach)
		start += strings.LastIndex(text[start:kind.start], "apiVersion") + 1
		document, _, _ := strings.Cut(text[start:min(len(text), kind.end+manifestReach)], "apiVersion")
		depth := -1
		for line := range strings.Lines(document) {
			at, indent := start, lineOpeners.skip(line, 0)
			start += len(line)
			name, value, _ := strings.Cut(line[indent:], ":")
			switch value = strings.Trim(value, blankChars+quoteChars+"\r\n"); {
			case name == "data" || name == "stringData":
				depth = indent
			case indent <= depth:
				depth = -1
			case depth >= 0 && isManifestSecret(name, value):
				found = append(found, span{0, len(value)}.shift(at+strings.LastIndex(line, value)))
			}
		}
		done = max(start, kind.end)
	}
	return found
}

func isManifestSecret(name, value string) bool {
	if plain, ok := decodeText(strings.TrimRight(value, "=")); ok {
		value = strings.TrimSpace(plain)
	}
	words := splitWords(name)
	if len(words) == 0 || descriptors[words[len(words)-1]] {
		return false
	}
	return lookOf(value) >= decorated || secrecyOf(name) >= tokenName && lookOf(value) >= anything
}

var spaces = classOf(blankChars + "\r\n")

// inElement finds the text of <password>…</password>, of <entry key="password">…</entry>, and of the cell after a label's.
func (l label) inElement(text, _ string) (span, bool) {
	if l.secrecy < tokenName {
		return span{}, false
	}
	rest := text[l.end:min(len(text), l.end+settingReach)]
	end, least := strings.IndexAny(rest, ">\n"), odd
	if end < 0 || end > 60 || rest[end] != '>' || strings.HasSuffix(text[:l.start], "</") || !strings.Contains(text[max(0, l.start-80):l.start], "<") {
		return span{}, false
	}
	start := spaces.skip(rest, end+1)
	if strings.HasPrefix(rest[start:], "<![CDATA[") {
		start += len("<![CDATA[")
	} else if tag := strings.IndexByte(rest[start:], '>'); strings.Contains(rest[:end], "</") {
		if least = unusual; strings.HasPrefix(rest[start:], "<") {
			start += tag + 1
		}
	}
	size := strings.Index(rest[start:], "</")
	if size < 0 {
		return span{}, false
	}
	value := span{start, start + len(strings.TrimSuffix(rest[start:start+size], "]]>"))}.trimmed(rest, spaces).shift(l.end)
	return value, !strings.ContainsAny(value.of(text), "<\n") && (least == odd || !wordsOnly.all(value.of(text))) &&
		(end == 0 || !strings.Contains(value.of(text), " ")) && l.secrecy.admits(value.of(text), least)
}
