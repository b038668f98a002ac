package opiksync

import (
	"context"
	"maps"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/outbound"
)

// readmission marks the end of a chat's exclusion, or of local-only. Automatic sync does not reach back past it.
// The JSON names are a storage format.
type readmission struct {
	At time.Time `json:"at"`
	// TurnIDs are the turns that the chat had then, since they may carry no time.
	TurnIDs []string `json:"turnIds,omitempty"`
	// AskedFor lists the destinations to which the user has since synced the chat by hand.
	AskedFor []string `json:"askedFor,omitempty"`
}

func readmissionSetting(chatID string) string { return "opik.readmitted " + chatID }

// ExcludeFromOpik keeps chats from being sent, or lets them be sent again. What Opik already has stays there.
func (s *Syncer) ExcludeFromOpik(ctx context.Context, params protocol.ExcludeParams) (protocol.None, error) {
	ids, err := s.resolveThreads(ctx, params.IDs)
	if err == nil && !params.Excluded {
		err = s.readmit(ctx, ids)
	}
	if err != nil {
		return protocol.None{}, err
	}
	defer s.Notify()
	return protocol.None{}, s.Store.SetExcluded(ctx, ids, params.Excluded)
}

// readmit comes before the exclusion is lifted, so that no window sends the chats in between.
func (s *Syncer) readmit(ctx context.Context, ids []string) error {
	excluded, err := s.Store.Excluded(ctx, ids)
	if err != nil {
		return err
	}
	rows, err := s.Store.Rows(ctx, excluded)
	if err != nil {
		return err
	}
	for _, row := range rows {
		family, err := s.Catalog.Family(ctx, row.ID)
		if err != nil {
			return err
		}
		if err := s.markReadmitted(ctx, family[0]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Syncer) markReadmitted(ctx context.Context, c *chat.Chat) error {
	mark := readmission{At: s.Now(), TurnIDs: lists.Map(c.Turns, func(turn chat.Turn) string { return turn.ID })}
	return s.Store.SetSetting(ctx, readmissionSetting(c.ID), mark)
}

// ReadmitLocalOnly comes before local-only is lifted anywhere, so that automatic sync does not reach back for the chats
// that it kept on the machine.
func (s *Syncer) ReadmitLocalOnly(ctx context.Context) error {
	var consents map[int64]consent
	if err := s.Store.Setting(ctx, consentsSetting, &consents); err != nil || len(consents) == 0 {
		return err
	}
	if err := s.Catalog.CatchUp(ctx); err != nil {
		return err
	}
	for repoID, given := range consents {
		ids, err := s.changedChats(ctx, repoID, given)
		if err != nil {
			return err
		}
		for _, id := range ids {
			family, err := s.Catalog.Family(ctx, id)
			if err == nil {
				_, err = s.Gate.Admit(ctx, family, outbound.Asked{})
			}
			if protocol.IsProblem(err, protocol.ProblemLocalOnly) {
				err = s.markReadmitted(ctx, family[0])
			}
			if err != nil && !outbound.IsWithheld(err) {
				return err
			}
		}
	}
	return nil
}

// holdCopiesOfExcluded keeps back the turns that a fork took over from a chat that is excluded.
func (r *syncRun) holdCopiesOfExcluded(ctx context.Context, o *outgoing) error {
	if r.named || !slices.ContainsFunc(o.family[0].Turns, func(turn chat.Turn) bool { return turn.Copied }) {
		return nil
	}
	origins, err := r.Store.Origins(ctx, o.row.ID)
	if err != nil {
		return err
	}
	excluded, err := r.Store.Excluded(ctx, lists.Distinct(slices.Concat(slices.Collect(maps.Values(origins))...)))
	for i, turn := range o.thread.Turns {
		o.thread.Turns[i].Hold = slices.ContainsFunc(origins[turn.ID], func(id string) bool { return slices.Contains(excluded, id) })
	}
	return err
}

// readmission is zero for a chat that was never excluded, or whose earlier turns the user has asked for.
func (l ledger) readmission(ctx context.Context, chatID string) (mark readmission, err error) {
	if err = l.store.Setting(ctx, readmissionSetting(chatID), &mark); slices.Contains(mark.AskedFor, l.config.Destination()) {
		return readmission{}, err
	}
	return mark, err
}

// noteAsked lifts a readmission for this destination, so that automatic sync finishes a sync by hand that fails.
func (l ledger) noteAsked(ctx context.Context, chatID string) error {
	mark, err := l.readmission(ctx, chatID)
	if err != nil || mark.At.IsZero() {
		return err
	}
	return l.store.ChangeSetting(ctx, readmissionSetting(chatID), &mark, func() error {
		mark.AskedFor = append(mark.AskedFor, l.config.Destination())
		return nil
	})
}

// follows reports whether the turn began before the chat was allowed again.
func (m readmission) follows(outline opik.Turn, turn *chat.Turn) bool {
	return slices.Contains(m.TurnIDs, outline.ID) || slices.Contains(m.TurnIDs, outline.FormerID) ||
		!turn.StartedAt.IsZero() && turn.StartedAt.Before(m.At)
}
