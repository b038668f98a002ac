package attach

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

// PreviewAttach shows what would be posted, and remembers the choices that it is given.
func (a *Attacher) PreviewAttach(ctx context.Context, params protocol.AttachParams) (protocol.AttachPreview, error) {
	if err := a.holdBack(ctx, params); err != nil {
		return protocol.AttachPreview{}, err
	}
	d, err := a.newDraft(ctx, params)
	if err == nil {
		err = a.rememberChoices(ctx, d)
	}
	if err == nil {
		err = a.suggestChats(ctx, d)
	}
	if err != nil {
		return protocol.AttachPreview{}, err
	}
	preview := d.preview()
	for _, offered := range preview.Chats {
		if offered.Selected {
			d.shownTicked = append(d.shownTicked, offered.ID)
		}
	}
	d.candidates, d.chooser.candidates, d.chooser.arrivals, d.changes = nil, nil, nil, branchChanges{} // large, and not needed to post
	preview.ID = a.previews.keep(d)
	return preview, nil
}

// DryRunAttach is PreviewAttach that changes nothing, and fails if there would be no comment.
func (a *Attacher) DryRunAttach(ctx context.Context, params protocol.AttachParams) (protocol.AttachPreview, error) {
	d, err := a.newDraft(ctx, params)
	if err != nil {
		return protocol.AttachPreview{}, err
	}
	if len(d.comments) == 0 {
		return protocol.AttachPreview{}, d.noChats()
	}
	return d.preview(), nil
}

const mostAttempts = 10

// Attach previews, asks and posts. A preview that is declined, by an error from confirm, changes nothing.
// If it has become void by the time of the answer, a new one is shown, which says why.
func (a *Attacher) Attach(ctx context.Context, params protocol.AttachParams, confirm func(protocol.AttachPreview) error) (protocol.AttachResult, error) {
	var void voidError
	for attempt := 1; ; attempt++ {
		d, err := a.newDraft(ctx, params)
		if err != nil {
			return protocol.AttachResult{}, err
		}
		if void != "" {
			d.warn("%s after the last preview, so it was made again.", string(void))
		}
		result, err := a.confirmAndPost(ctx, d, confirm)
		if !errors.As(err, &void) || attempt == mostAttempts {
			return result, err
		}
	}
}

func (a *Attacher) confirmAndPost(ctx context.Context, d *draft, confirm func(protocol.AttachPreview) error) (none protocol.AttachResult, err error) {
	if d.problem == nil {
		if err := confirm(d.preview()); err != nil {
			return none, err
		}
		// The answer to a void preview counts for nothing, so its choices are not remembered either.
		if err := a.checkGrounds(ctx, d); err != nil {
			return none, err
		}
	}
	if err := a.rememberChoices(ctx, d); err != nil {
		return none, err
	}
	return a.post(ctx, d)
}

func (a *Attacher) newDraft(ctx context.Context, params protocol.AttachParams) (*draft, error) {
	d, err := a.openDraft(ctx, params.Folder, params.Branch, params.PullRequest)
	if err != nil {
		return nil, err
	}
	defer func() { _ = d.git.Close() }()
	if err := a.Gate.Allow(ctx, d.workspace.RepoID); err != nil {
		return nil, err
	}
	if d.request, err = a.resolveParams(ctx, params); err != nil {
		return nil, err
	}
	if err := a.lookAtPull(ctx, d); err != nil {
		return nil, err
	}
	if err := a.loadCandidates(ctx, d); err != nil {
		return nil, err
	}
	d.loadChanges(ctx)
	d.markIdleChats()
	d.chooser.apply(d.request, d.candidates)
	chosen := d.chosen()
	if err := a.noteGrounds(ctx, d, chosen); err != nil {
		return nil, err
	}
	if err := a.compose(ctx, d, chosen, d.mode(), d.wantsOpikLinks()); err != nil {
		return nil, err
	}
	if len(d.comments) == 0 {
		d.obstruct(d.noChats())
	} else if d.mode() == protocol.ModeLink {
		err = a.checkLinkMode(ctx, d)
	}
	d.addWarnings()
	return d, cmp.Or(err, ctx.Err())
}

// lookAtPull finds the pull request and reads its comments. What the forge cannot tell does not stop a preview.
func (a *Attacher) lookAtPull(ctx context.Context, d *draft) error {
	err := a.findDraftPull(ctx, d, d.request.PullRequest, d.request.Repo, false)
	if err == nil {
		d.posted, err = d.pull.Comments(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	lastFound := d.chooser.PullRequest
	if err != nil {
		d.pull, d.problem = nil, protocol.AsProblem(err)
		if kind := d.problem.Kind; kind != protocol.ProblemNetwork && kind != protocol.ProblemForgeToken {
			lastFound = nil
		}
	}
	return a.loadRecord(ctx, d, lastFound)
}

func (d *draft) mode() protocol.AttachMode {
	if d.chooser.Mode == "" && len(d.posted) > 0 && slices.Contains(modes, d.posted[0].Marker.Mode) {
		return d.posted[0].Marker.Mode
	}
	return cmp.Or(d.chooser.Mode, protocol.ModeBrief)
}

var modes = []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull, protocol.ModeLink}

// wantsOpikLinks keeps Opik's address off a repository that is public, or may be, unless the user asked.
func (d *draft) wantsOpikLinks() bool {
	switch {
	case d.mode() == protocol.ModeLink:
		return true
	case d.chooser.OpikLinks != nil:
		return *d.chooser.OpikLinks
	default:
		return d.pull != nil && !d.pull.Public
	}
}

func (d *draft) chosen() []chosenChat {
	var chosen []chosenChat
	for _, c := range d.ordered() {
		d.warnOfWithheld(c)
		if !d.chooser.takes(c) {
			continue
		}
		if taken := d.chooser.turns(c); slices.Contains(taken, true) {
			chosen = append(chosen, c.only(taken))
			if slices.Contains(d.request.IDs, c.ID) && d.chooser.Chats[c.ID].OnlyTicked && slices.Contains(taken, false) {
				d.warn("%q brings only the turns that you ticked; tick others in the editor to add them.", c.DisplayTitle())
			}
		} else {
			d.warn("%q is left out, since its turns are unticked, already merged or belong to other branches; tick some in the editor to add it.", c.DisplayTitle())
		}
	}
	return chosen
}

func (d *draft) noChats() *protocol.Problem {
	if d.workspace.Branch == "" && d.workspace.Manager != "" && len(d.there) == 0 {
		return catalog.NoBranch(d.workspace)
	}
	if len(d.linked) == 0 && len(d.there) == 0 {
		return protocol.NewProblem(protocol.ProblemNoChats, "This branch has no chats to attach; "+advice.AddFirstChat+".")
	}
	return protocol.NewProblem(protocol.ProblemNoChats, "No chats are chosen; tick or name one, which also brings back a chat that was detached or that its agent no longer has.")
}

func (d *draft) addWarnings() {
	if d.workspace.Root.IsRemote() {
		d.warn("The repository is on another machine, so chats and turns that only their edits tie to this branch may be missing, and the table lists the chats' own edits.")
	}
	if d.pull == nil {
		return
	}
	if d.otherBranch {
		d.warn("#%d is for the branch %s, but these are the chats of %s.", d.pull.Number, d.pull.HeadBranch, d.workspace.Branch)
	}
	if d.mode() != protocol.ModeLink && d.attachment.Commit != "" && d.pull.HeadCommit != "" && d.pull.HeadCommit != d.attachment.Commit {
		d.warn("The comment describes the commit %.7s, and the pull request is at %.7s; push or pull, so that reviewers see the same lines.",
			d.attachment.Commit, d.pull.HeadCommit)
	}
	if d.pull.Public {
		d.warnings = slices.Insert(d.warnings, 0, d.pull.Repo+" is public, and posting cannot be undone: mail and the comment's edit history keep whatever is posted.")
	}
	if len(d.posted) == 0 && len(d.there) > 0 {
		d.warn("The earlier comment was deleted, so a new one is posted with the same choices.")
	}
	if len(d.posted) > 0 && d.posted[0].Marker.Mode == protocol.ModeLink && d.mode() != protocol.ModeLink {
		d.warn("The comment now holds only links, and will hold the chats' text.")
	}
	if leaving := lists.Without(markedChats(d.posted), d.next.ChatIDs); len(leaving) > 0 && len(d.comments) > 0 {
		d.warn("This takes %s out of the comment: unticked, no longer on the branch, or not on this machine.", english.Plural(len(leaving), "chat", ""))
	}
}

func (d *draft) preview() protocol.AttachPreview {
	preview := protocol.AttachPreview{
		Mode: d.mode(), Problem: d.problem, Chats: lists.Map(d.ordered(), d.chooser.offer), OpikLinks: d.wantsOpikLinks(),
		Update: len(d.posted) > 0, Warnings: d.warnings, Comments: []protocol.PreviewComment{},
	}
	if d.pull != nil {
		preview.PullRequest = &d.pull.PullRequest
	}
	for _, comment := range d.comments {
		preview.Comments = append(preview.Comments, protocol.PreviewComment{Markdown: comment.String(), HTML: render.CommentHTML(comment.String())})
		preview.Redactions += comment.Redactions()
	}
	return preview
}

// previews holds the latest few drafts that were shown, oldest first.
type previews struct {
	mu     sync.Mutex
	drafts []*draft
}

const keptPreviews = 6

func (p *previews) keep(d *draft) (id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d.previewID = rand.Text()
	p.drafts = append(slices.Delete(p.drafts, 0, max(0, len(p.drafts)+1-keptPreviews)), d)
	return d.previewID
}

func (p *previews) find(id string) *draft {
	p.mu.Lock()
	defer p.mu.Unlock()
	return lists.Find(p.drafts, func(d *draft) bool { return d.previewID == id })
}
