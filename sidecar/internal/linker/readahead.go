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
// It gives nil for a commit that has none. FirstEdits has the time of each file's first edit.
func readAhead(ctx context.Context, git *gitlink.Repo, commits []*linkdb.DoubtedCommit, firstEdits map[string]link.Moment) (reads <-chan *commitFiles, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ready := make(chan *commitFiles, commitsAhead)
	go func() {
		defer close(ready)
		_ = bug.Catch(func() error { // what is not read here is read when it is needed
			texts, err := lru.New[string, fileText](keptTexts)
			for i := 0; i < len(commits) && err == nil; i, err = i+1, ctx.Err() {
				edited := func(path string) bool {
					first, has := firstEdits[path]
					return has && first <= commits[i].At
				}
				var read *commitFiles
				if slices.ContainsFunc(commits[i].Paths, edited) {
					read = readCommit(ctx, git, commits[i].Hash)
					read.compare(ctx, edited, texts)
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

func (c *commitFiles) compare(ctx context.Context, edited func(path string) bool, texts *lru.Cache[string, fileText]) {
	for _, file := range c.files {
		if !edited(file.Path()) {
			continue
		}
		file.like, _ = texts.Get(file.Before.Path())
		if file.compare(ctx) != nil {
			file.change.Prepare()
			texts.Add(file.Path(), file.like)
		} else if file.unread { // which counts against the commit only if the file is needed
			file.compared, file.unread = false, false
		}
	}
}
