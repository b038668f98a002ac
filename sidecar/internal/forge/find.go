package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Query describes the pull request that is wanted.
type Query struct {
	Remotes []Remote
	// PushRemote names the remote that the branch is pushed to.
	PushRemote string
	// Branches are the names that the branch may have on the forge, likeliest first.
	Branches []string
	// Number, if set, is taken whichever branch it is for. Repo narrows the search to one target repository.
	Number int
	Repo   string
	// Preferred is taken if it is one of several that match.
	Preferred *protocol.PullRequest
	// Closed lets a closed pull request be found.
	Closed bool
	// HeadCommit, if set, finds an open pull request by its last commit where no branch's name does.
	HeadCommit string
}

// Find gives the one pull request that a query describes.
func (c *Client) Find(ctx context.Context, query Query) (*PullRequest, error) {
	locations, unknown := c.locations(query)
	var failure error
	for len(locations) > 0 {
		var here []hosted
		here, locations = splitByHost(locations)
		found, err := c.findOnHost(ctx, query, here)
		if err == nil || ctx.Err() != nil {
			return found, err
		}
		failure = cmp.Or(failure, err)
		// Another forge is asked only about a branch that is not on this one, since numbers mean nothing there.
		if query.Number != 0 && query.Repo == "" || !protocol.IsProblem(err, protocol.ProblemNoPullRequest) {
			break
		}
	}
	return nil, noRemote(cmp.Or(unknown, failure))
}

// noRemote is the failure of a search that had no better one.
func noRemote(failure error) error {
	return cmp.Or[error](failure, protocol.NewProblem(protocol.ProblemNoPullRequest,
		"This repository has no remote on a forge, and so no pull request; add a remote, push the branch and open one."))
}

// locations lists the remotes that are on named forges, the push remote first.
// unknown is set when the likeliest remote is on another host.
func (c *Client) locations(query Query) (locations []hosted, unknown error) {
	remotes := slices.Clone(query.Remotes)
	slices.SortStableFunc(remotes, func(a, b Remote) int { return query.rank(a) - query.rank(b) })
	for _, remote := range remotes {
		a, ok := location.ParseRemote(remote.URL)
		if !ok {
			continue
		}
		found, named := c.locate(a)
		found.remote = remote.Name
		switch {
		case named && isRepoName(found.repo):
			locations = append(locations, found)
		case !named && unknown == nil && len(locations) == 0:
			unknown = unknownHost(remote.Name, a, found.host)
		}
	}
	return locations, unknown
}

func (q Query) rank(remote Remote) int {
	usual := []string{q.PushRemote, "origin", "upstream"}
	if at := slices.Index(usual, remote.Name); at >= 0 {
		return at
	}
	return len(usual)
}

// splitByHost takes out the locations on the first one's host.
func splitByHost(locations []hosted) (here, elsewhere []hosted) {
	for _, l := range locations {
		if l.host.name == locations[0].host.name {
			here = append(here, l)
		} else {
			elsewhere = append(elsewhere, l)
		}
	}
	return here, elsewhere
}

func (c *Client) findOnHost(ctx context.Context, query Query, locations []hosted) (found *PullRequest, err error) {
	err = c.searchHost(ctx, query, locations, func(s *search) error {
		matches, err := s.matches(ctx)
		if err == nil {
			found, err = s.choose(matches)
		}
		return err
	})
	return found, err
}

func (c *Client) searchHost(ctx context.Context, query Query, locations []hosted, work func(*search) error) error {
	h := locations[0].host
	h.plain = slices.ContainsFunc(locations, func(l hosted) bool { return l.host.plain })
	session := c.newSession(h)
	return session.run(ctx, "read "+locations[0].repo, func(forge api) error {
		return work(&search{Query: query, session: session, forge: forge, locations: locations, repos: map[repoRef]repository{}})
	})
}

func (s *search) choose(matches []*PullRequest) (*PullRequest, error) {
	h := s.session.host
	if open := lists.Filter(matches, func(p *PullRequest) bool { return p.pull.open }); len(open) > 0 {
		matches = open
	}
	if preferred := lists.Filter(matches, func(p *PullRequest) bool { return p.Is(s.Preferred) }); len(preferred) > 0 {
		matches = preferred
	}
	switch {
	case len(matches) == 0 && s.Number != 0:
		return nil, h.problem(protocol.ProblemNoPullRequest, "There is no pull request #%d in %s on %s; check the number.",
			s.Number, cmp.Or(s.Repo, s.targets[0].name), h.name)
	case len(matches) == 0 && s.HeadCommit != "":
		return nil, h.problem(protocol.ProblemNoPullRequest, "No pull request on %s is for what is checked out; "+advice.NumberPull+".", h.name)
	case len(matches) == 0:
		problem := h.problem(protocol.ProblemNoPullRequest, "The branch %s has no open pull request on %s; push it, open one at %s and try again.",
			s.Branches[0], h.name, s.creationURL())
		problem.URL = s.creationURL()
		return nil, problem
	case !matches[0].pull.open && !s.Closed:
		return nil, matches[0].closed()
	case len(matches) > 1:
		return nil, several(h, matches)
	}
	return matches[0], nil
}

func several(h host, matches []*PullRequest) *protocol.Problem {
	var choices []protocol.PullRequest
	var names []string
	for _, match := range matches {
		choices = append(choices, match.PullRequest)
		names = append(names, fmt.Sprintf("%s#%d into %s", match.Repo, match.Number, match.BaseBranch))
	}
	problem := h.problem(protocol.ProblemSeveralPullRequests,
		"Several pull requests match (%s); "+advice.ChoosePull+".", strings.Join(names, ", "))
	problem.PullRequests = choices
	return problem
}
