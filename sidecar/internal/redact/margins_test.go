package redact

import (
	"fmt"
	"strings"
	"testing"
)

// numbered is a text as a tool prints it, with a margin that has the number of each line.
func numbered(margin, text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = fmt.Sprintf(margin, 98+i) + lines[i]
	}
	return strings.Join(lines, "\n")
}

func TestAMarginHidesNoSecret(t *testing.T) {
	r := newRedactor(t, Options{})
	for _, template := range corpus(t, "secrets.txt") {
		before, rest, _ := strings.Cut(fill(template, 1), "«")
		secret, after, _ := strings.Cut(rest, "»")
		left := func(text string) string { return survivor(secret, before+after, redactText(t, r, text)) }
		if left(before+secret+after) != "" {
			continue
		}
		var texts []string
		for _, margin := range []string{"%6d→", "%6d\t", "%d\t", "%d|", "%d:", "conf/db.yml:%d:", "/srv/my-app/Makefile-%d-"} {
			texts = append(texts, numbered(margin, before+secret+after))
		}
		for _, marker := range []string{"\n+", "\n-", "\n "} {
			texts = append(texts, strings.ReplaceAll("@@ -1 +1 @@\n"+before+secret+after, "\n", marker))
		}
		for _, text := range texts {
			if left(text) != "" {
				t.Errorf("%s is left of %q", left(text), text)
			}
		}
	}
}

func TestAMarginOutlivesTheSecretBesideIt(t *testing.T) {
	expect(t, newRedactor(t, Options{}), "     9→# pgpass\n    10→db.internal:5432:shop:ann:«Plum-‹b62:9›»\n    11→",
		"@@ -1 +1 @@\n-requirepass «‹b62:12›»\n+port 6379\n")
}
