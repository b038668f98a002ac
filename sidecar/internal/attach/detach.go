package attach

import (
	"context"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

// Detach takes chats off a pull request, open or closed: all of them, when none is named.
func (a *Attacher) Detach(ctx context.Context, params protocol.DetachParams) (protocol.AttachResult, error) {
	return a.AskAndDetach(ctx, params, func(protocol.PullRequest) error { return nil })
}

// AskAndDetach is Detach that first shows confirm the pull request, and stops at its error.
func (a *Attacher) AskAndDetach(ctx context.Context, params protocol.DetachParams, confirm func(protocol.PullRequest) error) (none protocol.AttachResult, err error) {
	d, err := a.openDraft(ctx, params.Folder, params.Branch, params.PullRequest)
	if err != nil {
		return none, err
	}
	defer func() { _ = d.git.Close() }()
	if err := a.findPullToDetach(ctx, d, params); err != nil {
		return none, err
	}
	if err := confirm(d.pull.PullRequest); err != nil {
		return none, err
	}
	unlock, err := a.lockPull(ctx, d.pull)
	if err != nil {
		return none, err
	}
	defer unlock()
	if d.posted, err = d.pull.Comments(ctx); err != nil {
		return none, err
	}
	if err := a.loadRecord(ctx, d, &d.pull.PullRequest); err != nil {
		return none, err
	}
	branchIDs, err := a.turnToPostingBranch(ctx, d)
	if err != nil {
		return none, err
	}
	if len(params.IDs) == 0 {
		return a.detachAll(ctx, d, branchIDs)
	}
	return a.detachSome(ctx, d, branchIDs, params.IDs)
}

// turnToPostingBranch makes the draft that of the branch that the comment was posted from, which need not be checked out.
// It gives the branches that would post there again, and so must remember a detach.
func (a *Attacher) turnToPostingBranch(ctx context.Context, d *draft) (branchIDs []int64, err error) {
	name, err := a.BranchName(ctx, d.workspace, d.record.BranchID)
	if err != nil || name == "" || name == d.workspace.Branch {
		return []int64{d.branchID}, err
	}
	if branchIDs = []int64{d.record.BranchID}; !d.otherBranch {
		branchIDs = append(branchIDs, d.branchID)
	}
	d.turnTo(name)
	return branchIDs, a.loadBranch(ctx, d)
}

func (a *Attacher) changeChoicesOf(ctx context.Context, branchIDs []int64, change func(*index.AttachChoices)) error {
	for _, id := range branchIDs {
		if err := a.Store.ChangeAttachChoices(ctx, id, change); err != nil {
			return err
		}
	}
	return nil
}

// findPullToDetach falls back on the one last used, which need not be the branch's own.
func (a *Attacher) findPullToDetach(ctx context.Context, d *draft, params protocol.DetachParams) error {
	err := a.findDraftPull(ctx, d, params.PullRequest, params.Repo, true)
	if last := d.chooser.PullRequest; params.PullRequest == 0 && last != nil && protocol.IsProblem(err, protocol.ProblemNoPullRequest) {
		return a.findDraftPull(ctx, d, last.Number, last.Repo, true)
	}
	return err
}

// detachAll starts over: the next attach takes the branch's chats again, less the chats and turns that were held back.
func (a *Attacher) detachAll(ctx context.Context, d *draft, branchIDs []int64) (protocol.AttachResult, error) {
	if len(d.posted) == 0 {
		d.warn("There was no comment of yours to take off.")
	}
	d.next = recordOf(nil)
	result, err := a.publish(ctx, d)
	if err != nil {
		return result, err
	}
	return result, a.changeChoicesOf(ctx, branchIDs, func(choices *index.AttachChoices) {
		choices.WholeBranch = false
		for id := range choices.Chats {
			choices.DropTick(id)
		}
	})
}

func (a *Attacher) detachSome(ctx context.Context, d *draft, branchIDs []int64, prefixes []string) (none protocol.AttachResult, err error) {
	// The record knows of a chat that a detach, cut short, left in a later comment.
	known := lists.Union(d.there, d.record.ChatIDs)
	ids, err := lists.Try(ctx, prefixes, func(ctx context.Context, prefix string) (string, error) { return a.resolveAmong(ctx, prefix, known) })
	if err != nil {
		return none, err
	}
	if err := a.changeChoicesOf(ctx, branchIDs, func(choices *index.AttachChoices) {
		for _, id := range ids {
			choices.TickChat(id, false)
		}
	}); err != nil {
		return none, err
	}
	staying := lists.Without(d.there, ids)
	if len(d.posted) == 0 || len(lists.Without(known, ids)) == len(known) {
		return a.detachFromRecord(ctx, d, ids)
	}
	d.next = recordOf(nil)
	if len(staying) > 0 {
		if err := a.composeRest(ctx, d, staying); err != nil {
			return none, err
		}
	}
	return a.publish(ctx, d)
}

// resolveAmong also knows the chats in the comment that are not on this machine.
func (a *Attacher) resolveAmong(ctx context.Context, prefix string, ids []string) (string, error) {
	matches := lists.Filter(ids, func(id string) bool { return prefix != "" && strings.HasPrefix(id, prefix) })
	if len(matches) == 1 {
		return matches[0], nil
	}
	return a.Catalog.Resolve(ctx, prefix)
}

// detachFromRecord is for chats that no comment holds. It posts nothing.
func (a *Attacher) detachFromRecord(ctx context.Context, d *draft, ids []string) (protocol.AttachResult, error) {
	d.warn("The pull request did not hold %s, which later updates will leave out too.", strings.Join(ids, ", "))
	result := protocol.AttachResult{PullRequest: d.pull.PullRequest, Comments: len(d.posted), ChatIDs: []string{}, Warnings: d.warnings}
	if d.record.ChatIDs = lists.Without(d.record.ChatIDs, ids); len(d.posted) > 0 {
		result.URL, result.ChatIDs = protocol.Known(d.posted[0].URL), append(result.ChatIDs, d.there...)
	} else {
		d.record.URL = ""
	}
	defer a.Notify()
	return result, a.Store.SaveAttachment(ctx, d.pull.PullRequest, d.record)
}

// composeRest renders the chats that stay as they were posted. Nobody previews this, so nothing new may be in it.
func (a *Attacher) composeRest(ctx context.Context, d *draft, staying []string) error {
	if err := a.Gate.Allow(ctx, d.workspace.RepoID); err != nil {
		return err
	}
	if err := a.loadCandidates(ctx, d); err != nil {
		return err
	}
	d.loadChanges(ctx)
	if len(lists.Without(staying, d.record.ChatIDs)) > 0 {
		if err := a.recoverRecord(ctx, d); err != nil {
			return err
		}
	}
	var chosen []chosenChat
	for _, id := range staying {
		c := d.candidates[id]
		if c == nil {
			d.warn("The chat %s cannot be read here, so it came off too.", id)
			continue
		}
		rest := c.asPosted(d.record)
		if len(rest.Turns) < len(d.record.Chats[id].Turns) {
			d.warn("Turns of %q that changed after they were posted came off too; attach again to bring them back.", c.DisplayTitle())
		}
		if len(rest.Turns) > 0 {
			chosen = append(chosen, rest)
		}
	}
	return a.compose(ctx, d, chosen, d.record.Mode, d.record.OpikLinks)
}

// recoverRecord is for a comment that this machine has no record of. If the chats still render to exactly that
// comment, they hold nothing that was not previewed.
func (a *Attacher) recoverRecord(ctx context.Context, d *draft) error {
	var chosen []chosenChat
	for _, id := range d.there {
		if c := d.candidates[id]; c != nil {
			chosen = append(chosen, c.only(d.chooser.turns(c)))
		}
	}
	for _, opikLinks := range []bool{false, true} {
		if err := a.compose(ctx, d, chosen, d.posted[0].Marker.Mode, opikLinks); err != nil {
			return err
		}
		if slices.EqualFunc(d.comments, d.posted, func(c render.Comment, p forge.Posted) bool { return p.Holds(c) }) {
			d.record = d.next
			return nil
		}
	}
	return protocol.NewProblem(protocol.ProblemInvalid,
		"This machine has no record of what was posted of the other chats, and will not post them unseen; attach again, which now leaves this chat out, or detach all.")
}
