package agent

import (
	"io"
	"slices"
	"strings"

	"backstory/sidecar/internal/source/internal/textlines"
)

type markKind int

const (
	noMark markKind = iota
	tooLongMark
	userMark
	assistantMark
	thinkingMark
	callMark
	resultMark
)

// mark is what a line of a .txt transcript would start, if it is not content.
type mark struct {
	kind markKind
	// title is a tool's name, or the first line of thinking.
	title string
}

var (
	speakers = map[string]markKind{"user:": userMark, "assistant:": assistantMark, "A:": assistantMark}
	labels   = map[string]markKind{"[Thinking": thinkingMark, "[Tool call": callMark, "[Tool result": resultMark}
)

func markOf(line string) mark {
	label, title, closed := strings.Cut(line, "]")
	kind := labels[label]
	if !closed || kind == noMark {
		return mark{kind: speakers[strings.TrimRight(line, " \t")]}
	}
	if kind != thinkingMark {
		title, _, _ = strings.Cut(title, patchStart) // a patch is glued to its tool's name
	}
	return mark{kind, strings.Clone(strings.TrimSpace(title))}
}

func (m mark) isSpeaker() bool { return m.kind == userMark || m.kind == assistantMark }

// textLines is a whole .txt transcript. A line that is too long is empty in it.
type textLines struct {
	text  string
	lines []string
	marks []mark
	// starts has the position of each line in text, and then the length of that.
	starts []int
}

func readTextLines(file io.Reader) (textLines, error) {
	var text strings.Builder
	t := textLines{starts: []int{0}}
	err := textlines.Each(file, func(line textlines.Line) error {
		valid := strings.ToValidUTF8(line.Text, "\ufffd")
		m := markOf(valid)
		if line.Err != nil {
			m.kind = tooLongMark
		}
		text.WriteString(valid)
		text.WriteByte('\n')
		t.marks, t.starts = append(t.marks, m), append(t.starts, text.Len())
		return nil
	})
	t.text = text.String()
	t.lines = strings.Split(t.text, "\n")[:len(t.marks)]
	return t, err
}

// from is the text from a line on.
func (t *textLines) from(line int) string { return t.text[t.starts[line]:] }

// lineOf is the line in which an end of the text starts.
func (t *textLines) lineOf(rest string) int {
	next, _ := slices.BinarySearch(t.starts, len(t.text)-len(rest)+1)
	return next - 1
}

// join copies, so that a step does not keep the whole file in memory.
func (t *textLines) join(from, to int) string {
	return strings.Clone(t.text[t.starts[from]:t.starts[to]])
}

func (t *textLines) followsBlank(line int) bool { return line == 0 || isBlank(t.lines[line-1]) }

// nextMark is the first marked line from a line on, or else the number of lines.
func (t *textLines) nextMark(line int) int {
	for line < len(t.marks) && t.marks[line].kind <= tooLongMark {
		line++
	}
	return line
}

// previousMark is the last marked line before a line, or else the first line.
func (t *textLines) previousMark(line int) int {
	for line--; line > 0 && t.marks[line].kind <= tooLongMark; {
		line--
	}
	return max(line, 0)
}

func (t *textLines) countMarks(from, to int, kind markKind) int {
	return countFunc(t.marks[from:to], func(m mark) bool { return m.kind == kind })
}
