package agent

import (
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
)

// SplitThinking gives the steps of a reply in which some models wrap their thinking in tags. They have no ids.
func SplitThinking(reply string) (steps []chat.Step, tagged bool) {
	if !strings.Contains(reply, "<think") && !strings.Contains(reply, "</think") {
		return nil, false
	}
	for {
		start, end := findOutsideCode(reply, anyThinkTag, startsOrEndsThinking)
		if start < 0 {
			return appendText(steps, chat.StepText, reply), tagged
		}
		if tagged = true; reply[start+1] == '/' { // some models are sent the opening tag, and so do not repeat it
			steps, reply = appendText(steps, chat.StepThinking, reply[:start]), reply[end:]
			continue
		}
		steps, reply = appendText(steps, chat.StepText, reply[:start]), reply[end:]
		start, end = endOfThinking(reply)
		steps, reply = appendText(steps, chat.StepThinking, strings.TrimSpace(reply[:start])), strings.TrimLeft(reply[end:], " ")
	}
}

var (
	anyThinkTag     = regexp.MustCompile(`</?think(ing)?>`)
	closingThinkTag = regexp.MustCompile(`</think(ing)?>`)
	sentenceEnd     = regexp.MustCompile(`(^ {0,3}|[.!?。] ?|[\p{L}\p{N}])$`)
)

// startsOrEndsThinking is false for a tag that a sentence only mentions.
func startsOrEndsThinking(before, tag, after string) bool {
	if tag[1] == '/' {
		return before == "" && isBlank(after)
	}
	return sentenceEnd.MatchString(before)
}

// endOfThinking finds the closing tag. Thinking that has none is still being written, or was cut short.
func endOfThinking(text string) (start, end int) {
	if start, end = findOutsideCode(text, closingThinkTag, func(_, _, _ string) bool { return true }); start >= 0 {
		return start, end
	}
	// The thinking may have left a code block open.
	if all := closingThinkTag.FindAllStringIndex(text, -1); all != nil && !strings.HasSuffix(text[:all[len(all)-1][0]], "`") {
		return all[len(all)-1][0], all[len(all)-1][1]
	}
	return len(text), len(text)
}

// findOutsideCode gives the first match that counts, given the rest of its line, or else -1.
func findOutsideCode(text string, tag *regexp.Regexp, counts func(before, tag, after string) bool) (start, end int) {
	var code fences
	offset := 0
	for line := range strings.Lines(text) {
		if !code.hold(line) {
			for _, at := range tag.FindAllStringIndex(line, -1) {
				if counts(line[max(at[0]-8, 0):at[0]], line[at[0]:at[1]], line[at[1]:]) && !inCodeSpan(line, at[0]) {
					return offset + at[0], offset + at[1]
				}
			}
		}
		offset += len(line)
	}
	return -1, -1
}

func appendText(steps []chat.Step, kind chat.StepKind, text string) []chat.Step {
	if text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n"); text == "" {
		return steps
	}
	return append(steps, chat.Step{Kind: kind, Text: text})
}

var (
	blockItem   = regexp.MustCompile(`^([-*+•] |\d+[.)] |[|>])`)
	headingLine = regexp.MustCompile(`^(#{1,6} |\*\*[^*]+\*\*:?\s*$)`)
)

// replyAfterThinking finds where the reply starts in the lines that follow a [Thinking] mark. Only a single line end
// parts the two, where Markdown would have a blank line. Of several such places the last is taken, since a reply that
// lacks a line is better than one that holds thinking.
func replyAfterThinking(lines []string) int {
	var code fences
	afterProse, afterBlock, wasCode := 0, 0, false
	for i, line := range lines {
		isCode := code.hold(line)
		if i > 0 && !isCode && isFlush(line) && !blockItem.MatchString(line) {
			switch above := lines[i-1]; {
			case isBlank(above) || strings.HasSuffix(above, ":") || strings.HasPrefix(above, "**") && strings.HasPrefix(line, "**"):
			case wasCode || isIndented(above) || blockItem.MatchString(above) || headingLine.MatchString(above):
				afterBlock = i
			default:
				afterProse = i
			}
		}
		wasCode = isCode
	}
	for _, start := range []int{afterProse, afterBlock} {
		if start > 0 {
			return start
		}
	}
	return len(lines)
}

var (
	boldHeading = regexp.MustCompile(`^\*\*([^*]*[^*:])\*\*\s*$`)
	// A summary of thinking is headed by what the model is doing.
	activity     = regexp.MustCompile(`^\p{Lu}[\p{L}-]+ing \S`)
	notAnAction  = regexp.MustCompile(`^(Remaining|Breaking|Existing|Missing|Pending|Outstanding|Failing|Upcoming|\w*[Tt]hing) `)
	deliberation = regexp.MustCompile(`\b(I(['’]m| am) (now |still |also |currently )?(thinking|considering|wondering|realizing|weighing)|` +
		`I wonder|Hmm+|[Tt]he user (wants|asked|is asking|said|mentioned|requested))\b`)
	intention   = regexp.MustCompile(`\b(I (need to|should|must|might|have to)|Maybe I|Let me (think|check|look|see))\b`)
	firstPerson = regexp.MustCompile(`\b(I|[Ll]et me|[Ll]et['’]s)\b`)
	report      = regexp.MustCompile(`\bI(['’]ve| have| had)?( also| just| only| then)? ` +
		`(\w+[^e\W]ed|ran|run|made|wrote|written|rewrote|kept|left|found|put|set|built|chose|split|took|did|didn['’]t)\b`)
	addressesUser = regexp.MustCompile(`\b([Yy]our?|[Ll]et me know)\b`)
)

// cutUnmarkedThinking takes off the thinking that some transcripts put after a reply with no mark at all: sections with a
// bold heading, in which the model talks to itself.
func cutUnmarkedThinking(text string) (reply, thinking string) {
	if !strings.Contains(text, "**") {
		return text, ""
	}
	var code fences
	var headings []int
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !code.hold(line) && boldHeading.MatchString(line) {
			headings = append(headings, i)
		}
	}
	start, end := len(lines), len(lines)
	for _, at := range slices.Backward(headings) {
		if isMusing(boldHeading.FindStringSubmatch(lines[at])[1], lines[at+1:end], start == end && end < len(lines)) {
			start = at
		}
		end = at
	}
	return strings.Join(lines[:start], "\n"), strings.Join(lines[start:], "\n")
}

// isMusing asks for less of a section that thinking follows.
func isMusing(heading string, body []string, beforeThinking bool) bool {
	prose := strings.TrimSpace(strings.Join(body, "\n"))
	isActivity := activity.MatchString(heading) && !notAnAction.MatchString(heading)
	switch {
	case blockItem.MatchString(prose):
		return false
	case isActivity && (deliberation.MatchString(prose) || beforeThinking && firstPerson.MatchString(prose)):
		return true
	case addressesUser.MatchString(prose):
		return false
	case isActivity:
		return firstPerson.MatchString(report.ReplaceAllString(prose, ""))
	default:
		return deliberation.MatchString(prose) || len(intention.FindAllString(prose, 2)) == 2
	}
}
