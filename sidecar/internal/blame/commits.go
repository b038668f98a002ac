package blame

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/chat"
)

// Committing is a turn's own run of git that made a commit.
type Committing struct {
	// ID is as an Edit's.
	ID int64 `json:"id"`
	// Hash is the start of the commit's, if git printed it.
	Hash string `json:"hash,omitempty"`
	// Subjects are hashes of the messages that the command gave, by which a rewritten copy is still known.
	Subjects []uint64 `json:"subjects,omitempty"`
	// From and Until bound the time of the command, in Unix milliseconds.
	From  int64 `json:"from,omitempty"`
	Until int64 `json:"until,omitempty"`
}

// longestCommand allows for hooks, where only the start of a command is known.
const longestCommand = 10 * time.Minute

var commitReport = regexp.MustCompile(`(?m)^\[[^\s\]]+(?: HEAD| \([^)\n]+\))? ([0-9a-f]{7,64})\] `)

// CommittingsOf lists the commits that a turn made itself.
func CommittingsOf(turn *chat.Turn) (made []Committing) {
	for _, step := range turn.Steps {
		if step.Tool == nil || !step.Tool.Ran() || !strings.Contains(step.Tool.Command, "git") {
			continue
		}
		script := readCommand(step.Tool)
		if !script.commits {
			continue
		}
		var c Committing
		if failed := step.Tool.ExitCode != nil && *step.Tool.ExitCode != 0; !turn.StartedAt.IsZero() && !failed {
			c.From = turn.StartedAt.Truncate(time.Second).UnixMilli()
			c.Until = cmp.Or(step.EndedAt, cmp.Or(step.StartedAt, turn.StartedAt).Add(longestCommand)).UnixMilli()
			for _, message := range script.messages {
				c.Subjects = append(c.Subjects, subjectHash(message))
			}
		}
		reports := commitReport.FindAllStringSubmatch(step.Tool.Output, -1)
		for _, report := range reports {
			c.Hash = report[1]
			made = append(made, c)
		}
		if len(reports) == 0 && len(c.Subjects) > 0 {
			made = append(made, c)
		}
	}
	for i := range made {
		made[i].ID = idOf(turn, i, made[i].Hash)
	}
	return made
}

func subjectHash(message string) uint64 {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return xxhash.Sum64String(strings.TrimSpace(subject))
}

// Made reports whether a commit is the one that was made, or a copy of it. Copies keep the author's time.
func (c Committing) Made(hash, subject string, authored time.Time) bool {
	at := authored.UnixMilli()
	return c.Hash != "" && strings.HasPrefix(hash, c.Hash) || c.From <= at && at <= c.Until && slices.Contains(c.Subjects, subjectHash(subject))
}
