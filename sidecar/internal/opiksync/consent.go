package opiksync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/outbound"
)

const consentsSetting = "opik.auto"

// consent is the user's word that one repository's turns may go to one destination as they finish.
// The JSON names are a storage format.
type consent struct {
	Destination string    `json:"destination"`
	Since       time.Time `json:"since"`
	// Agents are those whose chats the user was asked about. None means Cursor.
	Agents []string `json:"agents,omitempty"`
	// ByCommand means that a terminal's settings named the destination, and not an editor's.
	ByCommand bool `json:"byCommand,omitempty"`
	// TurnCounts says how long the chats were then, for those whose turns may carry no time.
	TurnCounts map[string]int `json:"turnCounts,omitempty"`
}

// A turn that Cursor does not mark as finished is taken to be after a quiet time, which is longer while a tool runs.
const (
	quietTime         = 2 * time.Minute
	quietTimeWithTool = 30 * time.Minute
)

// SetAutoSync turns the sending of each finished turn on or off, for a repository and the destination in use.
func (s *Syncer) SetAutoSync(ctx context.Context, params protocol.AutoSyncParams) (protocol.None, error) {
	w, err := s.Catalog.Workspace(ctx, params.Folder)
	if err != nil {
		return protocol.None{}, err
	}
	defer s.Notify()
	if !params.Enabled {
		return protocol.None{}, s.changeConsents(ctx, func(consents map[int64]consent) { delete(consents, w.RepoID) })
	}
	if err := s.FollowDestination(ctx); err != nil {
		return protocol.None{}, err
	}
	given, err := s.newConsent(ctx, w.RepoID)
	if err != nil {
		return protocol.None{}, err
	}
	return protocol.None{}, s.changeConsents(ctx, func(consents map[int64]consent) {
		if consents[w.RepoID].Destination != given.Destination {
			consents[w.RepoID] = given
		}
	})
}

// WithdrawConsents turns automatic sync off, so that turns from a local-only time do not leave after it.
func (s *Syncer) WithdrawConsents(ctx context.Context, choices outbound.Choices) error {
	_, err := s.endConsents(ctx, func(repoID int64, _ consent) bool { return choices.Refusal(repoID) != nil })
	return err
}

// endConsents writes only if there is one to end.
func (s *Syncer) endConsents(ctx context.Context, over func(repoID int64, given consent) bool) (ended bool, err error) {
	var consents map[int64]consent
	err = s.Store.Setting(ctx, consentsSetting, &consents)
	before := len(consents)
	if maps.DeleteFunc(consents, over); err != nil || len(consents) == before {
		return false, err
	}
	return true, s.changeConsents(ctx, func(consents map[int64]consent) { maps.DeleteFunc(consents, over) })
}

func (s *Syncer) changeConsents(ctx context.Context, change func(map[int64]consent)) error {
	consents := map[int64]consent{}
	return s.Store.ChangeSetting(ctx, consentsSetting, &consents, func() error {
		change(consents)
		return nil
	})
}

func (s *Syncer) newConsent(ctx context.Context, repoID int64) (consent, error) {
	if err := s.Gate.Allow(ctx, repoID); err != nil {
		return consent{}, err
	}
	config, err := connectedOpik(s.Sources(ctx))
	if err != nil {
		return consent{}, err
	}
	ids, err := s.Links.ChatsInRepo(ctx, repoID)
	if err != nil {
		return consent{}, err
	}
	rows, err := s.Store.Rows(ctx, ids)
	given := consent{
		Destination: config.Destination(), Since: s.Now(), Agents: []string{chat.AgentCursor.ID()}, ByCommand: !s.InWindow(), TurnCounts: map[string]int{},
	}
	for _, row := range rows {
		if row.Source != chat.SourceIDE {
			given.TurnCounts[row.ID] = row.TurnCount
		}
	}
	return given, err
}

// consents returns those that were given for the destination in use, by repository.
func (s *Syncer) consents(ctx context.Context) (map[int64]consent, error) {
	if err := s.FollowDestination(ctx); err != nil {
		return nil, err
	}
	var consents map[int64]consent
	if err := s.Store.Setting(ctx, consentsSetting, &consents); err != nil || len(consents) == 0 {
		return nil, err
	}
	destination := s.inUse(ctx).Destination()
	maps.DeleteFunc(consents, func(_ int64, given consent) bool { return given.Destination != destination })
	return consents, nil
}

// AutoSyncOn is asked by whoever works in the repository, and so first ends a consent that is for elsewhere.
func (s *Syncer) AutoSyncOn(ctx context.Context, repoID int64) bool {
	_ = s.endIfElsewhere(ctx, repoID) // such a consent is off here anyway, and the next look tries again
	consents, _ := s.consents(ctx)    // what cannot be read sends nothing, so it is off
	_, on := consents[repoID]
	return on
}

// holdBack lets through the turns that consent allows, once they have finished.
func (c consent) holdBack(now time.Time) holdBack {
	return func(o *outgoing) (unfinished bool) {
		o.thread = withRefusedHeld(o.thread, o.record)
		due := o.record.Due(o.thread)
		for position := range o.thread.Turns {
			turn := &o.thread.Turns[position]
			if !c.allows(o, position) {
				turn.Hold = true
			} else if position == len(o.thread.Turns)-1 && slices.Contains(due, position) && !o.lastTurnFinished(now) {
				turn.Hold, unfinished = true, true
			}
		}
		return unfinished
	}
}

// allows takes the turns that finished after consent. An earlier one is only kept up to date as it was asked for:
// what it has gained since is from a time when automatic sync was off.
func (c consent) allows(o *outgoing, position int) bool {
	turn := o.thread.Turns[position]
	entry, asked := o.record.Turns[turn.ID]
	switch {
	case len(c.Agents) > 0 && !slices.Contains(c.Agents, chat.AgentCursor.ID()):
		return false
	case o.readmitted.follows(turn, o.work[position].Turn()):
		return entry.State == opik.Sent && entry.Body == turn.Body
	default:
		// A ledger from before bodies were noted has none.
		return c.covers(o.family[0], position) || asked && cmp.Or(entry.Body, turn.Body) == turn.Body
	}
}

func (c consent) covers(whole *chat.Chat, position int) bool {
	if at := lastActivity(&whole.Turns[position]); !at.IsZero() {
		return !at.Before(c.Since)
	}
	if count, existed := c.TurnCounts[whole.ID]; existed {
		return position >= count
	}
	return !whole.Turns[position].Copied && !cmp.Or(whole.CreatedAt, whole.UpdatedAt).Before(c.Since)
}

func (o *outgoing) lastTurnFinished(now time.Time) bool {
	work := o.work[len(o.work)-1]
	quiet, active := quietTime, o.row.UpdatedAt
	for _, each := range work.All() {
		active = clock.Latest(active, lastActivity(each.Turn()))
	}
	if steps := work.Turn().Steps; len(steps) > 0 && steps[len(steps)-1].Tool != nil && steps[len(steps)-1].Tool.Status == chat.StatusLoading {
		quiet = quietTimeWithTool
	}
	return work.Turn().Finished || now.Sub(active) >= quiet
}
