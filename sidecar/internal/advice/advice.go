// Package advice words the next step after a problem, for each front end.
//
// A message is made, wrapped and sometimes stored before anyone knows who will read it. So it holds one of this
// package's steps in the command line's words, and the other front ends put in their own as it leaves.
package advice

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ForEditor gives a message with the editor's commands and settings in place of the command line's.
func ForEditor(message string) string { return reword(message, nil) }

// ForAgent gives a message with the MCP tools in their place, or else with what the user can do in the editor.
func ForAgent(message string) string { return reword(message, forAgent) }

func reword(message string, preferred map[string]string) string {
	for _, step := range knownSteps() {
		message = step.pattern.ReplaceAllLiteralString(message, cmp.Or(preferred[step.format], inEditor[step.format]))
	}
	return otherProgram().ReplaceAllString(message, "“$1”")
}

type step struct {
	format  string
	pattern *regexp.Regexp
}

// knownSteps has the longest first, since one may hold another.
var knownSteps = sync.OnceValue(func() (steps []step) {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, format := range slices.SortedFunc(maps.Keys(inEditor), longestFirst) {
		steps = append(steps, step{format, regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(format), "%s", `\S+`))})
	}
	return steps
})

// otherProgram matches a command that is as good advice outside a terminal, where backticks are not.
var otherProgram = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`((?:git|gh|jj|but) [^`]+)`") })
