package render

import (
	"fmt"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/check"
)

// The signs are plain characters, since not every system has a font for emoji.
const signPassed, signFailed, signOther = "✓", "✗", "○"

// outcome says how a call ended, in no stronger words than the agent recorded.
func outcome(source chat.Source, tool *chat.Tool) (words string, failed bool) {
	switch {
	case tool.Decision == chat.DecisionRejected:
		return "declined", false
	case tool.Status == chat.StatusCancelled:
		return "cancelled", false
	case tool.ExitCode != nil:
		return fmt.Sprintf("exit %d", *tool.ExitCode), *tool.ExitCode != 0
	case tool.Status == chat.StatusError:
		return "failed", true
	case tool.Status == chat.StatusLoading:
		return "not finished", false
	case tool.Status == chat.StatusCompleted && source == chat.SourceIDE:
		return "no failure recorded", false // Cursor's editor writes an exit code only when it is not 0
	default:
		return "outcome not recorded", false
	}
}

// postedOutcome never ticks a command: whether a check still holds is for the overview to say.
func postedOutcome(source chat.Source, tool *chat.Tool) string {
	words, failed := outcome(source, tool)
	masked := slices.ContainsFunc(check.RunsOf(source, tool), func(run check.Run) bool { return run.Outcome == check.Unknown })
	switch {
	case failed:
		return signFailed + " **" + words + "**"
	case masked && (tool.ExitCode != nil || tool.Status == chat.StatusCompleted):
		return "the check's own exit status is not known"
	default:
		return words
	}
}

const commandLimit = 200

// commandLine is a command on one line, less the change to the repository's root that agents start with.
func commandLine(tool *chat.Tool) string {
	command := strings.TrimSpace(tool.Command)
	for _, toRoot := range []string{"cd . && ", `cd "." && `, "cd '.' && ", "cd .; "} {
		command = strings.TrimPrefix(command, toRoot)
	}
	return oneLine(strings.ReplaceAll(clip(command, 16*commandLimit), "\n", " ⏎ "), commandLimit)
}
