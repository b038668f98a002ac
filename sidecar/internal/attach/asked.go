package attach

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
)

// asked tells the gate what the user has named of a chat, and what the comment holds of it already.
func (c *chooser) asked(of *candidate) outbound.Asked {
	choice := c.Chats[of.ID]
	asked := outbound.Asked{ByName: choice.Ticked() || of.there, Turns: choice.Restored}
	if of.posted != nil {
		asked.Left = slices.Collect(maps.Keys(of.posted.Turns))
	}
	return asked
}

// warnOfWithheld tells of what the rules would take, and the gate lets out only by name.
func (d *draft) warnOfWithheld(c *candidate) {
	asked, choice := d.chooser.asked(c), d.chooser.Chats[c.ID]
	switch held := len(lists.Without(c.removedTurns(), slices.Concat(asked.Turns, asked.Left))); {
	case held > 0 && d.chooser.takes(c):
		d.warn("%q goes without %s that %s no longer has; only a tick in the editor adds one.", c.DisplayTitle(), english.Plural(held, "turn", ""), c.Agent.Name())
	case c.idle && !d.chooser.takes(c) && choice.Selected == nil && d.chooser.WholeBranch:
		d.warn("%q is left out, since it touched nothing in this repository; "+advice.AddChat+".", c.DisplayTitle(), chat.ShortID(c.ID))
	case c.link == nil || c.there || choice.Selected != nil || !d.chooser.WholeBranch: // no rule would take it
	case c.unplaced:
		d.warn("%q is left out, since it may have run in a local-only repository; name or tick it to add it.", c.DisplayTitle())
	case c.Removed && !c.isMerged(d.branchID):
		d.warn("%q is left out, since %s no longer has it; "+advice.AddChat+".", c.DisplayTitle(), c.Agent.Name(), chat.ShortID(c.ID))
	}
}

// needsNaming reports whether no rule may bring the chat into a comment, or bring more of it.
func (c *candidate) needsNaming() bool { return c.Removed || c.unplaced }

func (c *candidate) removedTurns() []string {
	removed := lists.Filter(c.Turns, func(turn chat.Turn) bool { return turn.Removed })
	return lists.Map(removed, func(turn chat.Turn) string { return turn.ID })
}

// removedTurns gives, by chat, the turns that its agent no longer has.
func (a *Attacher) removedTurns(ctx context.Context, ids []string) (map[string][]string, error) {
	removed := map[string][]string{}
	for _, id := range lists.Distinct(ids) {
		rows, err := a.Store.TurnRows(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if row.Removed {
				removed[id] = append(removed[id], row.ID)
			}
		}
	}
	return removed, nil
}

// losesATurn reports whether one of a draft's turns has been rewound, edited away or deleted with its chat since the draft was made.
func (a *Attacher) losesATurn(ctx context.Context, d *draft) (bool, error) {
	chats, err := a.Store.Rows(ctx, lists.Without(d.next.ChatIDs, d.grounds.removedChats))
	if err != nil || slices.ContainsFunc(chats, func(row index.Row) bool { return row.Removed }) {
		return true, err
	}
	for _, id := range d.next.ChatIDs {
		rows, err := a.Store.TurnRows(ctx, id)
		if err != nil {
			return false, err
		}
		standing := lists.Set(d.grounds.removed[id])
		for _, row := range rows {
			standing[row.ID] = standing[row.ID] || !row.Removed
		}
		for turnID := range d.next.Chats[id].Turns {
			if !standing[turnID] {
				return true, nil
			}
		}
	}
	return false, nil
}
