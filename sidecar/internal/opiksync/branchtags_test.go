package opiksync_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

// branchTags are those of a chat's first turn.
func (w *opikWorld) branchTags(c *cursortest.Chat) []string {
	return lists.Filter(w.server.Thread(c.ID)[0].Tags, func(tag string) bool {
		return !strings.Contains(tag, ":") && !slices.Contains([]string{"recent", "historical"}, tag)
	})
}

func TestATraceGainsTheBranchThatItsLinesLandOn(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("Do it", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...)).Turn("Explain it")
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.branchTags(c), []string{"main"})
	id := w.server.Thread(c.ID)[0].ID

	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Commit("Add tax")
	w.clock.Advance(48 * time.Hour) // too old for a batch
	result := w.sync(protocol.SyncParams{})
	apptest.Equal(t, []int{result.Sent, result.Updated, result.Unchanged}, []int{0, 1, 1})
	apptest.Equal(t, w.branchTags(c), []string{"main", "tax"})
	traces := w.server.Thread(c.ID)
	apptest.Equal(t, []any{len(traces), traces[0].ID, slices.Contains(traces[1].Tags, "tax")}, []any{2, id, false})

	w.server.TakeRequests()
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, len(w.server.TakeRequests()), 0)

	w.Repo.Git("branch", "-m", "vat")
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.branchTags(c), []string{"main", "vat"})
}

func TestABranchTagGoesWithUncommittedLines(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("Do it", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...))
	w.Repo.Git("switch", "-c", "tax")
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.branchTags(c), []string{"main", "tax"})

	w.Repo.Remove("a.go")
	w.sync(protocol.SyncParams{IDs: []string{c.ID}})
	apptest.Equal(t, w.branchTags(c), []string{"main"})
}

func TestABranchThatLinesLandedOnIsRedacted(t *testing.T) {
	w := newOpikWorld(t)
	w.setPrivacy(protocol.SetPrivacyParams{AddPatterns: []string{"nightjar"}})
	c := w.Chat("tax").Turn("Do it", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...))
	w.Repo.Git("switch", "-c", "fix/nightjar")
	w.Repo.Commit("Add tax")
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.branchTags(c), []string{"main", "fix/[REDACTED]"})
	apptest.Equal(t, strings.Contains(fmt.Sprint(w.server.TakeRequests()), "nightjar"), false)
}

func TestAutoSyncFollowsABranchTag(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	w.Git.Now = w.clock.Now()
	c := w.Chat("tax").Turn("Do it", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...))
	w.after(time.Hour)
	apptest.Equal(t, w.branchTags(c), []string{"main"})

	w.Repo.Git("switch", "-c", "tax")
	w.after(quiet)
	apptest.Equal(t, w.branchTags(c), []string{"main", "tax"})
}
