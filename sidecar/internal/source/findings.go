package source

import (
	"regexp"
	"slices"
)

// Findings counts what a read had to leave out, in words that are safe to paste into a bug report.
// The JSON names are a storage format.
type Findings struct {
	// Skips counts the rows that were skipped, by reason.
	Skips map[string]int `json:"skips,omitempty"`
	// Unknown lists the shapes and tool names that were not recognised.
	Unknown []string `json:"unknown,omitempty"`
}

// Skip counts one row. Neither what it is nor why it was skipped may come from the row.
func (f *Findings) Skip(what string, why error) {
	if f.Skips == nil {
		f.Skips = map[string]int{}
	}
	f.Skips[what+": "+why.Error()]++
}

const maxUnknown = 20

// Tokens are long or full of digits, and chat text has spaces.
var identifier = regexp.MustCompile(`^(\d{1,4}|[A-Za-z][A-Za-z_-]{0,31}\d{0,2})$`)

// Meet notes a name that the reader does not know. One that is not a plain identifier is withheld.
func (f *Findings) Meet(what, name string) {
	if !identifier.MatchString(name) {
		name = "(name withheld)"
	}
	if entry := what + " " + name; len(f.Unknown) < maxUnknown && !slices.Contains(f.Unknown, entry) {
		f.Unknown = append(f.Unknown, entry)
	}
}
