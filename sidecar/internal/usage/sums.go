package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/wire"
)

// chatUsage is what one chat used, less what it copied from another.
type chatUsage struct {
	head *chat.Chat
	// root is the listed chat: this one, or the one that it is a subagent of.
	root  index.Row
	repo  string
	turns []turnUsage
	costs []chat.Cost
	// side is that of the chat as a whole.
	side side
}

type turnUsage struct {
	id, branch, model, day string
	side                   side
	tokens                 *chat.Tokens
}

// rowKey names a row. It is zero for the turns that have no known branch, model, day or fate.
type rowKey struct{ name, repo string }

type sum struct {
	protocol.UsageRow
	chats map[string]bool
}

// sums adds chats up into the rows of a report.
type sums struct {
	by    protocol.UsageGrouping
	since time.Time
	fates map[linker.TurnID]protocol.Fate

	rows    map[rowKey]*sum
	total   sum
	unsplit float64
	// undated and straddling are left out, since they may be from before since.
	undated    int
	straddling float64
	// contexts are by chat. Its subagents may give it a row when it has none itself.
	contexts map[string]*protocol.ContextUsage
}

func newSums(by protocol.UsageGrouping) *sums {
	return &sums{by: by, rows: map[rowKey]*sum{}, total: sum{chats: map[string]bool{}}, contexts: map[string]*protocol.ContextUsage{}}
}

func (s *sums) keyOf(used chatUsage, turn turnUsage) rowKey {
	switch {
	case s.by == protocol.ByModel:
		return rowKey{name: turn.model}
	case s.by == protocol.ByDay:
		return rowKey{name: turn.day}
	case s.by == protocol.ByChat:
		return rowKey{name: used.root.ID}
	case s.by == protocol.ByAgent:
		return rowKey{name: used.root.Agent.ID()}
	case s.by == protocol.ByLanded:
		return rowKey{name: string(s.fates[linker.TurnID{Chat: used.head.ID, Turn: turn.id}])}
	case turn.branch == "":
		return rowKey{}
	default:
		return rowKey{turn.branch, used.repo}
	}
}

func (s *sums) row(key rowKey) *sum {
	if s.rows[key] == nil {
		row := protocol.UsageRow{Name: protocol.Known(key.name), Repo: protocol.Known(key.repo)}
		s.rows[key] = &sum{row, map[string]bool{}}
	}
	return s.rows[key]
}

func (s *sums) add(used chatUsage) {
	// Cursor prices a chat for each model, so each price covers that model's turns.
	priced := make([]bool, len(used.turns))
	inRow := make([]bool, len(used.turns))
	for _, cost := range used.costs {
		covered := turnsCovered(used, cost)
		if side := sideOfCost(used, covered); side != inside {
			if side == either {
				s.straddling += cost.Cents
			}
			continue
		}
		key, split := s.rowOfCost(used, cost, covered)
		for _, i := range covered {
			priced[i] = true
			inRow[i] = inRow[i] || split && s.keyOf(used, used.turns[i]) == key
		}
		s.total.addCost(used, cost.Cents)
		if split {
			s.row(key).addCost(used, cost.Cents)
		} else {
			s.unsplit += cost.Cents
		}
	}
	for i, turn := range used.turns {
		switch turn.side {
		case inside:
			s.total.addTurn(used, turn, priced[i])
			s.row(s.keyOf(used, turn)).addTurn(used, turn, inRow[i])
		case either:
			s.undated++
		case before:
		}
	}
	if s.by == protocol.ByChat {
		s.describeChat(used)
	}
}

func (s *sums) describeChat(used chatUsage) {
	if used.head.ID == used.root.ID {
		s.contexts[used.root.ID] = wire.Context(used.head.Context)
	}
	if key := s.keyOf(used, turnUsage{}); s.rows[key] != nil || s.since.IsZero() {
		row := s.row(key)
		row.Title, row.Context = &used.root.Title, s.contexts[used.root.ID]
		row.chats[used.root.ID], s.total.chats[used.root.ID] = true, true
	}
}

// turnsCovered gives the turns of a cost's model. If no turn names it, they are those whose model has no price.
func turnsCovered(used chatUsage, cost chat.Cost) []int {
	var named, unpriced []int
	for i, turn := range used.turns {
		if turn.model == cost.Model {
			named = append(named, i)
		} else if !slices.ContainsFunc(used.costs, func(other chat.Cost) bool { return other.Model == turn.model }) {
			unpriced = append(unpriced, i)
		}
	}
	if len(named) > 0 {
		return named
	}
	return unpriced
}

// rowOfCost finds the one row that a cost belongs to. It is never shared out by a guess.
func (s *sums) rowOfCost(used chatUsage, cost chat.Cost, covered []int) (key rowKey, ok bool) {
	if s.by == protocol.ByModel || s.by == protocol.ByChat || s.by == protocol.ByAgent {
		return s.keyOf(used, turnUsage{model: cost.Model}), true
	}
	keys := map[rowKey]bool{}
	for i, turn := range used.turns {
		if len(covered) == 0 || slices.Contains(covered, i) {
			key = s.keyOf(used, turn)
			keys[key] = true
		}
	}
	return key, len(keys) == 1
}

func (s *sum) addCost(used chatUsage, cents float64) {
	s.chats[used.root.ID] = true
	s.CostCents = cmp.Or(s.CostCents, new(float64))
	*s.CostCents += cents
}

func (s *sum) addTurn(used chatUsage, turn turnUsage, priced bool) {
	s.chats[used.root.ID] = true
	s.Turns++
	if priced {
		s.TurnsWithCost++
	}
	if turn.tokens != nil {
		s.Tokens = cmp.Or(s.Tokens, &protocol.Tokens{})
		(*chat.Tokens)(s.Tokens).Add(*turn.tokens)
		s.TurnsWithTokens++
	}
}

var fateOrder = []protocol.Fate{protocol.FateDefaultBranch, protocol.FateOtherBranch, protocol.FateUncommitted, protocol.FateGone, protocol.FateNoEdits}

// result has the fates in their order, the latest day first, or else the most turns. The row with no name is last.
func (s *sums) result() protocol.UsageResult {
	keys := slices.SortedFunc(maps.Keys(s.rows), func(a, b rowKey) int {
		if s.by == protocol.ByDay || a.name == "" || b.name == "" {
			return cmp.Compare(b.name, a.name)
		}
		if s.by == protocol.ByLanded {
			return slices.Index(fateOrder, protocol.Fate(a.name)) - slices.Index(fateOrder, protocol.Fate(b.name))
		}
		return cmp.Or(cmp.Compare(s.rows[b].Turns, s.rows[a].Turns), cmp.Compare(a.name, b.name), cmp.Compare(a.repo, b.repo))
	})
	s.total.Chats = len(s.total.chats)
	return protocol.UsageResult{
		By: s.by, Total: s.total.Usage, UnsplitCents: protocol.Known(s.unsplit),
		Since: protocol.Known(s.since), UndatedTurns: s.undated, StraddlingCents: protocol.Known(s.straddling),
		Rows: lists.Map(keys, func(key rowKey) protocol.UsageRow {
			s.rows[key].Chats = len(s.rows[key].chats)
			return s.rows[key].UsageRow
		}),
	}
}
