package linker

import (
	"context"
	"time"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
)

// Origins lists the commits behind some lines of a file, whoever wrote them: the last that changed each, and the
// one before it where that only formatted it or changed it a little. Lines count from 0.
func Origins(ctx context.Context, git *gitlink.Repo, file FileVersion, lines blame.Run) (commits []string, err error) {
	tip := file.Commit
	if tip == "" {
		head, err := git.Head(ctx)
		if tip = head.Commit; err != nil || tip == "" {
			return nil, err
		}
	}
	h := &past{ctx: ctx, git: git, texts: map[string]blame.Text{}}
	committed, _ := git.FileAt(ctx, tip, file.Path)
	change := blame.Compare(file.Path, h.text(committed), blame.NewText(file.Text))
	change.Follow(change)
	passed := map[string]bool{}
	for range 2 {
		for _, credit := range change.Credits(func(path string) []blame.Credit {
			return h.broughtBy(h.version(tip, path), len(h.text(committed)), 0, func(c gitlink.Commit) bool { return !passed[c.Hash] })
		}) {
			if credit.Start < lines.End && credit.End > lines.Start {
				commits = append(commits, credit.Commit)
			}
		}
		passed = lists.Set(commits)
	}
	return lists.Union(commits), ctx.Err()
}

// A forge rebases a pull request within rebaseSpan, and mostFollowing of its commits are tried.
const (
	rebaseSpan    = time.Minute
	mostFollowing = 30
	mostMainline  = 20_000
)

// Carriers lists the commits under which a forge may know the pull request that brought one to HEAD, the likeliest first:
// the commit itself, then the merge that brought it in, or those that were rebased or fast-forwarded along with it.
func Carriers(ctx context.Context, git *gitlink.Repo, hash string) []string {
	sought, err := git.Commit(ctx, hash)
	if err != nil {
		return nil
	}
	// HEAD's first parents, down to the commit or to its time.
	var later []gitlink.Commit
	commit, err := git.Commit(ctx, "HEAD")
	for err == nil && commit.Hash != hash && len(commit.Parents) > 0 && len(later) < mostMainline &&
		sought.CommitTime.Sub(commit.CommitTime) < gitlink.DateSlack {
		later = append(later, commit)
		commit, err = git.Commit(ctx, commit.Parents[0])
	}
	carriers, ancestry := []string{hash}, git.NewAncestry(mostAncestors)
	for i := len(later) - 1; i >= 0; i-- {
		next := later[i]
		if commit.Hash == hash {
			if len(carriers) > mostFollowing || next.CommitTime.Sub(sought.CommitTime) > rebaseSpan && next.Author() != sought.Author() {
				break
			}
			carriers = append(carriers, next.Hash)
		} else if len(next.Parents) > 1 {
			if held, _ := ancestry.Holds(ctx, next.Hash, hash, sought.CommitTime); held {
				return append(carriers, next.Hash)
			}
		}
	}
	return carriers
}
