package app

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

// lossWords names each loss, and what comes next.
var lossWords = map[index.Loss]string{
	index.LostChats:        "chats or turns (they are read again, unless their agent no longer has them)",
	index.LostFetched:      "chats fetched from pull requests (fetch them again)",
	index.LostSettings:     "privacy choices and consent to automatic sync (choose them again)",
	index.LostForgotten:    "the list of forgotten chats (forget any that come back)",
	index.LostExclusions:   "the list of chats excluded from Opik (exclude them again)",
	index.LostRepositories: "the list of repositories, with the choices made for each (choose local-only and automatic sync again)",
	index.LostManualLinks:  "manual links (link and unlink those chats again)",
	index.LostTimelines:    "saved branch timelines (they are read again, as far as git's reflogs go back)",
	index.LostOldLinks:     "links to commits and checkouts (they are found again where those still exist)",
	index.LostTicks:        "ticks for attaching (check the next preview)",
	index.LostAttachments:  "the record of attached chats (the next attach reads it from the comment)",
	index.LostLedger:       "the record of syncs (the next sync reads it from Opik, and makes no duplicates)",
}

func (a *App) reportRepair(repair index.Repair) {
	problem := protocol.Problem{Kind: protocol.ProblemDamagedIndex, Message: repairMessage(repair)}
	a.window.addNotice(problem)
	a.warn(problem)
}

func repairMessage(repair index.Repair) string {
	sentences := []string{"Backstory's file of links and choices was damaged, and has been rebuilt."}
	switch {
	case repair.Missing:
		sentences[0] = "Backstory's file of links and choices was missing, and has been made anew."
	case repair.SetAside == "" && repair.Archive:
		sentences[0] = "Backstory's archive of chats has been rebuilt, to fit its file of links and choices."
	case repair.SetAside == "":
		sentences[0] = "Backstory's file of links and choices has lost its latest changes, so all links are worked out again."
	case repair.Archive:
		sentences[0] = "Backstory's archive of chats was damaged, and has been rebuilt."
	}
	if len(repair.Lost) == 0 {
		sentences = append(sentences, "Nothing was lost.")
	} else {
		losses := lists.Map(repair.Lost, func(loss index.Loss) string { return lossWords[loss] })
		sentences = append(sentences, "Some of this may be lost: "+strings.Join(losses, "; ")+".", "All else was kept.")
	}
	if repair.LocalOnly {
		sentences = append(sentences, "Nothing leaves this machine until you have checked "+advice.CheckPrivacy+"; then "+advice.OpenMachine+".")
	}
	if repair.SetAside != "" {
		sentences = append(sentences, "The damaged file is "+repair.SetAside)
	}
	return strings.Join(sentences, " ")
}

// noteBehind is told why a request could not bring the index up to date, or nil once one could.
func (a *App) noteBehind(cause *index.UnwritableError) {
	if cause == nil {
		if !a.window.IsWatching() { // a watcher goes by its own rounds
			a.window.setTrouble(nil)
		}
	} else if problem := catalog.Outdated(cause); a.window.setTrouble(problem) {
		a.warn(*problem)
	}
}

// Outdated reports whether the last request had to answer from an index that could not be written.
func (s *Service) Outdated() bool {
	return slices.ContainsFunc(s.window.Problems(), func(problem protocol.Problem) bool { return problem.Kind == protocol.ProblemOutdated })
}

// The first check waits until a window has long had its chats.
const firstVerify, verifyInterval = 15 * time.Minute, 24 * time.Hour

// verifyInBackground finds what the disk itself has damaged, which no seal shows.
func (s *Service) verifyInBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for clock.Pause(ctx, firstVerify); ctx.Err() == nil; clock.Pause(ctx, verifyInterval) {
			_ = s.inBackground(ctx, func(a *App) error { return a.index.Verify(ctx) }) // the watcher reports trouble with the index
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
