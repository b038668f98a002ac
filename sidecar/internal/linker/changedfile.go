package linker

import (
	"cmp"
	"context"
	"errors"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
)

// changedFile is one file of a commit or of the working tree. It is read only if it is asked about.
type changedFile struct {
	gitlink.FilePair
	git *gitlink.Repo
	// path and text, if set, stand for the file after the change.
	path string
	text blame.Text
	// like is the version that was read last, with which the next one shares most of its lines.
	like fileText
	// change is nil for a file that is not text, or is unread because git could not give it.
	change           *blame.Change
	compared, unread bool
}

// fileText is one version of a file.
type fileText struct {
	blob, content string
	text          blame.Text
}

func changedFiles(git *gitlink.Repo, pairs []gitlink.FilePair) []*changedFile {
	return lists.Map(pairs, func(pair gitlink.FilePair) *changedFile { return &changedFile{FilePair: pair, git: git} })
}

func (f *changedFile) Path() string { return cmp.Or(f.path, f.FilePair.Path()) }

// compare takes the landings that are known of the file, the first time that it is called.
func (f *changedFile) compare(ctx context.Context, landings ...blame.Landing) *blame.Change {
	if f.compared {
		return f.change
	}
	before, beforeErr := f.read(ctx, f.Before)
	after, afterErr := f.text, error(nil)
	if after == nil {
		after, afterErr = f.read(ctx, f.After)
	}
	if errors.Is(beforeErr, gitlink.ErrNotText) {
		beforeErr = nil
	}
	err := cmp.Or(afterErr, beforeErr)
	if f.compared, f.unread = true, err != nil && !errors.Is(err, gitlink.ErrNotText); err == nil {
		f.change = blame.Compare(f.Before.Path(), before, after, landings...)
	}
	return f.change
}

// read gives nil where there is no file.
func (f *changedFile) read(ctx context.Context, file gitlink.File) (blame.Text, error) {
	if file.Path() == "" {
		return nil, nil
	}
	var err error
	if file.Hash() == "" || file.Hash() != f.like.blob {
		if f.like.content, err = f.git.Text(ctx, file); err != nil {
			f.like = fileText{}
			return blame.NewText(""), err
		}
	}
	f.like.blob, f.like.text = file.Hash(), f.like.text.Revised(f.like.content)
	return f.like.text, nil
}

func textOf(ctx context.Context, git *gitlink.Repo, file gitlink.File) (blame.Text, error) {
	return (&changedFile{git: git}).read(ctx, file)
}

// losersOf compares the other files of a change from which lines may have moved to one.
func losersOf(ctx context.Context, files []*changedFile, to *changedFile) (changes []*blame.Change) {
	for _, file := range files {
		if file != to && file.Before.Path() != "" && file.compare(ctx) != nil {
			changes = append(changes, file.change)
		}
	}
	return changes
}
