package agent

import (
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const patchStart, patchEnd = "*** Begin Patch", "*** End Patch"

var (
	argumentLine = regexp.MustCompile(`^  ([A-Za-z_][\w-]*):(?: |$)`)
	// The values of these arguments are raw text of any number of lines.
	contentArguments = lists.Set([]string{"contents", "content", "old_string", "new_string", "code_edit", "patch"})
	proseArguments   = lists.Set([]string{"command", "prompt", "plan"})
	// afterProse are the arguments that may follow one of proseArguments.
	afterProse = lists.Set(strings.Fields(`description explanation working_directory cwd block_until_ms timeout is_background
		required_permissions subagent_type model readonly resume run_in_background attachments name overview todos`))
	otherString = map[string]string{"old_string": "new_string", "new_string": "old_string"}
)

// readCall gives the arguments of the call that a line starts, and the first line after them.
func (t *textTranscript) readCall(at int) (arguments rawjson.Value, end int) {
	glued := strings.Contains(t.lines[at], patchStart)
	if !glued && (at+1 == len(t.lines) || strings.TrimSpace(t.lines[at+1]) != patchStart) {
		end = t.argumentsEnd(at)
		return textArguments(t.lines[at+1 : end]), end
	}
	// Each line of a patch starts with a sign, so none is taken for a mark.
	end = t.nextMark(at + 1)
	lines := t.lines[at+1 : end]
	if last := slices.IndexFunc(lines, func(line string) bool { return line == patchEnd || line == "  "+patchEnd }); last >= 0 {
		lines, end = lines[:last+1], at+last+2
	}
	if !glued && isIndented(lines[0]) {
		return rawjson.Quote(dedent(lines)), end
	}
	return rawjson.Quote(strings.TrimRight(strings.Join(lines, "\n"), "\n")), end
}

func (t *textTranscript) argumentsEnd(at int) int {
	name, end := "", at+1
	for ; end < len(t.lines) && !isFlush(t.lines[end]); end++ {
		if match := argumentLine.FindStringSubmatch(t.lines[end]); match != nil && !contentArguments[name] {
			name = match[1]
		}
	}
	if end == len(t.lines) || !contentArguments[name] && (name == "" || name == "path" || t.marks[end].kind >= thinkingMark) {
		return end
	}
	if result := t.resultOf(at); result >= 0 {
		return t.nextOfBatch(at, result)
	}
	for ; contentArguments[name] && end < len(t.lines); end++ {
		if m := t.marks[end]; m.kind == callMark || m.kind == resultMark && len(t.waiting[m.title]) > 0 || t.changesSpeaker(end) {
			break
		}
	}
	return end
}

// mostMarksAhead bounds the search for a result that never comes.
const mostMarksAhead = 2000

// resultOf finds the line of a call's result, or gives -1. Calls and results that content quotes come in pairs, or
// leave one over.
func (t *textTranscript) resultOf(at int) int {
	name := t.marks[at].title
	open, calls, last, firstInMessage, sameMessage := 1+len(t.waiting[name]), 1, -1, -1, true
	for line, seen := t.nextMark(at+1), 0; line < len(t.lines) && seen < mostMarksAhead; line, seen = t.nextMark(line+1), seen+1 {
		m := t.marks[line]
		if last >= 0 && (m == mark{callMark, name} || t.startsWrappedPrompt(line)) {
			break
		}
		switch m {
		case mark{callMark, name}:
			open, calls = open+1, calls+1
		case mark{resultMark, name}:
			if open--; open <= 0 {
				last = line
			} else if sameMessage && firstInMessage < 0 {
				firstInMessage = line
			}
		default:
			sameMessage = sameMessage && !t.changesSpeaker(line)
		}
	}
	if last < 0 {
		return firstInMessage
	}
	// The results of calls that were made together follow each other in the same order.
	result := last
	for line := t.previousMark(last); calls > 1 && t.marks[line].kind == resultMark; line = t.previousMark(line) {
		if t.marks[line].title == name {
			result, calls = line, calls-1
		}
	}
	return result
}

// nextOfBatch finds the call that was made together with one and after it, or else the first result of them all.
// Any other mark on the way there is content.
func (t *textTranscript) nextOfBatch(at, result int) int {
	var later []string
	for line := t.nextMark(result + 1); line < len(t.lines) && t.marks[line].kind == resultMark; line = t.nextMark(line + 1) {
		later = append(later, t.marks[line].title)
	}
	next := result
	for line := t.previousMark(next); line > at && t.marks[line].kind == resultMark && len(t.waiting[t.marks[line].title]) > 0; {
		next, line = line, t.previousMark(line)
	}
	for _, name := range slices.Backward(later) {
		for line := t.previousMark(next); line > at; line = t.previousMark(line) {
			if t.marks[line] == (mark{callMark, name}) {
				next = line
				break
			}
		}
	}
	return next
}

// textArguments turns "  name: value" lines into a JSON object. Other lines continue the value above.
func textArguments(lines []string) rawjson.Value {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	closing := len(lines)
	for closing > 0 && argumentLine.MatchString(lines[closing-1]) {
		closing--
	}
	var names []string
	values, name := map[string][]string{}, ""
	for i, line := range lines {
		match := argumentLine.FindStringSubmatch(line)
		if match != nil && values[match[1]] == nil && mayFollow(name, match[1], i >= closing) {
			name, line = match[1], line[len(match[0]):]
			names = append(names, name)
		}
		values[name] = append(values[name], line)
	}
	for i, name := range names {
		value := strings.TrimRight(strings.Join(values[name], "\n"), "\n")
		names[i] = string(rawjson.Quote(name) + ":" + rawjson.Quote(value))
	}
	return rawjson.Value("{" + strings.Join(names, ",") + "}")
}

// mayFollow tells an argument from a line of raw text that looks like one. Closing means that only such lines are left.
func mayFollow(name, next string, closing bool) bool {
	switch {
	case contentArguments[name]:
		return next == otherString[name] || closing && (next == "path" || next == "replace_all" && otherString[name] != "")
	case proseArguments[name]:
		return closing && afterProse[next]
	default:
		return true
	}
}
