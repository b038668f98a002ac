package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/render"
)

// PullRequest is one that was found. It is not safe for concurrent use.
type PullRequest struct {
	protocol.PullRequest
	HeadBranch, BaseBranch string
	// BaseCommit is empty where the forge does not say, and BaseRemote where no remote is the target repository.
	BaseCommit, BaseRemote string
	// MergeCommit is the one that it was merged or squashed as. Like HeadCommit, it is empty where the forge does not say.
	HeadCommit, MergeCommit string
	// Author is a login.
	Author string

	pull    pull
	session *session
}

// Posted is one of Backstory's comments.
type Posted struct {
	Marker    render.Marker
	Body, URL string
	id        int64
}

// Holds reports whether the comment has that text. Forges trim a comment's ends.
func (p Posted) Holds(c render.Comment) bool {
	return strings.TrimSpace(p.Body) == strings.TrimSpace(c.String())
}

// SameAs reports whether two readings of a comment have the same text.
func (p Posted) SameAs(other Posted) bool {
	return strings.TrimSpace(p.Body) == strings.TrimSpace(other.Body)
}

// StillHasToken reports whether the token that has worked so far is still one of the user's.
func (p *PullRequest) StillHasToken(ctx context.Context) bool {
	for token := range p.session.client.tokens(ctx, p.session.host) {
		if token == p.session.proven {
			return true
		}
	}
	return false
}

// Is reports whether other names the same pull request.
func (p *PullRequest) Is(other *protocol.PullRequest) bool {
	return other != nil && p.Host == other.Host && p.Number == other.Number && strings.EqualFold(p.Repo, other.Repo)
}

func (p *PullRequest) name() string { return fmt.Sprintf("%s#%d", p.Repo, p.Number) }

func (p *PullRequest) closed() *protocol.Problem {
	problem := p.session.host.problem(protocol.ProblemClosedPullRequest,
		"The pull request %s is closed or merged; reopen it, or open a new one, and try again.", p.name())
	problem.URL = p.URL
	return problem
}

// CheckOpen fails if the pull request has been closed since it was found.
func (p *PullRequest) CheckOpen(ctx context.Context) error {
	return p.session.run(ctx, "read "+p.name(), func(forge api) error {
		now, err := forge.pull(ctx, p.pull.target, p.Number)
		if err == nil && !now.open {
			return p.closed()
		}
		return err
	})
}

// Comments gives the user's own comments that carry the marker, oldest first.
func (p *PullRequest) Comments(ctx context.Context) ([]Posted, error) {
	return p.asUser(ctx, "read the comments of ", func(forge api) ([]Posted, error) { return p.list(ctx, forge) })
}

// Publish makes Backstory's comments on the pull request be exactly these: it edits those that are there, adds what is
// missing and deletes the rest. It can be repeated after any failure. It returns ErrTooLong if a shorter one may do.
func (p *PullRequest) Publish(ctx context.Context, comments []render.Comment) ([]Posted, error) {
	return p.asUser(ctx, "comment on ", func(forge api) ([]Posted, error) { return p.publish(ctx, forge, comments) })
}

func (p *PullRequest) asUser(ctx context.Context, doing string, work func(api) ([]Posted, error)) (posted []Posted, err error) {
	err = p.session.run(ctx, doing+p.name(), func(forge api) (err error) {
		if err = p.session.identify(ctx, forge); err == nil {
			posted, err = work(forge)
		}
		return err
	})
	return posted, err
}

// list goes by author too, since anyone can copy a marker and a maintainer's token may edit anyone's comment.
func (p *PullRequest) list(ctx context.Context, forge api) ([]Posted, error) {
	all, err := forge.comments(ctx, p.pull)
	var ours []Posted
	for _, c := range all {
		if marker, marked := render.ParseMarker(c.body); marked && c.author == p.session.user {
			ours = append(ours, Posted{Marker: marker, Body: c.body, URL: c.url, id: c.id})
		}
	}
	return ours, err
}

// maxStalls counts failed writes that changed nothing.
const maxStalls = 3

// publish makes one write at a time. A failed write may have been carried out, or its comment deleted by hand,
// so none is repeated before the comments have been listed again.
func (p *PullRequest) publish(ctx context.Context, forge api, wanted []render.Comment) ([]Posted, error) {
	posted, err := p.list(ctx, forge)
	for stalls, doubt := 0, false; err == nil; {
		at := firstDifference(posted, wanted)
		if at < 0 && !doubt {
			return posted, nil
		}
		if at < 0 { // a write that seemed lost may have arrived late, beside its repetition
			posted, err = p.list(ctx, forge)
			doubt = false
			continue
		}
		written, failure := p.write(ctx, forge, posted, wanted, at)
		if failure == nil {
			posted = written
			continue
		}
		if !isPassing(failure) && !hasStatus(failure, http.StatusNotFound) {
			return nil, failure
		}
		listed, listErr := p.list(ctx, forge)
		next := firstDifference(listed, wanted)
		if arrived := next < 0 || next > at || len(listed) < len(posted); listErr != nil || !arrived {
			// A request that timed out may still be under way, and must not be raced.
			if stalls++; listErr != nil || stalls == maxStalls || isTimeout(failure) {
				return nil, failure
			}
			doubt = true
		}
		posted = listed
	}
	return nil, err
}

// firstDifference is the position of the first comment to edit, add or delete, or -1.
func firstDifference(posted []Posted, wanted []render.Comment) int {
	for i := range max(len(posted), len(wanted)) {
		if i >= len(posted) || i >= len(wanted) || !posted[i].Holds(wanted[i]) {
			return i
		}
	}
	return -1
}

// write removes the difference at one position, and returns the comments as they then are.
func (p *PullRequest) write(ctx context.Context, forge api, posted []Posted, wanted []render.Comment, at int) ([]Posted, error) {
	posted = slices.Clone(posted)
	if at >= len(wanted) {
		id := posted[at].id
		return slices.Delete(posted, at, at+1), forge.deleteComment(ctx, p.pull, id)
	}
	var err error
	body := wanted[at].String()
	if at < len(posted) {
		err = forge.editComment(ctx, p.pull, posted[at].id, body)
	} else {
		var made comment
		made, err = forge.createComment(ctx, p.pull, body)
		posted = append(posted, Posted{URL: made.url, id: made.id})
	}
	posted[at].Body = body
	posted[at].Marker, _ = render.ParseMarker(body)
	return posted, err
}
