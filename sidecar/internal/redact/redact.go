// Package redact takes out secrets and shortens paths. It is the tool of outbound, which alone may use it.
package redact

import (
	"cmp"
	"fmt"
	"reflect"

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
	patterns        patterns
	home            string
	roots           []string
}

// New fails only for a pattern that CheckPattern refuses.
func New(options Options) (*Redactor, error) {
	secrets := spellings(options.Secrets)
	r := &Redactor{secrets: newLiterals(secrets), halves: newLiterals(halves(secrets)), home: options.Home, roots: options.Roots}
	var err error
	r.patterns, err = compilePatterns(options.Patterns)
	return r, err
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
	searched := map[string]bool{}
	for i, f := range walk.fields {
		// Most of what stays behind is also what leaves.
		if i < leaving || !searched[*f.value] {
			walk.fields[i].found = search.field(f)
		}
		searched[*f.value] = searched[*f.value] || f.role != roleLabel
	}
	learned, paths := search.learned(), r.pathsOf(content.Chats)
	for _, f := range walk.fields[:leaving] {
		f.found = append(f.found, r.patterns.findAsShown(f, paths)...)
		count += f.rewrite(learned, paths)
	}
	return content, count, nil
}

func (r *Redactor) pathsOf(chats chat.Family) *paths {
	if len(chats) == 0 {
		return newPaths(r.home, r.roots)
	}
	return newPaths(r.home, append([]string{chats[0].Links.Repo}, r.roots...))
}

// CountMatches counts the places in some chats that the user's patterns hide.
func (r *Redactor) CountMatches(chats chat.Family) (places int) {
	var walk walker
	walk.detach(reflect.ValueOf(&chats).Elem(), roleProse)
	paths := r.pathsOf(chats)
	for _, f := range walk.fields {
		if f.role != roleLabel {
			places += len(merge(append(r.patterns.find(*f.value), r.patterns.findAsShown(f, paths)...)))
		}
	}
	return places
}
