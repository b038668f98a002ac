package ingest

import (
	"context"
	"time"

	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/source"
)

const (
	shortestDiscoveryRest = time.Second
	shortestListingRest   = 3 * time.Second
	// longestRest keeps one slow run, such as on a cold disk or across a sleep, from putting off the next for long.
	longestRest = 30 * time.Second
	// A commit may become readable only after the files' times have moved, and a second write may not move them.
	// So a version is listed again once it is this old.
	settlesAfter = 2 * time.Second
	// activeFor is how long after its last change a chat or a store is looked at on every glance.
	activeFor = 5 * time.Minute
)

// Survey lists every store that has changed, and marks its new and changed chats as pending.
func (g *Ingester) Survey(ctx context.Context) error {
	_, err := g.survey(ctx, true)
	return err
}

// SurveyAnew is Survey after the index has asked for another listing of stores that have not changed.
func (g *Ingester) SurveyAnew(ctx context.Context) error {
	release, err := g.takeTurn(ctx)
	if err != nil {
		return err
	}
	for _, followed := range g.followed {
		followed.Settled = false
	}
	release()
	return g.Survey(ctx)
}

// Glance is a Survey that is cheap enough to run on every event: it looks at new rows and active chats,
// and at everything else only now and then. It returns the chats that it found changed.
func (g *Ingester) Glance(ctx context.Context) (changed []string, err error) {
	return g.survey(ctx, false)
}

func (g *Ingester) survey(ctx context.Context, asked bool) (changed []string, err error) {
	release, err := g.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()

	due, someVanished := g.storesToSurvey(asked)
	if len(due) == 0 && !someVanished {
		return nil, nil
	}
	defer g.amongProcesses(ctx)()
	saved, err := g.index.Stores(ctx)
	if err != nil {
		return nil, err
	}
	for _, store := range due {
		ids, err := g.surveyStore(ctx, store, saved[store.ID()], asked)
		if err != nil {
			return nil, err
		}
		changed = append(changed, ids...)
	}
	if someVanished {
		err = g.dropDeletedStores(ctx, saved)
	}
	return changed, err
}

// storesToSurvey returns the stores whose files differ from when this process last looked.
func (g *Ingester) storesToSurvey(asked bool) (due []source.Store, someVanished bool) {
	if listener, ok := g.reader.(source.Listener); ok && asked {
		listener.Notice("") // an answer does not rest on events
	}
	everyStore := asked || g.discovery.Due()
	if everyStore {
		defer g.discovery.Ran(time.Now(), shortestDiscoveryRest, longestRest)
		before := len(g.followed)
		g.discover()
		someVanished = asked || len(g.followed) < before || g.discovery == clock.Pacer{}
	}
	for _, store := range g.Stores() {
		followed := g.followed[store.ID()]
		if followed == nil {
			followed = &followedStore{}
			g.followed[store.ID()] = followed
		}
		failed := g.Failure(store.ID()) != nil
		watched := everyStore || store.Kind().Live || time.Since(followed.changedAt) < activeFor
		if !asked && (!watched || g.failedLately(store.ID())) {
			continue
		}
		if failed || store.Version() != followed.Version || followed.hashesDue() || (!followed.Settled && (asked || followed.listing.Due())) {
			due = append(due, store)
		}
	}
	return due, someVanished
}

func (g *Ingester) surveyStore(ctx context.Context, store source.Store, saved index.StoreProgress, asked bool) (changed []string, err error) {
	followed, now := g.followed[store.ID()], time.Now()
	followed.see(store.Version(), saved, now)
	sameReader := saved.ReaderVersion == store.Kind().ReaderVersion
	list := asked || followed.listing.Due() || !sameReader
	if saved.Version == followed.Version && sameReader && (saved.Settled || !list) && !followed.hashesDue() && g.Failure(store.ID()) == nil {
		followed.Settled = saved.Settled
		return nil, nil
	}
	if store.Kind().Side && !list {
		return nil, nil
	}
	err = g.visit(ctx, store, func(pass source.Pass) error {
		look := storeLook{index: g.index, pass: pass, store: store, saved: saved, list: list, pausedChats: &followed.pausedChats}
		survey, err := look.run(ctx)
		if err != nil {
			return err
		}
		if followed.owesHashes = look.spared; look.list {
			followed.listing.Ran(now, shortestListingRest, longestRest)
		}
		survey.Progress.Version, survey.Progress.Since = followed.Version, followed.Since
		survey.Progress.Settled = look.list && (store.Kind().Side || now.Sub(followed.Since).Abs() >= settlesAfter)
		// A glance that found nothing writes nothing, so that other windows are not woken for it.
		if asked || len(survey.Changed)+len(survey.Gone)+len(survey.Notes) > 0 || survey.Progress.Mark != saved.Mark || !sameReader {
			if err := g.index.SaveSurvey(ctx, survey); err != nil {
				return err
			}
		}
		followed.Settled, changed = survey.Progress.Settled, chatIDs(survey.Changed)
		return nil
	})
	return changed, err
}

func (f *followedStore) hashesDue() bool { return f.owesHashes && f.pausedChats.Due() }

// see notes a store's version, and when any process first saw it.
func (f *followedStore) see(version string, saved index.StoreProgress, now time.Time) {
	if version == f.Version {
		return
	}
	if f.Version != "" {
		f.changedAt = now
	}
	f.Version, f.Since, f.Settled = version, now, false
	if version == saved.Version {
		f.Since = saved.Since
	}
}

func (g *Ingester) dropDeletedStores(ctx context.Context, saved map[string]index.StoreProgress) error {
	for id, progress := range saved {
		if g.followed[id] == nil && g.reader.Deleted(progress.Kind, id) {
			if err := g.index.DropStore(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}
