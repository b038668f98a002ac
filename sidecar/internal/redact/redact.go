// Package redact is the one gate for text that leaves the machine. It takes out secrets and shortens paths.
// Only a Redactor can make a Chat or a Text, so code that asks for those types cannot be handed anything else.
package redact

import (
	"fmt"
	"regexp"
	"strings"

	"backstory/sidecar/internal/chat"
)

// Placeholder stands where a secret was.
const Placeholder = "[REDACTED]"

// Count says how many placeholders a finished text shows.
func Count(text string) int { return strings.Count(text, Placeholder) }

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
	// known are the values that other text gave away.
	known map[string]bool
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

// Text is text that may leave the machine.
type Text struct {
	text       string
	redactions int
}

func (t Text) String() string { return t.text }

// Redactions counts the secrets that were taken out.
func (t Text) Redactions() int { return t.redactions }

// Chat is a chat that may leave the machine.
type Chat struct {
	chat       *chat.Chat
	redactions int
}

// Get returns the redacted copy, or an empty chat for the zero value. Callers must not add to it.
func (c Chat) Get() *chat.Chat {
	if c.chat == nil {
		return &chat.Chat{}
	}
	return c.chat
}

// Redactions counts the secrets that were taken out.
func (c Chat) Redactions() int { return c.redactions }

// Text redacts one string. Cut text afterwards, never before: part of a secret is not recognised.
func (r *Redactor) Text(text string) (Text, error) {
	count, err := r.redact([]field{{value: &text}}, "")
	if err != nil {
		return Text{}, err
	}
	return Text{text: text, redactions: count}, nil
}

// Chat returns a deep copy with every string redacted. Paths become relative to c.Links.Repo, or start with ~.
// The roots in Links keep their folder's name. Ids stay as they are, unless one holds a secret.
func (r *Redactor) Chat(c *chat.Chat) (Chat, error) {
	clone, fields, err := cloneChat(c)
	if err != nil {
		return Chat{}, err
	}
	count, err := r.redact(fields, c.Links.Repo)
	if err != nil {
		return Chat{}, err
	}
	return Chat{chat: clone, redactions: count}, nil
}

// Knowing returns a redactor that also hides what some chats give away. It is for sending part of a chat, since the
// label that shows a value to be secret may be in the part that stays behind.
func (r *Redactor) Knowing(chats ...*chat.Chat) (*Redactor, error) {
	knowing := *r
	for _, c := range chats {
		_, fields, err := cloneChat(c)
		if err == nil {
			err = knowing.examine(fields, func(search *search) { knowing.known = search.seen })
		}
		if err != nil {
			return nil, err
		}
	}
	return &knowing, nil
}

// redact works in two passes, so that a value given away by its label in one field is hidden in all of them.
func (r *Redactor) redact(fields []field, repo string) (count int, err error) {
	err = r.examine(fields, func(search *search) {
		learned := search.learned()
		paths := newPaths(r.home, append([]string{repo}, r.roots...))
		for _, f := range fields {
			count += f.rewrite(learned, paths)
		}
	})
	return count, err
}

// examine finds each field's secrets, and then calls use. A panic in either is an error.
func (r *Redactor) examine(fields []field, use func(*search)) (err error) {
	defer func() {
		// The cause is left out, since it may quote the text.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("redaction failed (%T), so nothing was sent; please report this", cause)
		}
	}()
	scanner, err := loadScanner()
	if err != nil {
		return err
	}
	search := newSearch(r, scanner)
	for i := range fields {
		fields[i].found = search.field(fields[i])
	}
	use(search)
	return nil
}
