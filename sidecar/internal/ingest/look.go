package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/source"
)

// A row that is rewritten in place moves no rowid, and may keep its length. So recent chats are hashed as well.
const (
	recentChatsPerListing = 20
	recentChatsPerGlance  = 4
	// A chat is hashed on every glance for streamingFor after a change, and then at least after longestHashRest.
	streamingFor, longestHashRest = 3 * time.Second, 5 * time.Second
)

// storeLook compares one store with what the index holds of it.
type storeLook struct {
	index *index.Index
	pass  source.Pass
	store source.Store
	saved index.StoreProgress
	// list asks for a complete listing. One is also made when the mark no longer holds.
	list bool
	// pausedChats, unless it is due, spares the chats that are not streaming. spared tells that it did.
	pausedChats *clock.Pacer
	spared      bool

	survey  index.Survey
	changed map[string]int // positions in survey.Changed
}

func (l *storeLook) run(ctx context.Context) (index.Survey, error) {
	l.survey, l.changed = index.Survey{Store: l.store.ID(), At: time.Now()}, map[string]int{}
	touched, mark, markHolds, err := l.pass.Touched(ctx, l.saved.Mark)
	if err != nil {
		return l.survey, ofStore(err)
	}
	l.list = l.list || !markHolds
	l.survey.Progress = index.StoreProgress{Kind: l.store.Kind().Name, Mark: mark, ReaderVersion: l.store.Kind().ReaderVersion}
	for _, entry := range touched {
		changed := l.mark(entry.ID)
		changed.Stamp = entry.Stamp
		// Many at once are a backlog rather than activity, and are ordered by their own times.
		if len(touched) <= recentChatsPerListing {
			changed.ActiveAt = l.survey.At
			if changed.Fingerprint, err = l.pass.Fingerprint(ctx, entry.ID); err != nil {
				return l.survey, ofStore(err)
			}
		}
	}
	if err := l.compareRecent(ctx); err != nil || !l.list {
		return l.survey, err
	}
	return l.survey, l.compareListing(ctx)
}

func (l *storeLook) mark(id string) *index.Entry {
	if _, ok := l.changed[id]; !ok {
		l.changed[id] = len(l.survey.Changed)
		l.survey.Changed = append(l.survey.Changed, index.Entry{ChatID: id})
	}
	return &l.survey.Changed[l.changed[id]]
}

func (l *storeLook) compareRecent(ctx context.Context) error {
	limit := recentChatsPerGlance
	if l.list {
		limit = recentChatsPerListing
	}
	recent, err := l.index.RecentEntries(ctx, l.store.ID(), limit)
	if err != nil {
		return err
	}
	pausedToo := l.list || l.pausedChats.Due()
	if pausedToo && !l.list {
		defer l.pausedChats.Ran(time.Now(), 0, longestHashRest)
	}
	for i, entry := range recent {
		if !l.list && i > 0 && time.Since(entry.ActiveAt) > activeFor {
			break
		}
		if _, known := l.changed[entry.ChatID]; known {
			continue
		}
		if !pausedToo && time.Since(entry.ActiveAt) > streamingFor {
			l.spared = true
			continue
		}
		fingerprint, err := l.pass.Fingerprint(ctx, entry.ChatID)
		if err != nil {
			return ofStore(err)
		}
		if fingerprint = cmp.Or(fingerprint, "gone"); fingerprint != entry.Fingerprint {
			changed := l.mark(entry.ChatID)
			changed.Fingerprint = fingerprint
			if entry.Fingerprint != "" {
				changed.ActiveAt = l.survey.At
			}
		}
	}
	return nil
}

func (l *storeLook) compareListing(ctx context.Context) error {
	stamps, err := l.index.Stamps(ctx, l.store.ID())
	if err != nil {
		return err
	}
	listed, err := l.pass.List(ctx)
	if err != nil {
		return ofStore(err)
	}
	l.survey.Notes = map[string]source.Note{}
	present := make(map[string]bool, len(listed))
	for _, entry := range listed {
		if entry.Note != nil {
			l.survey.Notes[entry.ID] = *entry.Note
			continue
		}
		present[entry.ID] = true
		if stamp, known := stamps[entry.ID]; !known || stamp != entry.Stamp || l.saved.ReaderVersion < l.store.Kind().ReaderVersion {
			l.mark(entry.ID).Stamp = entry.Stamp
		}
	}
	if slices.ContainsFunc(listed, func(entry source.Entry) bool { return entry.Damaged }) {
		return nil
	}
	for id := range stamps {
		if !present[id] {
			l.survey.Gone = append(l.survey.Gone, id)
		}
	}
	return nil
}
