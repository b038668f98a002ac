package markdown

import (
	"regexp"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
)

// SplitThinking gives the steps of a reply in which some models wrap their thinking in tags. They have no ids.
func SplitThinking(reply string) (steps []chat.Step, tagged bool) {
	if !strings.Contains(reply, "<think") && !strings.Contains(reply, "</think") {
		return nil, false
	}
	for {
		start, end := FindOutsideCode(reply, anyThinkTag, startsOrEndsThinking)
		if start < 0 {
			return AppendText(steps, chat.StepText, reply), tagged
		}
		if tagged = true; reply[start+1] == '/' { // some models are sent the opening tag, and so do not repeat it
			steps, reply = AppendText(steps, chat.StepThinking, reply[:start]), reply[end:]
			continue
		}
		steps, reply = AppendText(steps, chat.StepText, reply[:start]), reply[end:]
		start, end = endOfThinking(reply)
		steps, reply = AppendText(steps, chat.StepThinking, strings.TrimSpace(reply[:start])), strings.TrimLeft(reply[end:], " ")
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
		return before == "" && strings.TrimSpace(after) == ""
	}
	return sentenceEnd.MatchString(before)
}

// endOfThinking finds the closing tag. Thinking that has none is still being written, or was cut short.
func endOfThinking(text string) (start, end int) {
	if start, end = FindOutsideCode(text, closingThinkTag, func(_, _, _ string) bool { return true }); start >= 0 {
		return start, end
	}
	// The thinking may have left a code block open.
	if all := closingThinkTag.FindAllStringIndex(text, -1); all != nil && !strings.HasSuffix(text[:all[len(all)-1][0]], "`") {
		return all[len(all)-1][0], all[len(all)-1][1]
	}
	return len(text), len(text)
}

// FindOutsideCode gives the first match that counts, given the rest of its line, or else -1.
func FindOutsideCode(text string, tag *regexp.Regexp, counts func(before, tag, after string) bool) (start, end int) {
	var code Fences
	offset := 0
	for line := range strings.Lines(text) {
		if !code.Hold(line) {
			for _, at := range tag.FindAllStringIndex(line, -1) {
				if counts(line[max(at[0]-8, 0):at[0]], line[at[0]:at[1]], line[at[1]:]) && !InCodeSpan(line, at[0]) {
					return offset + at[0], offset + at[1]
				}
			}
		}
		offset += len(line)
	}
	return -1, -1
}

func AppendText(steps []chat.Step, kind chat.StepKind, text string) []chat.Step {
	if text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n"); text == "" {
		return steps
	}
	return append(steps, chat.Step{Kind: kind, Text: text})
}

// PieceID is the id of one of the steps that a text was cut into. However many there are, no later step is renamed.
func PieceID(whole string, position int) string {
	if position == 0 {
		return whole
	}
	return whole + "." + strconv.Itoa(position)
}

// WithThinkingApart cuts a step in pieces if it is a reply that holds thinking.
func WithThinkingApart(step chat.Step) []chat.Step {
	if step.Kind != chat.StepText {
		return []chat.Step{step}
	}
	pieces, tagged := SplitThinking(step.Text)
	if !tagged {
		return []chat.Step{step}
	}
	for i := range pieces {
		pieces[i].ID, pieces[i].StartedAt, pieces[i].EndedAt = PieceID(step.ID, i), step.StartedAt, step.EndedAt
	}
	return pieces
}
