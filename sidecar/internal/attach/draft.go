package attach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

// draft is a comment on its way to a pull request, and all that was looked up to make it.
type draft struct {
	workspace *linker.Workspace
	git       *gitlink.Repo
	branchID  int64
	linked    []string
	files     *repoFiles
	// tip is the revision whose changes the comment describes.
	tip     string
	changes branchChanges

	// pull is nil when none was found. problem then says why; it is also set when the draft cannot be posted.
	pull    *forge.PullRequest
	problem *protocol.Problem
	posted  []forge.Posted
	// otherBranch means that the pull request was named by its number, and is not known to be this branch's.
	otherBranch bool
	// record is what this machine last posted on recordOn.
	record   index.Attachment
	recordOn *protocol.PullRequest
	// there lists the chats in the comment, or those that it had before it was deleted by hand.
	there []string

	// saved are the branch's choices as they are stored, and chooser has them with the request applied.
	saved      index.AttachChoices
	request    protocol.AttachParams
	chooser    chooser
	candidates map[string]*candidate

	attachment render.Attachment
	comments   []render.Comment
	// next is the record to save once the comments are posted.
	next     index.Attachment
	warnings []string

	// previewID and shownTicked do not change once the draft is kept. inUse guards the rest from then on.
	previewID   string
	shownTicked []string
	inUse       sync.Mutex
	grounds     grounds
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// obstruct keeps the first reason why the draft cannot be posted.
func (d *draft) obstruct(problem *protocol.Problem) {
	d.problem = cmp.Or(d.problem, problem)
}

// openDraft catches up on a folder's repository. The caller closes the draft's git.
func (a *Attacher) openDraft(ctx context.Context, folder, branch string, number int) (d *draft, err error) {
	if number < 0 {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "%d is not the number of a pull request; give one from 1 up.", number)
	}
	d = &draft{tip: "HEAD", candidates: map[string]*candidate{}, warnings: []string{}}
	if d.workspace, err = a.Catalog.Workspace(ctx, folder); err != nil {
		return nil, err
	}
	named := branch != "" && branch != d.workspace.Branch
	if named {
		d.turnTo(branch)
	}
	if d.workspace.Branch == "" && number == 0 {
		if d.workspace.Manager != "" {
			return nil, catalog.NoBranch(d.workspace)
		}
		return nil, protocol.NewProblem(protocol.ProblemNoBranch,
			"HEAD is detached, so there is no branch and no pull request; "+advice.LeaveDetached+".")
	}
	if err := a.loadBranch(ctx, d); err != nil {
		return nil, err
	}
	if named && d.branchID == 0 {
		return nil, catalog.NoSuchBranch(d.workspace, branch)
	}
	d.files = &repoFiles{root: d.workspace.Root, roots: d.workspace.Roots}
	d.git, err = a.OpenGit(ctx, d.workspace)
	return d, err
}

// turnTo makes the draft that of a branch that is not checked out.
func (d *draft) turnTo(branch string) { d.workspace.Branch, d.tip = branch, "refs/heads/"+branch }

// loadBranch reads the chats and choices of the workspace's branch.
func (a *Attacher) loadBranch(ctx context.Context, d *draft) (err error) {
	if d.workspace.Branch != "" {
		if d.branchID, d.linked, err = a.Catalog.BranchChats(ctx, d.workspace, ""); err != nil {
			return err
		}
	}
	d.saved, err = a.Store.AttachChoices(ctx, d.branchID)
	d.chooser = chooser{AttachChoices: d.saved, branchID: d.branchID, defaultBranch: d.workspace.DefaultBranch,
		managed: d.workspace.Manager != "", candidates: d.candidates}
	d.chooser.Chats = maps.Clone(d.saved.Chats)
	return err
}

// findDraftPull looks for the pull request of a number, or else for the branch's.
func (a *Attacher) findDraftPull(ctx context.Context, d *draft, number int, repo string, closed bool) error {
	query, err := catalog.PullQuery(ctx, d.git, d.workspace)
	if err != nil {
		return fmt.Errorf("cannot read the repository's remotes: %w", err)
	}
	query.Number, query.Repo, query.Closed, query.Preferred = cmp.Or(number, query.Number), repo, closed, d.chooser.PullRequest
	if d.pull, err = a.FindPull(ctx, query); err == nil {
		d.chooser.PullRequest = &d.pull.PullRequest
		d.otherBranch = number != 0 && len(query.Branches) > 0 && !slices.Contains(query.Branches, d.pull.HeadBranch)
	}
	return err
}

// loadRecord works out which chats are there: by the comments, and where they do not say, by what was last posted.
func (a *Attacher) loadRecord(ctx context.Context, d *draft, on *protocol.PullRequest) (err error) {
	d.recordOn = on
	d.record, err = a.Store.Attachment(ctx, on)
	if d.there = markedChats(d.posted); len(d.there) == 0 {
		d.there = d.record.ChatIDs
	}
	d.chooser.postedFrom = d.record.BranchID
	return err
}

func (d *draft) loadChanges(ctx context.Context) {
	if d.pull != nil && d.tip == "HEAD" && (d.otherBranch || d.workspace.Branch == "") {
		d.tip = d.tipOfPull(ctx)
	}
	var err error
	if d.changes, err = changesAgainstBase(ctx, d.git, d.workspace, d.pull, d.tip); err != nil && !d.workspace.Root.IsRemote() && d.pull != nil {
		d.warn("The diff against %s could not be read (%v), so the table lists the chats' own edits; `git fetch` may help.", d.pull.BaseBranch, err)
	}
	d.markMergedTurns(ctx)
	if d.chooser.arrivals = linker.Arrivals(ctx, d.git, d.workspace.Branch); len(d.chooser.arrivals) == 0 {
		d.chooser.arrivals = lists.Map(d.changes.Commits, func(c gitlink.Commit) time.Time { return c.AuthorTime })
	}
}

// tipOfPull is the pull request's own last commit, as far as git has it here.
func (d *draft) tipOfPull(ctx context.Context) string {
	for _, revision := range []string{d.pull.HeadCommit, "refs/heads/" + d.pull.HeadBranch} {
		if _, err := d.git.Commit(ctx, revision); err == nil && revision != "refs/heads/"+d.pull.BaseBranch {
			return revision
		}
	}
	return d.tip
}
