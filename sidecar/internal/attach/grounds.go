package attach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

// voidError says what has changed since a preview was made.
type voidError string

const (
	errPrivacyChanged voidError = "A privacy choice changed"
	errTicksChanged   voidError = "The choice of what to post changed"
	errAccessChanged  voidError = "A token or a setting changed"
	errChatUnlinked   voidError = "A chat left the branch"
	errTurnTakenBack  voidError = "A turn was taken back"
	errCommentChanged voidError = "The comment on the pull request changed"
)

func (e voidError) Error() string {
	return string(e) + " after this preview was made; preview it again."
}
func (e voidError) Unwrap() error {
	return protocol.NewProblem(protocol.ProblemInvalid, "%s", e.Error())
}

// grounds are what a preview rests on, besides the draft's saved choices, record and posted comments.
// Each is noted before it is used, so that a change while the preview is being made voids it too.
type grounds struct {
	// privacy and access are digests.
	privacy, access string
	// offered are the chats whose exclusions count, and linked those of the comment that are on the branch.
	offered, linked []string
	// removed are the turns, by chat, that the agent had lost already.
	removed      map[string][]string
	removedChats []string
	// sent are the comments that posting this preview may itself have left.
	sent []render.Comment
	// void stays once it is set: a preview does not come back to life.
	void voidError
}

func (a *Attacher) noteGrounds(ctx context.Context, d *draft, chosen []chosenChat) (err error) {
	d.grounds.removed = map[string][]string{}
	for _, c := range chosen {
		d.grounds.removed[c.ID] = d.candidates[c.ID].removedTurns()
		if c.Removed {
			d.grounds.removedChats = append(d.grounds.removedChats, c.ID)
		}
		if d.candidates[c.ID].link != nil {
			d.grounds.linked = append(d.grounds.linked, c.ID)
		}
	}
	d.grounds.offered = slices.Collect(maps.Keys(d.candidates))
	d.grounds.access = jsonDigest(a.Access(ctx))
	d.grounds.privacy, err = a.privacyDigest(ctx, d)
	return err
}

func (a *Attacher) privacyDigest(ctx context.Context, d *draft) (string, error) {
	choices, err := a.Gate.Choices(ctx)
	if err != nil {
		return "", err
	}
	excluded, err := a.Store.Excluded(ctx, d.grounds.offered)
	return jsonDigest(choices, lists.Distinct(excluded)), err
}

// CheckPreview says whether a preview has become void. Trouble with the forge is left for posting to report.
func (a *Attacher) CheckPreview(ctx context.Context, params protocol.CheckParams) (result protocol.CheckResult, err error) {
	d := a.previews.find(params.PreviewID)
	if d == nil {
		return protocol.CheckResult{Void: new("The preview expired")}, nil
	}
	d.inUse.Lock()
	defer d.inUse.Unlock()
	if params.AskForge && d.pull != nil {
		_ = d.checkForge(ctx) // a change is kept in the grounds
	}
	err = a.checkGrounds(ctx, d)
	if void, ok := errors.AsType[voidError](err); ok {
		return protocol.CheckResult{Void: new(string(void))}, nil
	}
	if protocol.IsProblem(err, protocol.ProblemLocalOnly) || protocol.IsProblem(err, protocol.ProblemNotFound) {
		return protocol.CheckResult{Void: new(string(errPrivacyChanged))}, nil
	}
	return result, err
}

// checkGrounds fails if this machine knows a reason not to post a draft as it is.
func (a *Attacher) checkGrounds(ctx context.Context, d *draft) error {
	if err := a.Gate.Allow(ctx, d.workspace.RepoID, d.next.ChatIDs...); err != nil {
		return err
	}
	if _, err := lists.Try(ctx, d.next.ChatIDs, a.Store.Resolve); err != nil { // forgotten since
		return err
	}
	change, err := a.findChange(ctx, d)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return d.voidBy(change)
}

func (a *Attacher) findChange(ctx context.Context, d *draft) (voidError, error) {
	if privacy, err := a.privacyDigest(ctx, d); err != nil || privacy != d.grounds.privacy {
		return errPrivacyChanged, err
	}
	if record, err := a.Store.Attachment(ctx, d.recordOn); err != nil || jsonDigest(record) != jsonDigest(d.record) {
		return errCommentChanged, err
	}
	if choices, err := a.Store.AttachChoices(ctx, d.branchID); err != nil || !sameTicks(choices, d.saved) {
		return errTicksChanged, err
	}
	if takenBack, err := a.losesATurn(ctx, d); err != nil || takenBack {
		return errTurnTakenBack, err
	}
	if len(d.grounds.linked) > 0 {
		if _, linked, err := a.Catalog.BranchChats(ctx, d.workspace, ""); err != nil || len(lists.Without(d.grounds.linked, linked)) > 0 {
			return errChatUnlinked, err
		}
	}
	if jsonDigest(a.Access(ctx)) != d.grounds.access {
		return errAccessChanged, nil
	}
	return "", nil
}

// checkForge fails if the token, the pull request or its comments are not as the preview found them.
func (d *draft) checkForge(ctx context.Context) error {
	if !d.pull.StillHasToken(ctx) {
		if err := ctx.Err(); err != nil {
			return err
		}
		return d.voidBy(errAccessChanged)
	}
	if err := d.pull.CheckOpen(ctx); err != nil {
		return err
	}
	now, err := d.pull.Comments(ctx)
	if err == nil && !d.expects(now) {
		return d.voidBy(errCommentChanged)
	}
	return err
}

// expects allows for a post of this draft that failed half way, or whose reply was lost.
func (d *draft) expects(now []forge.Posted) bool {
	if len(d.grounds.sent) == 0 || len(now) == 0 {
		return slices.EqualFunc(now, d.posted, forge.Posted.SameAs)
	}
	return !slices.ContainsFunc(now, func(comment forge.Posted) bool {
		return !slices.ContainsFunc(d.posted, comment.SameAs) && !slices.ContainsFunc(d.grounds.sent, comment.Holds)
	})
}

// voidBy takes in a change, if there is one, and gives the first that there has been.
func (d *draft) voidBy(change voidError) error {
	if d.grounds.void = cmp.Or(d.grounds.void, change); d.grounds.void != "" {
		return d.grounds.void
	}
	return nil
}

// sameTicks leaves out what each preview settles for itself, or two that are open would void each other without end.
func sameTicks(a, b index.AttachChoices) bool {
	a.PullRequest, a.WholeBranch = b.PullRequest, b.WholeBranch
	return jsonDigest(a) == jsonDigest(b)
}

// jsonDigest is the same for a value and for what storing it gives back.
func jsonDigest(values ...any) string {
	encoded, _ := json.Marshal(values) // plain data always encodes
	return textDigest(string(encoded))
}
