package attach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

var errOvertaken = protocol.NewProblem(protocol.ProblemInvalid,
	"The comment was changed from another window or machine after this preview was made; preview it again.")

// PostAttach posts what a preview showed, whatever the chats have done since. After a failure it can be called again.
func (a *Attacher) PostAttach(ctx context.Context, params protocol.PostParams) (protocol.AttachResult, error) {
	d := a.previews.find(params.PreviewID)
	if d == nil {
		return protocol.AttachResult{}, protocol.NewProblem(protocol.ProblemNotFound, "That preview has expired; preview again, and your choices will be as you left them.")
	}
	return a.post(ctx, d)
}

func (a *Attacher) post(ctx context.Context, d *draft) (none protocol.AttachResult, err error) {
	if d.problem != nil {
		return none, d.problem
	}
	d.posting.Lock()
	defer d.posting.Unlock()
	unlock, err := a.lockPull(ctx, d.pull)
	if err != nil {
		return none, err
	}
	defer unlock()
	if err := a.checkStillPostable(ctx, d); err != nil {
		return none, err
	}
	d.warnings = []string{}
	if d.next.Mode == protocol.ModeLink {
		if err := a.syncForLinks(ctx, d); err != nil {
			return none, err
		}
	}
	result, err := a.publish(ctx, d)
	if err != nil {
		return none, err
	}
	return result, a.Store.ChangeAttachChoices(context.WithoutCancel(ctx), d.branchID, d.settle)
}

func (a *Attacher) checkStillPostable(ctx context.Context, d *draft) error {
	if err := a.Gate.Allow(ctx, d.workspace.RepoID, d.next.ChatIDs...); err != nil {
		return err
	}
	if _, err := lists.Try(ctx, d.next.ChatIDs, a.Store.Resolve); err != nil { // forgotten since
		return err
	}
	if err := d.pull.CheckOpen(ctx); err != nil {
		return err
	}
	posted, err := d.pull.Comments(ctx)
	if err != nil || len(posted) == 0 {
		return err
	}
	before, now := markedChats(d.posted), markedChats(posted)
	added, detached := lists.Without(now, before), lists.Without(before, now)
	if len(lists.Without(added, d.next.ChatIDs)) > 0 || len(lists.Without(detached, d.next.ChatIDs)) < len(detached) {
		return errOvertaken
	}
	return nil
}

// settle drops the ticks that the comment now stands for, so that a chat follows its link again.
func (d *draft) settle(choices *index.AttachChoices) {
	choices.WholeBranch, choices.PullRequest = false, &d.pull.PullRequest
	for _, id := range d.next.ChatIDs {
		if choice, ticked := choices.Chats[id]; ticked && !choice.OnlyTicked && slices.Contains(d.linked, id) {
			choices.Chats[id] = index.ChatChoice{Turns: choice.Turns}
		}
	}
}

// publish needs the pull request's lock. If the forge finds a comment too long, the same chats are cut or split smaller.
func (a *Attacher) publish(ctx context.Context, d *draft) (protocol.AttachResult, error) {
	result := protocol.AttachResult{PullRequest: d.pull.PullRequest, ChatIDs: d.next.ChatIDs, Warnings: d.warnings}
	posted, err := d.pull.Publish(ctx, d.comments)
	for smaller, comments := d.attachment, d.comments; errors.Is(err, forge.ErrTooLong); {
		smaller.MaxBytes = slices.Max(append(lists.Map(comments, func(c render.Comment) int { return len(c.String()) }), 2)) / 2
		if comments, err = render.Comments(smaller); err != nil {
			return result, protocol.NewProblem(protocol.ProblemOther,
				"%s refused even a short comment as too long; attach fewer chats, or ask its administrator about the limit.", d.pull.Host)
		}
		posted, err = d.pull.Publish(ctx, comments)
		result.Warnings = append(slices.Clip(d.warnings),
			fmt.Sprintf("%s refused the comment as too long, so it was made to fit %d bytes.", d.pull.Host, smaller.MaxBytes))
	}
	if err != nil {
		return result, err
	}
	if result.Comments = len(posted); len(posted) > 0 {
		d.next.URL = posted[0].URL
		result.URL = protocol.Known(posted[0].URL)
	}
	defer a.Notify()
	return result, a.Store.SaveAttachment(context.WithoutCancel(ctx), d.pull.PullRequest, d.next)
}

// lockPull keeps other windows and commands from changing a pull request's comments.
func (a *Attacher) lockPull(ctx context.Context, pull *forge.PullRequest) (unlock func(), err error) {
	return a.Store.Lock(ctx, fmt.Sprintf("pull %s/%s#%d", pull.Host, strings.ToLower(pull.Repo), pull.Number))
}
