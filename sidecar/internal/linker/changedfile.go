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
	// path and text, if set from the start, stand for the file after the change.
	path string
	text blame.Text
	// like is the version that was read last, with which the next one shares most of its lines.
	like   fileText
	before blame.Text
	// rough and change are nil for a file that is not text, or is unread because git could not give it.
	rough, change  *blame.Change
	loaded, unread bool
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

// skim gives the change as blame.Revision.Rough does.
func (f *changedFile) skim(ctx context.Context) *blame.Change {
	if f.loaded {
		return f.rough
	}
	before, beforeErr := f.read(ctx, f.Before)
	after, afterErr := blame.Revision{Text: f.text}, error(nil)
	if f.text == nil {
		after, afterErr = f.read(ctx, f.After)
	}
	if errors.Is(beforeErr, gitlink.ErrNotText) {
		beforeErr = nil
	}
	err := cmp.Or(afterErr, beforeErr)
	if f.loaded, f.unread = true, err != nil && !errors.Is(err, gitlink.ErrNotText); err == nil {
		f.before, f.text, f.rough = before.Text, after.Text, after.Rough()
	}
	return f.rough
}

// compare takes the landings that are known of the file, the first time that it is called.
func (f *changedFile) compare(ctx context.Context, landings ...blame.Landing) *blame.Change {
	if f.change == nil && f.skim(ctx) != nil {
		f.change = blame.Compare(f.Before.Path(), f.before, f.text, landings...)
	}
	return f.change
}

// read gives no Text where there is no file.
func (f *changedFile) read(ctx context.Context, file gitlink.File) (revision blame.Revision, err error) {
	content := f.like.content
	if file.Path() == "" {
		content = ""
	} else if file.Hash() == "" || file.Hash() != f.like.blob {
		content, err = f.git.Text(ctx, file)
	}
	revision = f.like.text.Revise(content)
	if f.like = (fileText{file.Hash(), content, revision.Text}); err != nil {
		f.like.blob = ""
	}
	if file.Path() == "" {
		revision.Text = nil
	}
	return revision, err
}

// textOf is nil where there is no file.
func textOf(ctx context.Context, git *gitlink.Repo, file gitlink.File) (blame.Text, error) {
	if file.Path() == "" {
		return nil, nil
	}
	content, err := git.Text(ctx, file)
	return blame.NewText(content), err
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
