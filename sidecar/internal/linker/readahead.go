package linker

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"backstory/gitlink"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
)

const (
	// commitsAhead and keptTexts bound the files that are held in memory.
	commitsAhead, keptTexts = 24, 32
)

// commitFiles is what git says of a commit.
type commitFiles struct {
	commit gitlink.Commit
	files  []*changedFile
	err    error
}

func readCommit(ctx context.Context, git *gitlink.Repo, hash string) *commitFiles {
	read := &commitFiles{}
	if read.commit, read.err = git.Commit(ctx, hash); read.err == nil {
		var pairs []gitlink.FilePair
		pairs, read.err = filesOf(ctx, git, read.commit)
		read.files = changedFiles(git, pairs)
	}
	return read
}

// readAhead compares the edited files of some commits on another core, since commits must be traced one by one.
// It gives nil for a commit that has none. Edits are by the files that they may land in.
func readAhead(ctx context.Context, git *gitlink.Repo, commits []*linkdb.DoubtedCommit, edits map[string][]linkdb.Edit) (reads <-chan *commitFiles, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ready := make(chan *commitFiles, commitsAhead)
	go func() {
		defer close(ready)
		_ = bug.Catch(func() error { // what is not read here is read when it is needed
			texts, err := lru.New[string, fileText](keptTexts)
			for i := 0; i < len(commits) && err == nil; i, err = i+1, ctx.Err() {
				var read *commitFiles
				if slices.ContainsFunc(commits[i].Paths, func(path string) bool { return hasEditBy(edits[path], commits[i].At, 0) }) {
					read = readCommit(ctx, git, commits[i].Hash)
					read.compare(ctx, edits, texts)
				}
				ready <- read
			}
			return err
		})
	}()
	return ready, func() {
		cancel()
		for range ready {
			// Git must not be closed while it is read.
		}
	}
}

// hasEditBy reports whether some edit can have been made by one moment, and was not made before another.
func hasEditBy(edits []linkdb.Edit, by, notBefore link.Moment) bool {
	for i := range edits {
		if edits[i].Since <= by && edits[i].At >= notBefore {
			return true
		}
	}
	return false
}

func (c *commitFiles) compare(ctx context.Context, edits map[string][]linkdb.Edit, texts *lru.Cache[string, fileText]) {
	at, authored := link.MomentOf(c.commit.CommitTime), link.MomentOf(c.commit.AuthorTime)
	for _, file := range c.files {
		if !hasEditBy(edits[file.Path()], at, 0) {
			continue
		}
		if file.like, _ = texts.Get(file.Before.Path()); file.skim(ctx) == nil {
			// A file that git cannot give counts against the commit only if it is needed.
			file.loaded, file.unread = !file.unread, false
			continue
		}
		if texts.Add(file.Path(), file.like); hasEditBy(edits[file.Path()], at, authored-staleAfter) {
			file.compare(ctx)
		}
	}
}
