package opiksync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

const consentsSetting = "opik.auto"

// consent is the user's word that one repository's turns may go to one destination as they finish.
// The JSON names are a storage format.
type consent struct {
	Destination string    `json:"destination"`
	Since       time.Time `json:"since"`
	// Agents are those whose chats the user was asked about. None means Cursor.
	Agents []string `json:"agents,omitempty"`
	// Added has the start of each agent, by id, that was agreed to after Since.
	Added map[string]time.Time `json:"added,omitempty"`
	// ByCommand means that a terminal's settings named the destination, and not an editor's.
	ByCommand bool `json:"byCommand,omitempty"`
	// TurnCounts says how long the chats were at their agent's start, for those whose turns may carry no time.
	TurnCounts map[string]int `json:"turnCounts,omitempty"`
}

// A turn that its agent does not mark as finished is taken to be after a quiet time, which is longer while a tool runs.
const (
	quietTime         = 2 * time.Minute
	quietTimeWithTool = 30 * time.Minute
)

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

func (c consent) agents() []chat.Agent {
	return lists.Filter(chat.Agents, func(agent chat.Agent) bool {
		return slices.Contains(c.Agents, agent.ID()) || len(c.Agents) == 0 && agent == chat.AgentCursor
	})
}

// startFor is when the user agreed to an agent's turns, if they have.
func (c consent) startFor(agent chat.Agent) (since time.Time, agreed bool) {
	return cmp.Or(c.Added[agent.ID()], c.Since), slices.Contains(c.agents(), agent)
}

// widened adds the agents of a later consent that c lacks, each from that later time on.
func (c consent) widened(later consent) consent {
	c.Agents, c.Added, c.TurnCounts = lists.Map(c.agents(), chat.Agent.ID), clone(c.Added), clone(c.TurnCounts)
	for _, id := range lists.Without(later.Agents, c.Agents) {
		c.Agents, c.Added[id] = append(c.Agents, id), later.Since
	}
	maps.Copy(c.TurnCounts, later.TurnCounts)
	return c
}

func clone[V any](m map[string]V) map[string]V { return maps.Collect(maps.All(m)) }

// takeOut ends a repository's consent for some agents, and all of it if no other is left.
func takeOut(consents map[int64]consent, repoID int64, agents []chat.Agent) {
	given, on := consents[repoID]
	if given.Agents = lists.Map(lists.Without(given.agents(), agents), chat.Agent.ID); on && len(given.Agents) > 0 {
		consents[repoID] = given
	} else {
		delete(consents, repoID)
	}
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
	since, agreed := c.startFor(o.row.Agent)
	switch {
	case !agreed:
		return false
	case o.readmitted.follows(turn, o.work[position].Turn()):
		return entry.State == opik.Sent && entry.Body == turn.Body
	default:
		// A ledger from before bodies were noted has none.
		return c.covers(o.family[0], position, since) || asked && cmp.Or(entry.Body, turn.Body) == turn.Body
	}
}

func (c consent) covers(whole *chat.Chat, position int, since time.Time) bool {
	if at := lastActivity(&whole.Turns[position]); !at.IsZero() {
		return !at.Before(since)
	}
	if count, existed := c.TurnCounts[whole.ID]; existed {
		return position >= count
	}
	return !whole.Turns[position].Copied && !cmp.Or(whole.CreatedAt, whole.UpdatedAt).Before(since)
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
