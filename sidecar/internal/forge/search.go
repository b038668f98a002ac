package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// search is one look for a pull request, on one host and with one token.
type search struct {
	Query
	session   *session
	forge     api
	locations []hosted
	repos     map[repoRef]repository
	// heads are the remotes' repositories, the push remote's first. targets are those that a pull request may be in.
	heads, targets []repository
}

func (s *search) matches(ctx context.Context) ([]*PullRequest, error) {
	if err := s.findRepositories(ctx); err != nil {
		return nil, err
	}
	if s.Number != 0 {
		return s.byNumber(ctx)
	}
	if len(s.Branches) == 0 && s.HeadCommit == "" {
		return nil, protocol.NewProblem(protocol.ProblemNoBranch, "No branch is checked out; switch to one, or give the pull request's number.")
	}
	for _, open := range []bool{true, false} {
		for _, branch := range s.Branches {
			if found, err := s.byBranch(ctx, branch, open); err != nil || len(found) > 0 {
				return found, err
			}
		}
		if open && s.HeadCommit != "" {
			if found, err := s.byHeadCommit(ctx); err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	return nil, nil
}

// findRepositories orders the targets: upstream, the fork's parent, the push remote, origin.
func (s *search) findRepositories(ctx context.Context) error {
	byRemote := map[string]repoRef{}
	for _, l := range s.locations {
		byRemote[l.remote] = repoRef{name: l.repo}
	}
	pushRef := repoRef{name: s.locations[0].repo}
	pushed, err := s.repository(ctx, pushRef)
	if err != nil {
		return err
	}
	s.heads = []repository{pushed}
	for _, ref := range []repoRef{byRemote["upstream"], pushed.parent, pushRef, byRemote["origin"]} {
		if s.targets, err = s.add(ctx, s.targets, ref); err != nil {
			return err
		}
	}
	if s.Repo != "" {
		named := lists.Filter(s.targets, func(r repository) bool { return strings.EqualFold(r.name, s.Repo) })
		if len(named) == 0 {
			return s.session.host.problem(protocol.ProblemNoPullRequest,
				"%s is neither this branch's repository on %s, its parent, origin nor upstream; check the name.", s.Repo, s.session.host.name)
		}
		s.targets = named
	}
	return nil
}

// add passes over a repository that is gone or out of the token's reach: a stale remote should not stop the search.
func (s *search) add(ctx context.Context, repos []repository, ref repoRef) ([]repository, error) {
	if ref == (repoRef{}) {
		return repos, nil
	}
	repo, err := s.repository(ctx, ref)
	switch {
	case hasStatus(err, http.StatusNotFound):
		return repos, nil
	case err != nil:
		return nil, err
	case slices.ContainsFunc(repos, func(r repository) bool { return r.is(repo.repoRef) }):
		return repos, nil
	}
	return append(repos, repo), nil
}

func (s *search) repository(ctx context.Context, ref repoRef) (repository, error) {
	if repo, known := s.repos[ref]; known {
		return repo, nil
	}
	repo, err := s.forge.repository(ctx, ref)
	if err != nil {
		return repository{}, err
	}
	if repo.name = cmp.Or(repo.name, ref.name); !isRepoName(repo.name) {
		return repository{}, errors.New("it described a repository without a name")
	}
	s.repos[ref] = repo
	return repo, nil
}

// byNumber looks in every target, since a fork and its parent number their pull requests apart.
func (s *search) byNumber(ctx context.Context) ([]*PullRequest, error) {
	var found []*PullRequest
	for _, target := range s.targets {
		p, err := s.forge.pull(ctx, target.repoRef, s.Number)
		if hasStatus(err, http.StatusNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		found = append(found, s.pullRequest(target, p))
	}
	ofBranch := lists.Filter(found, func(p *PullRequest) bool {
		return p.pull.head.is(s.heads[0].repoRef) && slices.Contains(s.Branches, p.pull.headBranch)
	})
	if len(ofBranch) > 0 {
		return ofBranch, nil
	}
	return found, nil
}

// byBranch looks at the push remote's branch. The branch of that name on another remote may be somebody else's,
// so it counts only when the user opened its pull request.
func (s *search) byBranch(ctx context.Context, branch string, open bool) ([]*PullRequest, error) {
	found, err := s.from(ctx, s.heads[:1], branch, open)
	if err != nil || len(found) > 0 || !open {
		return found, err
	}
	for _, l := range s.locations[1:] {
		if s.heads, err = s.add(ctx, s.heads, repoRef{name: l.repo}); err != nil {
			return nil, err
		}
	}
	if found, err = s.from(ctx, s.heads[1:], branch, open); err != nil || len(found) == 0 {
		return nil, err
	}
	user, err := s.forge.currentUser(ctx)
	return lists.Filter(found, func(p *PullRequest) bool { return p.pull.author == user }), err
}

func (s *search) from(ctx context.Context, heads []repository, branch string, open bool) ([]*PullRequest, error) {
	var found []*PullRequest
	for _, head := range heads {
		for _, target := range s.targets {
			pulls, err := s.forge.pulls(ctx, target.repoRef, pullFilter{head: head.repoRef, branch: branch, open: open})
			// A fork may have pull requests switched off.
			if err != nil && (len(s.targets) == 1 || !hasStatus(err, http.StatusNotFound)) {
				return nil, err
			}
			for _, p := range pulls {
				if p.open == open && p.headBranch == branch && p.head.is(head.repoRef) {
					found = append(found, s.pullRequest(target, p))
				}
			}
		}
	}
	return found, nil
}

func (s *search) pullRequest(target repository, p pull) *PullRequest {
	p.target = target.repoRef
	found := &PullRequest{
		PullRequest: protocol.PullRequest{
			Host: s.session.host.name, Repo: target.name, Number: p.number, Title: strings.Join(strings.FieldsFunc(p.title, isNoText), " "), URL: p.url, Public: target.public,
		},
		HeadBranch: p.headBranch, BaseBranch: p.baseBranch, BaseCommit: p.baseCommit, HeadCommit: p.headCommit, Author: p.login,
		pull: p, session: s.session,
	}
	if p.merged {
		found.MergeCommit = p.mergeCommit
	}
	for _, l := range s.locations {
		if s.repos[repoRef{name: l.repo}].is(target.repoRef) {
			found.BaseRemote = cmp.Or(found.BaseRemote, l.remote)
		}
	}
	return found
}

func (s *search) creationURL() string {
	return s.session.host.creationURL(s.targets[0], s.heads[0], s.Branches[0])
}

// isNoText keeps a title, which anybody may have written, from driving a terminal.
func isNoText(char rune) bool {
	return unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char)
}
