package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
)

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

// Visible drops the characters that a preview holds and nobody sees.
func Visible(text string) string {
	return strings.Map(func(char rune) rune {
		if strings.ContainsRune(invisible, char) {
			return -1
		}
		return char
	}, text)
}

// PatternOf returns the pattern for text that was selected in a view, which may have wrapped it, cut it short or
// hidden part of it. It is empty if the text holds nothing else.
func PatternOf(text string) string {
	var parts []string
	for part := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(Visible(text)), "…"), Placeholder) {
		if words := strings.Fields(regexp.QuoteMeta(part)); len(words) > 0 {
			parts = append(parts, strings.Join(words, `\s+`))
		}
	}
	return strings.Join(parts, `.+?`)
}

// patterns are the user's own.
type patterns []*regexp.Regexp

// compilePatterns also takes each as plain text, since one that was pasted may hold a + or a ( by chance.
func compilePatterns(sources []string) (compiled patterns, err error) {
	for _, source := range sources {
		if err := CheckPattern(source); err != nil {
			return nil, err
		}
		for _, reading := range lists.Distinct([]string{source, Visible(source), regexp.QuoteMeta(Visible(source))}) {
			if CheckPattern(reading) == nil {
				compiled = append(compiled, regexp.MustCompile("(?m)"+reading))
			}
		}
	}
	return compiled, nil
}

func (p patterns) find(text string) (found []span) {
	for _, pattern := range p {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			if match[1] > match[0] {
				found = append(found, span{match[0], match[1]})
			}
		}
	}
	return found
}

// findAsShown matches a field as a preview may show it: with its paths shortened, and its Markdown rendered.
func (p patterns) findAsShown(f field, paths *paths) (found []span) {
	if len(p) == 0 || f.role == roleLabel {
		return nil
	}
	written := reading{text: *f.value}
	var tried []string
	// A path in a checkout is relative by one way out, and may start with ~ by another.
	for _, shortened := range []reading{written, paths.withoutHomes(written), paths.withoutHomes(paths.withoutRoots(written))} {
		if slices.Contains(tried, shortened.text) {
			continue
		}
		tried = append(tried, shortened.text)
		found = append(found, shortened.then(unescape).find(p.find)...)
		if f.role == roleMarkdown {
			shown := shortened.then(rendered).then(unescape)
			for _, match := range slices.Concat(shown.find(p.find), shown.then(withPlainSpaces).find(p.find)) {
				found = append(found, withOwnMarks(written.text, match))
			}
		}
	}
	return found
}
