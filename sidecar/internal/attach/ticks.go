package attach

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// ChooseAttach saves ticks. It asks no forge and waits for no preview, so that nothing can come between a click and this.
func (a *Attacher) ChooseAttach(ctx context.Context, params protocol.ChooseParams) (none protocol.None, err error) {
	request := protocol.AttachParams{IDs: params.IDs, Choices: params.Choices, Mode: params.Mode, OpikLinks: params.OpikLinks}
	if request, err = a.resolveParams(ctx, request); err != nil {
		return none, err
	}
	if len(request.IDs) > 0 {
		if err := a.Gate.Allow(ctx, 0, request.IDs...); err != nil {
			return none, err
		}
	}
	branchID, shown, err := a.shownTicked(ctx, params)
	if err != nil {
		return none, err
	}
	removed, err := a.removedTurns(ctx, lists.Map(request.Choices, func(tick protocol.Choice) string { return tick.ChatID }))
	if err != nil {
		return none, err
	}
	defer a.Notify()
	return none, a.Store.ChangeAttachChoices(ctx, branchID, func(choices *index.AttachChoices) {
		applyTicks(choices, request, func(id string) bool { return slices.Contains(shown, id) }, func(id string) []string { return removed[id] })
	})
}

// shownTicked gives the branch that ticks are for, and the chats that the user saw ticked: those of the preview, or
// without one those in the comment.
func (a *Attacher) shownTicked(ctx context.Context, params protocol.ChooseParams) (branchID int64, ids []string, err error) {
	if d := a.previews.find(params.PreviewID); d != nil && d.branchID != 0 {
		return d.branchID, d.shownTicked, nil
	}
	w, err := a.Locate(ctx, location.Parse(params.Folder))
	if err != nil {
		return 0, nil, err
	}
	if branchID, _, err = a.Catalog.BranchChats(ctx, w, params.Branch); err != nil {
		return 0, nil, err
	}
	if branchID == 0 {
		return 0, nil, protocol.NewProblem(protocol.ProblemNoBranch, "Git does not know the branch %s yet, so no choice can be kept for it; commit first.", cmp.Or(params.Branch, w.Branch))
	}
	choices, err := a.Store.AttachChoices(ctx, branchID)
	if err != nil {
		return 0, nil, err
	}
	record, err := a.Store.Attachment(ctx, choices.PullRequest)
	return branchID, record.ChatIDs, err
}

// applyTicks takes in a request's ticks and mode. Applying it twice changes nothing more.
// byRule says whether a chat that the user has neither ticked nor unticked is taken, and removed lists the turns that
// its agent no longer has.
func applyTicks(choices *index.AttachChoices, params protocol.AttachParams, byRule func(chatID string) bool, removed func(chatID string) []string) {
	if params.Mode != "" {
		choices.Mode = params.Mode
	}
	if params.OpikLinks != nil {
		choices.OpikLinks = params.OpikLinks
	}
	for _, id := range params.IDs {
		choices.TickChat(id, true)
	}
	for _, tick := range params.Choices {
		choice := choices.Chats[tick.ChatID]
		if tick.TurnID == "" {
			// Only the chat's own box, where the user sees its turns, asks for more of them than were ticked.
			choice.Selected, choice.OnlyTicked = &tick.Selected, choice.OnlyTicked && !tick.Selected
		} else {
			choice = tickTurn(choice, tick, choice.Ticked() || choice.Selected == nil && byRule(tick.ChatID))
			choice.Restored = lists.Without(choice.Restored, []string{tick.TurnID})
			if tick.Selected && slices.Contains(removed(tick.ChatID), tick.TurnID) {
				choice.Restored = lists.Distinct(append(choice.Restored, tick.TurnID))
			}
		}
		choices.Set(tick.ChatID, choice)
	}
}

func tickTurn(choice index.ChatChoice, tick protocol.Choice, chatTaken bool) index.ChatChoice {
	turns := map[string]bool{}
	maps.Copy(turns, choice.Turns)
	if tick.Selected && !chatTaken {
		choice.Selected, choice.OnlyTicked = new(true), true
		maps.DeleteFunc(turns, func(_ string, ticked bool) bool { return ticked })
	}
	turns[tick.TurnID], choice.Turns = tick.Selected, turns
	return choice
}

// holdBack saves what a preview's request unticks, before anything that may be slow, fail or be cancelled.
func (a *Attacher) holdBack(ctx context.Context, params protocol.AttachParams) error {
	var unticked []protocol.Choice
	for _, tick := range params.Choices {
		unticked = lists.Filter(unticked, func(earlier protocol.Choice) bool {
			return earlier.ChatID != tick.ChatID || earlier.TurnID != tick.TurnID
		})
		if !tick.Selected {
			unticked = append(unticked, tick)
		}
	}
	if len(unticked) == 0 {
		return nil
	}
	_, err := a.ChooseAttach(context.WithoutCancel(ctx), protocol.ChooseParams{Folder: params.Folder, Branch: params.Branch, Choices: unticked})
	if protocol.IsProblem(err, protocol.ProblemNoBranch) {
		return nil // the ticks hold for this request alone
	}
	return err
}

// rememberChoices saves a draft's request. What has been chosen of a chat since the draft was begun is newer, and stays.
func (a *Attacher) rememberChoices(ctx context.Context, d *draft) error {
	defer a.Notify()
	if d.pull != nil && len(d.posted) == 0 && d.record.URL != "" {
		if err := a.noteCommentGone(ctx, d); err != nil {
			return err
		}
	}
	return a.changeChoices(ctx, d, func(choices *index.AttachChoices) {
		newer := maps.Clone(choices.Chats)
		maps.DeleteFunc(newer, func(id string, choice index.ChatChoice) bool {
			return jsonDigest(choice) == jsonDigest(d.saved.Chats[id])
		})
		latest := d.chooser
		latest.AttachChoices = *choices
		latest.apply(d.request, d.candidates)
		*choices = latest.AttachChoices
		choices.PullRequest = d.chooser.PullRequest
		maps.Copy(choices.Chats, newer)
	})
}

// changeChoices saves a change that a draft makes itself, and which therefore does not void it.
func (a *Attacher) changeChoices(ctx context.Context, d *draft, change func(*index.AttachChoices)) error {
	return a.Store.ChangeAttachChoices(ctx, d.branchID, func(choices *index.AttachChoices) {
		current := sameTicks(*choices, d.saved)
		if change(choices); current {
			d.saved = *choices
		}
	})
}
