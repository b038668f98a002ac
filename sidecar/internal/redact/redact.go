// Package redact takes out secrets and shortens paths. It is the tool of outbound, which alone may use it.
package redact

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"

	"backstory/sidecar/internal/chat"
)

// Placeholder stands where a secret was.
const Placeholder = "[REDACTED]"

// Options say what to hide besides the secrets that can be told by their shape.
type Options struct {
	// Secrets are exact values.
	Secrets []string
	// Patterns are regular expressions. The whole match is hidden.
	Patterns []string
	// Home becomes ~.
	Home string
	// Roots are checkouts, as paths or URIs. Paths inside them become relative.
	Roots []string
}

// Redactor is cheap to make, and safe for concurrent use.
type Redactor struct {
	secrets, halves *literals
	patterns        []*regexp.Regexp
	home            string
	roots           []string
}

// New fails only for a pattern that CheckPattern refuses.
func New(options Options) (*Redactor, error) {
	secrets := spellings(options.Secrets)
	r := &Redactor{secrets: newLiterals(secrets), halves: newLiterals(halves(secrets)), home: options.Home, roots: options.Roots}
	for _, pattern := range options.Patterns {
		if err := CheckPattern(pattern); err != nil {
			return nil, err
		}
		r.patterns = append(r.patterns, regexp.MustCompile("(?m)"+pattern))
	}
	return r, nil
}

// CheckPattern says what is wrong with a user's pattern.
func CheckPattern(pattern string) error {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("the pattern `%s` is not a regular expression in Go's syntax: %w", pattern, err)
	}
	if compiled.MatchString("") {
		return fmt.Errorf("the pattern `%s` matches empty text; make it need at least one character", pattern)
	}
	return nil
}

// Content is what is redacted together, so that a value given away by its label in one string is hidden in all.
type Content struct {
	Chats chat.Family
	Texts []string
}

// Redact returns a deep copy with every string redacted, and counts the secrets that were taken out. What the chats
// that stay behind give away is hidden too.
//
// The first chat's repository counts among the roots. Those in Links keep their folder's name. Ids stay as they are,
// unless one holds a secret.
func (r *Redactor) Redact(content Content, staying chat.Family) (redacted Content, count int, err error) {
	defer func() {
		// The cause is left out, since it may quote the text.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("redaction failed (%T), so nothing was sent; please report this", cause)
		}
	}()
	var walk walker
	walk.detach(reflect.ValueOf(&content).Elem(), roleProse)
	leaving := len(walk.fields)
	walk.detach(reflect.ValueOf(&staying).Elem(), roleProse)
	scanner, err := loadScanner()
	if err := cmp.Or(walk.err, err); err != nil {
		return Content{}, 0, err
	}
	search := &search{Redactor: r, scanner: scanner, scanned: map[string][]string{}, seen: map[string]bool{}}
	for i, f := range walk.fields {
		walk.fields[i].found = search.field(f)
	}
	roots := r.roots
	if len(content.Chats) > 0 {
		roots = append([]string{content.Chats[0].Links.Repo}, roots...)
	}
	learned, paths := search.learned(), newPaths(r.home, roots)
	for _, f := range walk.fields[:leaving] {
		count += f.rewrite(learned, paths)
	}
	return content, count, nil
}
