package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

const changedMark = "~"

// annotated is a file with a margin that names each line's writer, and a legend below.
func annotated(text string, ranges []protocol.BlameRange, noMatch string) string {
	lines := slices.Collect(strings.Lines(strings.TrimPrefix(text, "\ufeff")))
	label := turnLabels(ranges)
	margins, width, unmatched := make([]string, len(lines)), 0, len(lines)
	for _, written := range ranges {
		margin := label(written.Writer) + " "
		if written.Match == protocol.MatchChanged {
			margin = label(written.Writer) + changedMark
		}
		width = max(width, len(margin))
		for i := written.Start - 1; i < min(written.End, len(lines)); i++ {
			margins[i] = margin
			unmatched--
		}
	}
	var out strings.Builder
	digits := len(strconv.Itoa(len(lines)))
	for i, line := range lines {
		out.WriteString(strings.TrimRight(fmt.Sprintf("%-*s %*d  %s", width, margins[i], digits, i+1, visible(line)), " ") + "\n")
	}
	return out.String() + "\n" + legend(ranges, label) + footnotes(ranges, unmatched, noMatch)
}

// turnLabels names turns by their chat and number, all at one width.
func turnLabels(ranges []protocol.BlameRange) func(protocol.Writer) string {
	var idWidth, turnWidth int
	for _, written := range ranges {
		idWidth, turnWidth = max(idWidth, len(chat.ShortID(written.ChatID))), max(turnWidth, len(strconv.Itoa(written.Turn+1)))
	}
	return func(writer protocol.Writer) string {
		return fmt.Sprintf("%-*s %*d", idWidth, chat.ShortID(writer.ChatID), turnWidth, writer.Turn+1)
	}
}

// visible keeps a line of a file from moving the cursor or reordering its row. Tabs become spaces, since the margin
// would shift their stops.
func visible(line string) string {
	const tabWidth, controlPictures = 4, '\u2400'
	var shown []rune
	for _, char := range strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") {
		switch {
		case char == '\t':
			shown = append(shown, slices.Repeat([]rune{' '}, tabWidth-len(shown)%tabWidth)...)
		case char < ' ':
			shown = append(shown, controlPictures+char)
		case unicode.In(char, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			shown = append(shown, unicode.ReplacementChar)
		default:
			shown = append(shown, char)
		}
	}
	return string(shown)
}

// legend describes each turn once, in the order of their first lines.
func legend(ranges []protocol.BlameRange, label func(protocol.Writer) string) string {
	var turns []protocol.Writer
	landings := map[[2]string][]string{}
	for _, written := range ranges {
		turn := [2]string{written.ChatID, written.TurnID}
		if landings[turn] == nil {
			turns = append(turns, written.Writer)
		}
		landings[turn] = append(landings[turn], landing(written.Writer))
	}
	var rows [][]string
	for _, writer := range turns {
		title := chat.Excerpt(writer.Title, titleWidth)
		if writer.Author != nil {
			title += " (by " + *writer.Author + ")"
		}
		rows = append(rows,
			[]string{label(writer), "Chat", title},
			[]string{"", "Agent", chat.AgentName(writer.Agent)},
			[]string{"", "Request", chat.PromptExcerpt(writer.Request, titleWidth)},
			[]string{"", "Commit", strings.Join(lists.Union(landings[[2]string{writer.ChatID, writer.TurnID}]), ", ")})
	}
	return table(rows)
}

func footnotes(ranges []protocol.BlameRange, unmatched int, noMatch string) string {
	if len(ranges) == 0 {
		return noMatch + " any line."
	}
	notes := []string{""}
	if slices.ContainsFunc(ranges, func(written protocol.BlameRange) bool { return written.Match == protocol.MatchChanged }) {
		notes = append(notes, changedMark+" marks a line that was changed a little since.")
	}
	if unmatched > 0 {
		notes = append(notes, fmt.Sprintf("%s the %s with an empty margin.", noMatch, english.Plural(unmatched, "line", "")))
	}
	return strings.Join(append(notes, "`backstory show ID --turn N` prints a turn."), "\n")
}
