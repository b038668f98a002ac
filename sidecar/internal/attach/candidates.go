package attach

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
)

// resolveParams checks a request, and turns its prefixes into ids.
func (a *Attacher) resolveParams(ctx context.Context, params protocol.AttachParams) (_ protocol.AttachParams, err error) {
	if params.Mode != "" && !slices.Contains(modes, params.Mode) {
		return params, protocol.NewProblem(protocol.ProblemInvalid, "%q is not a mode; use brief, full or link.", params.Mode)
	}
	params.IDs, params.Choices = slices.Clone(params.IDs), slices.Clone(params.Choices)
	for i := range params.IDs {
		if params.IDs[i], err = a.Catalog.Resolve(ctx, params.IDs[i]); err != nil {
			return params, err
		}
	}
	for i := range params.Choices {
		if params.Choices[i].ChatID, err = a.Catalog.Resolve(ctx, params.Choices[i].ChatID); err != nil {
			return params, err
		}
	}
	return params, nil
}

// loadCandidates reads the chats that are named, on the branch, in the comment, or ticked before.
func (a *Attacher) loadCandidates(ctx context.Context, d *draft) error {
	named := slices.Concat(d.request.IDs, lists.Map(d.request.Choices, func(choice protocol.Choice) string { return choice.ChatID }))
	ids := slices.Concat(named, d.linked, d.there)
	for id, choice := range d.chooser.Chats {
		if choice.Ticked() {
			ids = append(ids, id)
		}
	}
	for _, id := range lists.Distinct(ids) {
		choice := d.chooser.Chats[id]
		onlyListed := choice.Selected != nil && !choice.Ticked() && !slices.Contains(named, id)
		c, err := a.loadCandidate(ctx, d, id, !onlyListed)
		switch {
		case err == nil:
			d.candidates[id] = c
		case slices.Contains(named, id):
			return err
		case protocol.IsProblem(err, protocol.ProblemLocalOnly):
			d.warn("The chat %s reached a local-only repository, and is left out.", id)
		case !protocol.IsProblem(err, protocol.ProblemNotFound):
			return err
		}
	}
	return nil
}

func (a *Attacher) loadCandidate(ctx context.Context, d *draft, id string, reread bool) (*candidate, error) {
	if reread {
		if _, err := a.Catalog.Reread(ctx, id); err != nil {
			return nil, err
		}
	}
	family, err := a.Catalog.Family(ctx, id)
	if err != nil {
		return nil, err
	}
	// Only the chat as a whole is in question here: the chooser asks about its turns.
	every := outbound.Asked{Turns: lists.Map(family[0].Turns, func(turn chat.Turn) string { return turn.ID })}
	_, err = a.Gate.Admit(ctx, family, every)
	unplaced := errors.Is(err, outbound.ErrUnplaced)
	if err != nil && !unplaced {
		return nil, err
	}
	slices.SortStableFunc(family[1:], func(a, b *chat.Chat) int { return a.LastActivity().Compare(b.LastActivity()) })
	for _, subagent := range family[1:] {
		subagent.Links, subagent.Place = family[0].Links, subagent.Place.Under(family[0].Place)
	}
	c := newCandidate(family)
	c.link, c.there, c.unplaced = linkTo(c.Links, d.branchID), slices.Contains(d.there, id), unplaced
	if posted, known := d.record.Chats[id]; known && c.there {
		c.posted = &posted
	}
	return c, nil
}

// ordered gives the candidates oldest first, and those that are only suggested last.
func (d *draft) ordered() []*candidate {
	return slices.SortedFunc(maps.Values(d.candidates), func(a, b *candidate) int {
		return cmp.Or(min(len(a.read), 1)-min(len(b.read), 1), a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
}

const (
	suggestionAge = 30 * 24 * time.Hour
	mostExamined  = 30
	mostSuggested = 5
)

// suggestChats adds recent chats of the repository that are not on the branch, but read its files.
func (a *Attacher) suggestChats(ctx context.Context, d *draft) error {
	ids, err := a.Links.ChatsInRepo(ctx, d.workspace.RepoID)
	if err != nil {
		return err
	}
	ids = lists.Without(ids, d.linked)
	rows, err := a.Store.Rows(ctx, ids[:min(len(ids), mostExamined)])
	if err != nil {
		return err
	}
	files, suggested := d.branchFiles(), 0
	for _, row := range rows {
		if suggested == mostSuggested || row.Removed || a.Now().Sub(row.UpdatedAt) > suggestionAge {
			continue
		}
		c := d.candidates[row.ID]
		if c == nil {
			if c, err = a.loadCandidate(ctx, d, row.ID, false); err != nil {
				continue // a suggestion is not worth a failure
			}
		}
		if name := d.files.firstRead(c.Chat, files); name != "" && !c.there {
			c.read, d.candidates[row.ID] = name, c
			suggested++
		}
	}
	return ctx.Err()
}

// branchFiles are those that the branch's commits change, or that its chats are still at work on.
func (d *draft) branchFiles() map[string]bool {
	files := lists.Set(d.changes.paths())
	for _, c := range d.candidates {
		for _, turn := range c.Turns {
			if c.link == nil || !slices.Contains(turn.Links.WroteIn, d.branchID) {
				continue
			}
			for _, edit := range turn.Edits() {
				files[d.files.name(c.Chat, edit.Path)] = true
			}
		}
	}
	delete(files, "")
	return files
}
