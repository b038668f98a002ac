package agent

import (
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/source/internal/markdown"
)

var (
	blockItem   = regexp.MustCompile(`^([-*+•] |\d+[.)] |[|>])`)
	headingLine = regexp.MustCompile(`^(#{1,6} |\*\*[^*]+\*\*:?\s*$)`)
)

// replyAfterThinking finds where the reply starts in the lines that follow a [Thinking] mark. Only a single line end
// parts the two, where Markdown would have a blank line. Of several such places the last is taken, since a reply that
// lacks a line is better than one that holds thinking.
func replyAfterThinking(lines []string) int {
	var code markdown.Fences
	afterProse, afterBlock, wasCode := 0, 0, false
	for i, line := range lines {
		isCode := code.Hold(line)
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
	var code markdown.Fences
	var headings []int
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !code.Hold(line) && boldHeading.MatchString(line) {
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
