package linker

import (
	"context"
	"sync"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/location"
)

// cloneTest returns a test of whether a checkout, which need not be known yet, has a remote. It reads each one once.
func (l *Linker) cloneTest(ctx context.Context, origin string) func(gitlink.Checkout) bool {
	var answers sync.Map
	return func(place gitlink.Checkout) bool {
		if answer, known := answers.Load(place); known || origin == "" {
			return answer == true
		}
		git, err := l.open(ctx, place)
		if err != nil {
			return false
		}
		defer func() { _ = git.Close() }()
		remotes, _ := git.Remotes(ctx)
		same := len(remotes) > 0 && location.Project(remotes[0].URL) == location.Project(origin)
		answers.Store(place, same)
		return same
	}
}

// followClones saves what the reflogs of a repository's other clones say.
func (l *Linker) followClones(ctx context.Context, clones []int64) error {
	for _, clone := range clones {
		if err := l.followHistory(ctx, clone); err != nil {
			return err
		}
	}
	return nil
}

// madeInClones claims those of some commits that were made in another clone for the branch of that name here.
func (p *repoPass) madeInClones(ctx context.Context, commits []linkdb.BranchCommit) (claims []linkdb.BranchCommit, err error) {
	madeOn := map[string]int64{}
	for i := 0; i < len(p.clones) && len(commits) > 0; i++ {
		journal, err := p.links.Journal(ctx, p.clones[i])
		if err != nil {
			return nil, err
		}
		for _, made := range journal.Commits {
			if made.Rebased {
				made.NameAt = made.Origin
			}
			madeOn[made.Hash] = p.history.Named(made.Name)
		}
	}
	for _, commit := range commits {
		if commit.Claim = (link.Claim{Branch: madeOn[commit.Hash], Made: true}); commit.Branch != 0 {
			claims = append(claims, commit)
		}
	}
	return claims, nil
}
