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

// PostAttach posts what a preview showed, whatever the chats have done since, unless it is void.
// After any other failure it can be called again.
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
	d.inUse.Lock()
	defer d.inUse.Unlock()
	unlock, err := a.lockPull(ctx, d.pull)
	if err != nil {
		return none, err
	}
	defer unlock()
	d.warnings = []string{}
	// The forge and Opik may each take long, so the grounds are checked before either is asked, and again afterwards.
	if err := a.checkGrounds(ctx, d); err != nil {
		return none, err
	}
	if err := d.checkForge(ctx); err != nil {
		return none, err
	}
	if _, err := lists.Try(ctx, d.next.ChatIDs, a.Catalog.Reread); err != nil { // with no window open, nothing else sees a rewind
		return none, err
	}
	if err := a.checkGrounds(ctx, d); err != nil {
		return none, err
	}
	if d.next.Mode == protocol.ModeLink {
		if err := a.syncForLinks(ctx, d); err != nil {
			return none, err
		}
		if err := a.checkGrounds(ctx, d); err != nil {
			return none, err
		}
	}
	result, err := a.publish(ctx, d)
	if err != nil {
		return none, err
	}
	return result, a.changeChoices(context.WithoutCancel(ctx), d, d.settle)
}

// settle drops the ticks that the comment now stands for, so that a chat follows its link again.
func (d *draft) settle(choices *index.AttachChoices) {
	choices.WholeBranch, choices.PullRequest = false, &d.pull.PullRequest
	for _, id := range d.next.ChatIDs {
		if !choices.Chats[id].OnlyTicked && slices.Contains(d.linked, id) {
			choices.DropTick(id)
		}
	}
}

// publish needs the pull request's lock. If the forge finds a comment too long, the same chats are cut or split smaller.
func (a *Attacher) publish(ctx context.Context, d *draft) (protocol.AttachResult, error) {
	result := protocol.AttachResult{PullRequest: d.pull.PullRequest, ChatIDs: d.next.ChatIDs, Warnings: d.warnings}
	send := func(comments []render.Comment) ([]forge.Posted, error) {
		d.grounds.sent = append(d.grounds.sent, comments...)
		return d.pull.Publish(ctx, comments)
	}
	posted, err := send(d.comments)
	for smaller, comments := d.attachment, d.comments; errors.Is(err, forge.ErrTooLong); {
		smaller.MaxBytes = slices.Max(append(lists.Map(comments, func(c render.Comment) int { return len(c.String()) }), 2)) / 2
		if comments, err = render.Comments(smaller); err != nil {
			return result, protocol.NewProblem(protocol.ProblemOther,
				"%s refused even a short comment as too long; attach fewer chats, or ask its administrator about the limit.", d.pull.Host)
		}
		posted, err = send(comments)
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
	if err := a.Store.SaveAttachment(context.WithoutCancel(ctx), d.pull.PullRequest, d.next); err != nil {
		return result, err
	}
	d.posted, d.record, d.grounds.sent = posted, d.next, nil
	return result, nil
}

// lockPull keeps other windows and commands from changing a pull request's comments.
func (a *Attacher) lockPull(ctx context.Context, pull *forge.PullRequest) (unlock func(), err error) {
	return a.Store.Lock(ctx, fmt.Sprintf("pull %s/%s#%d", pull.Host, strings.ToLower(pull.Repo), pull.Number))
}
