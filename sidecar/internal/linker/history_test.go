package linker_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/cursortest"
)

// score counts answers against the truth.
type score struct{ turns, rightTurns, trueLinks, foundLinks, rightLinks int }

// TestRandomHistories builds seeded histories with real git, and knows the truth from how it built them.
// In every other one Backstory is there only at the end. BACKSTORY_HISTORIES sets how many there are.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	const steps, target = 60, 0.99
	count, err := strconv.Atoi(os.Getenv("BACKSTORY_HISTORIES"))
	if err != nil {
		count = 4
	}
	var total score
	for seed := range uint64(count) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newStory(openWorld(t), rand.New(rand.NewPCG(seed, 0)))
			for range steps {
				s.step()
				if seed%2 == 1 && s.random.IntN(6) == 0 {
					s.readAll()
				}
			}
			s.judge(&total)
		})
	}
	for name, figure := range map[string][2]int{
		"turns with the right branch": {total.rightTurns, total.turns},
		"precision of links":          {total.rightLinks, total.foundLinks},
		"recall of links":             {total.rightLinks, total.trueLinks},
	} {
		share := float64(figure[0]) / float64(figure[1])
		t.Logf("%s: %d of %d, %.2f%%", name, figure[0], figure[1], 100*share)
		if !(share >= target) {
			t.Errorf("%s is below %.0f%%", name, 100*target)
		}
	}
}

// judge compares each turn's branch, and the list of each branch that exists, with the truth.
func (s *story) judge(total *score) {
	s.readAll()
	var faults []string
	for _, c := range s.chats {
		for i, turn := range s.Show(s.app, c.ID).Turns {
			want := "-"
			if c.ranOn[i] != nil {
				want = c.ranOn[i].name
			}
			if total.turns++; orNone(turn.Branch) == want {
				total.rightTurns++
			} else {
				faults = append(faults, fmt.Sprintf("turn %d of %s is on %s, not %s", i, c.title, orNone(turn.Branch), want))
			}
		}
	}
	for _, b := range s.branches {
		missing := s.chatsOf(b)
		total.trueLinks += len(missing)
		for _, found := range s.list(s.Repo, b.name) {
			if total.foundLinks++; missing[found.Title] {
				total.rightLinks++
			} else {
				faults = append(faults, fmt.Sprintf("%s is on %s", found.Title, b.name))
			}
			delete(missing, found.Title)
		}
		for title := range missing {
			faults = append(faults, fmt.Sprintf("%s is missing from %s", title, b.name))
		}
	}
	if len(faults) > 0 {
		s.t.Logf("%s\nafter:\n%s", strings.Join(faults, "\n"), strings.Join(s.diary, "\n"))
	}
}

// chatsOf is the truth: the chats that ran on a branch, or wrote lines that were committed on it or are waiting to be.
func (s *story) chatsOf(b *branch) map[string]bool {
	titles := map[string]bool{}
	for _, c := range s.chats {
		waiting := slices.ContainsFunc(s.trees, func(tree *tree) bool { return tree.on == b && slices.Contains(tree.uncommitted, c) })
		if waiting || slices.Contains(c.ranOn, b) || slices.Contains(b.writers, c) {
			titles[c.title] = true
		}
	}
	return titles
}

type storyChat struct {
	*cursortest.Chat
	title string
	tree  *tree
	// ranOn has each turn's branch, and nil for a detached HEAD.
	ranOn []*branch
}
