package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"backstory/sidecar/internal/chat"
)

// The signs are plain characters, since not every system has a font for emoji.
const signPassed, signFailed, signOther = "✓", "✗", "○"

// outcome says how a call ended, in no stronger words than Cursor recorded.
func outcome(tool *chat.Tool) (sign, words string) {
	switch {
	case tool.Decision == chat.DecisionRejected:
		return signOther, "declined"
	case tool.Status == chat.StatusCancelled:
		return signOther, "cancelled"
	case tool.ExitCode != nil && *tool.ExitCode != 0:
		return signFailed, fmt.Sprintf("exit %d", *tool.ExitCode)
	case tool.Status == chat.StatusError:
		return signFailed, "failed"
	case tool.ExitCode != nil:
		return signPassed, "exit 0"
	case tool.Status == chat.StatusLoading:
		return signOther, "not finished"
	case tool.Status == chat.StatusCompleted:
		return signPassed, "no failure recorded" // Cursor seems to write an exit code only when it is not 0
	default:
		return signOther, "outcome not recorded"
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

func commandItem(tool *chat.Tool, remarks ...string) string {
	sign, words := outcome(tool)
	if sign == signFailed {
		words = "**" + words + "**"
	}
	return fmt.Sprintf("- %s %s · %s", sign, codeSpan(commandLine(tool)), strings.Join(append([]string{words}, remarks...), " · "))
}

var checkPatterns = sync.OnceValues(func() (check, errand *regexp.Regexp) {
	check = regexp.MustCompile(`(?i)(?:^|[\s/:_-])(?:(?:py|unit|vi|go|c|doc|nex)?tests?|\w*lint|\w*check|spec|rspec|build|vet|verify|compile|e2e|bench|` +
		`jest|mocha|tox|nox|tsc|mypy|pyright|ruff|flake8|clippy|rubocop|phpunit|playwright|cypress|xcodebuild|pre-commit|make)(?:$|[\s:]|\.sh)`)
	errand = regexp.MustCompile(`^(?:cd|ls|cat|head|tail|grep|rg|find|git|gh|echo|sed|awk|mkdir|rm|mv|cp|touch|wc|which|chmod|test)\b|\s(?:install|add|i)\s`)
	return check, errand
})

// isCheck is true for a command that tests, lints or builds.
func isCheck(command string) bool {
	check, errand := checkPatterns()
	for part := range strings.FieldsFuncSeq(command, func(char rune) bool { return strings.ContainsRune("&|;⏎", char) }) {
		if part = strings.TrimSpace(part); check.MatchString(part) && !errand.MatchString(part) {
			return true
		}
	}
	return false
}

// check is the last run of one command.
type check struct {
	tool *chat.Tool
	turn *storyTurn
	runs int
	// stale means that its chat went on to edit files.
	stale bool
}

// checks lists each check that ran, by its last run.
func (s *story) checks() []*check {
	var checks []*check
	byCommand := map[string]*check{}
	for _, c := range s.chats {
		var sinceEdit []*check
		for _, turn := range c.turns {
			for _, tool := range turn.tools {
				if tool.Applied() {
					for _, earlier := range sinceEdit {
						earlier.stale = true
					}
					sinceEdit = nil
				}
				command := commandLine(tool)
				if command == "" || tool.Decision == chat.DecisionRejected || !isCheck(command) {
					continue
				}
				run := &check{tool: tool, turn: turn, runs: 1}
				if earlier := byCommand[command]; earlier != nil {
					if turn.StartedAt.Before(earlier.turn.StartedAt) && !turn.StartedAt.IsZero() {
						earlier.runs++
						continue
					}
					run.runs += earlier.runs
				}
				byCommand[command] = run
				checks, sinceEdit = append(checks, run), append(sinceEdit, run)
			}
		}
	}
	return slices.DeleteFunc(checks, func(c *check) bool { return byCommand[commandLine(c.tool)] != c })
}

func (c *check) item() string {
	remarks := []string{"prompt " + c.turn.label}
	if c.runs > 1 {
		remarks[0] = fmt.Sprintf("last of %d runs, in prompt %s", c.runs, c.turn.label)
	}
	if c.stale {
		remarks = append(remarks, "files were edited afterwards")
	}
	return commandItem(c.tool, remarks...)
}
