package forge

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// AuthorComments gives the text of those that the pull request's author posted, oldest first.
func (p *PullRequest) AuthorComments(ctx context.Context) (bodies []string, err error) {
	err = p.session.run(ctx, "read the comments of "+p.name(), func(forge api) error {
		all, err := forge.comments(ctx, p.pull)
		// Deleted accounts share one id, so their comments could be anybody's.
		own := lists.Filter(all, func(c comment) bool { return c.author == p.pull.author && c.author > 0 && !p.pull.isByGhost() })
		bodies = lists.Map(own, func(c comment) string { return c.body })
		return err
	})
	return bodies, err
}

func (p pull) isByGhost() bool { return p.login == "" || p.login == "ghost" }

// DiffURL leads to a file in the pull request's diff, and where the forge allows to a line of its old side, from 1.
func (p *PullRequest) DiffURL(path string, oldLine int) string {
	var line string
	if oldLine > 0 {
		line = fmt.Sprint("L", oldLine)
	}
	switch p.session.host.kind {
	case protocol.ForgeGitLab:
		return fmt.Sprintf("%s/diffs#%x", p.URL, sha1.Sum([]byte(path)))
	case protocol.ForgeGitea:
		return fmt.Sprintf("%s/files#diff-%x%s", p.URL, sha1.Sum([]byte(path)), line)
	default:
		return fmt.Sprintf("%s/files#diff-%x%s", p.URL, sha256.Sum256([]byte(path)), line)
	}
}

// FindByCommit gives the open and merged pull requests that hold some commits. Each comes with those that may stand for it,
// which are tried until one is known.
func (c *Client) FindByCommit(ctx context.Context, query Query, commits [][]string) (found []*PullRequest, err error) {
	err = c.searchFirstHost(ctx, query, func(s *search) (err error) {
		found = nil
		for _, carriers := range commits {
			var matches []*PullRequest
			for i := 0; i < len(carriers) && len(matches) == 0 && err == nil; i++ {
				matches, err = s.byCommit(ctx, carriers[i])
			}
			for _, match := range matches {
				if lists.Find(found, func(p *PullRequest) bool { return p.Is(&match.PullRequest) }) == nil {
					found = append(found, match)
				}
			}
		}
		return err
	})
	return found, err
}

// List gives the pull requests with the query's number, or without one a page of the newest that are open.
func (c *Client) List(ctx context.Context, query Query) (found []*PullRequest, err error) {
	err = c.searchFirstHost(ctx, query, func(s *search) (err error) {
		if s.Number != 0 {
			found, err = s.byNumber(ctx)
		} else {
			found, err = s.open(ctx, pullFilter{open: true, firstPage: true})
		}
		return err
	})
	return found, err
}

// searchFirstHost looks only on the likeliest remote's forge.
func (c *Client) searchFirstHost(ctx context.Context, query Query, work func(*search) error) error {
	locations, unknown := c.locations(query)
	if len(locations) == 0 {
		return noRemote(unknown)
	}
	here, _ := splitByHost(locations)
	return c.searchHost(ctx, query, here, func(s *search) error {
		if err := s.findRepositories(ctx); err != nil {
			return err
		}
		return work(s)
	})
}

func (s *search) byCommit(ctx context.Context, hash string) (found []*PullRequest, err error) {
	for _, target := range s.targets {
		pulls, err := s.forge.pullsOfCommit(ctx, target.repoRef, hash)
		// GitHub answers 422 for a commit that it does not have.
		if err != nil && !hasStatus(err, http.StatusNotFound) && !hasStatus(err, http.StatusUnprocessableEntity) {
			return nil, err
		}
		for _, p := range pulls {
			if p.open || p.merged {
				found = append(found, s.pullRequest(target, p))
			}
		}
	}
	return found, nil
}

// byHeadCommit finds an open pull request that is checked out under a name of the reviewer's choosing.
func (s *search) byHeadCommit(ctx context.Context) ([]*PullRequest, error) {
	open, err := s.open(ctx, pullFilter{open: true})
	return lists.Filter(open, func(p *PullRequest) bool { return p.HeadCommit == s.HeadCommit }), err
}

func (s *search) open(ctx context.Context, filter pullFilter) (found []*PullRequest, err error) {
	for _, target := range s.targets {
		pulls, err := s.forge.pulls(ctx, target.repoRef, filter)
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			return nil, err
		}
		for _, p := range pulls {
			if p.open {
				found = append(found, s.pullRequest(target, p))
			}
		}
	}
	return found, nil
}

// IsOpen is false for one that is closed or merged.
func (p *PullRequest) IsOpen() bool { return p.pull.open }
