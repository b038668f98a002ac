package browse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

// openedFile is a file that is asked about, in its checkout.
type openedFile struct {
	linker.FileVersion
	workspace *linker.Workspace
	git       *gitlink.Repo
	// sameIn is a commit that has these very lines.
	sameIn string
	// absent means that git lacks the file's commit.
	absent   bool
	warnings []string
}

func (f *openedFile) close() { _ = f.git.Close() }

func (f *openedFile) warn(format string) {
	f.warnings = append(f.warnings, fmt.Sprintf(format, f.Path))
}

func (f *openedFile) lineCount() (count int) {
	for range strings.Lines(f.Text) {
		count++
	}
	return count
}

// openFile refuses bad input at once: it waits for no chat.
func (b *Browser) openFile(ctx context.Context, params protocol.BlameParams) (f *openedFile, err error) {
	f = &openedFile{}
	file := location.Parse(params.File)
	switch {
	case params.File == "":
		err = protocol.NewProblem(protocol.ProblemInvalid, "no file is named; give one, such as src/tax.go")
	case params.Revision != "" && params.Text != nil:
		err = protocol.NewProblem(protocol.ProblemInvalid, "a revision has its own text; give one or the other")
	case params.Revision != "" && file.IsRemote():
		err = protocol.NewProblem(protocol.ProblemInvalid, "the commits of a checkout on another machine cannot be read; ask about the working tree")
	case params.Revision == "":
		f.Text, err = b.textOf(ctx, file, params.Text)
	}
	if err != nil {
		return nil, err
	}
	if f.workspace, err = b.Catalog.Locate(ctx, file.Parent()); err != nil {
		return nil, err
	}
	if f.git, err = b.Catalog.Linker.Git(ctx, f.workspace); err != nil {
		return nil, err
	}
	if f.Path = f.workspace.PathOf(file); f.Path == "" {
		err = protocol.NewProblem(protocol.ProblemInvalid, "%s leads outside the checkout %s; name the file itself", file, f.workspace.Root)
	} else if params.Revision != "" {
		err = f.readRevision(ctx, params.Revision, params.RevisionText)
	} else if tracked, err := f.git.Tracks(ctx, f.Path); err == nil && !tracked {
		f.warn("%s is untracked, so it has no history; its lines were compared with the chats' edits alone.")
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *openedFile) readRevision(ctx context.Context, revision string, knownText *string) error {
	commit, err := f.git.ParseRevision(ctx, revision)
	if f.absent = knownText != nil && (errors.Is(err, gitlink.ErrNoRevision) || errors.Is(err, gitlink.ErrMissingObject)); f.absent {
		f.Commit, f.Text = revision, *knownText
		f.warnings = append(f.warnings, fmt.Sprintf("Git lacks the commit %.10s, so only chats loaded from its pull request can be matched.", revision))
		return nil
	}
	if errors.Is(err, gitlink.ErrNoRevision) {
		return protocol.NewProblem(protocol.ProblemNotFound,
			"there is no revision %q in %s; name a branch, a tag or a commit, or fetch it if the clone is shallow", revision, f.workspace.Root)
	}
	var file gitlink.File
	if err == nil {
		file, err = f.git.FileAt(ctx, commit.Hash, f.Path)
	}
	if err == nil && file.Path() == "" {
		return protocol.NewProblem(protocol.ProblemNotFound, "there is no file %s in %s; give the name that it had then", f.Path, revision)
	}
	if f.Commit = commit.Hash; err == nil {
		f.Text, err = f.git.Text(ctx, file)
	}
	switch {
	case errors.Is(err, gitlink.ErrNotText):
		return protocol.NewProblem(protocol.ProblemInvalid, "%s in %s is binary, a link, or over 16 MiB; name a source file", f.Path, revision)
	case errors.Is(err, gitlink.ErrMissingObject):
		return protocol.NewProblem(protocol.ProblemNotFound, "git lacks %s of %s, as in a shallow or partial clone; fetch it first", f.Path, revision)
	}
	return err
}

func (b *Browser) textOf(ctx context.Context, file location.Location, unsaved *string) (string, error) {
	var content []byte
	var err error
	switch info, statErr := os.Stat(string(file)); {
	case unsaved != nil:
		content = []byte(*unsaved)
	case file.IsRemote():
		content, err = b.ReadRemote(ctx, file)
	case statErr != nil:
		err = statErr
	case info.IsDir():
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%s is a folder; name a file in it", file)
	case !info.Mode().IsRegular():
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%s is not a regular file; name a source file", file)
	case info.Size() > gitlink.MaxFileSize:
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%s is over the limit of 16 MiB; name a source file", file)
	default:
		content, err = os.ReadFile(string(file))
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", protocol.NewProblem(protocol.ProblemNotFound, "there is no file %s; name a file of the working tree", file)
	}
	if err == nil && !gitlink.IsText(content) {
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%s is binary to git, as a file saved in UTF-16 is too, so it has no lines; name a source file", file)
	}
	return string(content), err
}
