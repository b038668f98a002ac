// Package linker runs the rules of link and blame against git, and stores the results.
package linker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source"
)

// linkWorkers is how many repositories are linked at once. Each holds its edits in memory.
const linkWorkers = 3

// Options connect a Linker to git and to the editor.
type Options struct {
	// Readers know the agents' lossy names of a folder.
	Readers source.Readers
	// Git returns the configured git program, or "" for the usual one.
	Git func() string
	// ReadRemote fetches a file on another machine. It fails with fs.ErrNotExist for one that is absent.
	ReadRemote func(ctx context.Context, file location.Location) ([]byte, error)
	// ListRemote lists a folder there.
	ListRemote func(ctx context.Context, folder location.Location) (protocol.DirectoryResult, error)
}

// Linker keeps the links between chats and git up to date. It is safe for concurrent use, and beside other processes.
//
// What git cannot tell costs that evidence only, and is noted for doctor. The errors returned are those of the index.
type Linker struct {
	index   *index.Index
	links   *linkdb.Store
	options Options
	// reachable holds the roots of the remote checkouts that this process's editor has open.
	reachable sync.Map
}

// New opens nothing.
func New(x *index.Index, options Options) *Linker {
	return &Linker{index: x, links: x.Links, options: options}
}

// Workspace is a checkout as it was when it was located.
type Workspace struct {
	RepoID, CheckoutID int64
	Root               location.Location
	// Branch is "" on a detached HEAD, and wherever there is a Manager.
	Branch, DefaultBranch string
	Manager               protocol.BranchManager
	WatchDirs             []string

	// Roots are all the places where the repository's checkouts are or were.
	Roots []location.Location
	// Outdated is set where the index could not be written, so that it may lack what has happened here of late.
	Outdated *index.UnwritableError

	finder gitlink.Finder
	// isClone reports whether another checkout has the same remote.
	isClone func(gitlink.Checkout) bool
}

// Locate finds the checkout that holds a folder, and saves its timeline.
func (l *Linker) Locate(ctx context.Context, folder location.Location) (*Workspace, error) {
	folder, err := folder.Abs()
	if err != nil {
		return nil, err
	}
	place, err := l.find(ctx, folder)
	if errors.Is(err, gitlink.ErrNoCheckout) {
		if isInJJ(folder) {
			return nil, ErrJJWithoutGit
		}
		return nil, protocol.NewProblem(protocol.ProblemNoRepository,
			"%s is not in a git repository; "+advice.GoToCheckout, folder)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the git repository of %s: %w", folder, err)
	}
	known, err := l.links.Checkouts(ctx)
	if err == nil {
		known, err = l.survey(ctx, known, place)
	}
	if err != nil {
		return nil, err
	}
	c := known.At(rootOf(place))
	if c == nil {
		return nil, protocol.NewProblem(protocol.ProblemNoRepository, "the git repository at %s cannot be read; `git status` there may say why", rootOf(place))
	}
	return l.workspaceOf(ctx, known, c, place), nil
}

func (l *Linker) workspaceOf(ctx context.Context, known linkdb.Checkouts, c *linkdb.Checkout, place gitlink.Checkout) *Workspace {
	w := &Workspace{RepoID: c.Repo, CheckoutID: c.ID, Root: c.Root, Manager: managerOf(c),
		Branch: branchOut(c), DefaultBranch: c.DefaultBranch, Roots: known.RootsOf(c.Repo), isClone: l.cloneTest(context.WithoutCancel(ctx), c.Origin)}
	if !w.Root.IsRemote() {
		w.WatchDirs = place.WatchDirs()
	}
	return w
}

func (l *Linker) find(ctx context.Context, folder location.Location) (gitlink.Checkout, error) {
	if folder.IsRemote() {
		return l.findRemote(ctx, folder)
	}
	return findLocal(folder)
}

// Concerns reports whether a chat with this Place may belong to the repository, or may have edited it.
// It is false only when the Place leads to other projects and not to ours.
func (w *Workspace) Concerns(place chat.Place) bool {
	repos := lists.Map(place.Repos, func(repo chat.TrackedRepo) string { return repo.Path })
	elsewhere := false
	for _, text := range slices.Concat(place.Folders, place.Files, []string{place.Worktree}, repos) {
		if text == "" {
			continue
		}
		at := withoutSymlinks(&w.finder, location.Parse(text))
		if slices.ContainsFunc(w.Roots, func(root location.Location) bool { return root.Contains(at) || at.Contains(root) }) {
			return true
		}
		if !elsewhere {
			other, err := findWith(&w.finder, at)
			if elsewhere = err == nil; elsewhere && w.isClone(other) {
				return true
			}
		}
	}
	return !elsewhere
}

// Version changes with a checkout, a commit, or a save of a file that may carry an uncommitted link.
// It is cheap enough to ask for every second.
func (l *Linker) Version(ctx context.Context, w *Workspace) string {
	if w.Root.IsRemote() {
		head, _ := l.openRemote(w.Root).Head(ctx)
		return fmt.Sprint(head)
	}
	place, err := findLocal(w.Root)
	if err != nil {
		return ""
	}
	paths, _ := l.links.WatchedPaths(ctx, w.RepoID, polledChats)
	return digest(append(workStamps(place, paths), place.Version()))
}

// workStamps change with what is staged or being merged in a checkout, and with some of its files.
func workStamps(place gitlink.Checkout, paths []string) []string {
	stamps := []string{stagedStamp(place.GitDir), mergeStamp(place.GitDir)}
	for _, path := range paths {
		stamps = append(stamps, fileStamp(rootOf(place).Join(path)))
	}
	return stamps
}

// Update places new and changed chats, and brings a repository's links up to date.
func (l *Linker) Update(ctx context.Context, w *Workspace) error {
	if w.Outdated != nil {
		return w.Outdated
	}
	// First, so that chats are placed among the checkouts as they are now.
	if _, err := l.refresh(ctx, w.RepoID); err != nil {
		return err
	}
	if err := l.placeChats(ctx); err != nil {
		return err
	}
	others, err := l.links.StaleBeside(ctx, w.RepoID)
	if err != nil {
		return err
	}
	return l.updateRepos(ctx, append([]int64{w.RepoID}, others...))
}

// UpdateAll is Update for every repository that has chats.
func (l *Linker) UpdateAll(ctx context.Context) error { return l.UpdateChat(ctx, "") }

// Audit is UpdateAll that also looks at every edited file, and tries again the commits that could not be read.
func (l *Linker) Audit(ctx context.Context) error {
	if err := l.links.DoubtLinks(ctx); err != nil {
		return err
	}
	return l.UpdateAll(ctx)
}

// UpdateChat is Update for the repositories that one chat touches.
func (l *Linker) UpdateChat(ctx context.Context, id string) error {
	if err := l.repeatLookups(ctx, id); err != nil {
		return err
	}
	if err := l.placeChats(ctx); err != nil {
		return err
	}
	repos, err := l.links.ReposOfChat(ctx, id)
	if err != nil {
		return err
	}
	return l.updateRepos(ctx, repos)
}

func (l *Linker) updateRepos(ctx context.Context, repos []int64) error {
	known, err := l.links.Checkouts(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(linkWorkers)
	for _, repo := range repos {
		group.Go(func() error { return bug.Catch(func() error { return l.updateRepo(ctx, repo, known.Clones(repo)) }) })
	}
	return group.Wait()
}

// Branch returns today's branch of that name, or the last deleted one. "" means the one that w has checked out.
// It returns 0 for a name that is not known, and on a detached HEAD.
func (l *Linker) Branch(ctx context.Context, w *Workspace, name string) (int64, error) {
	history, err := l.History(ctx, w)
	if err != nil {
		return 0, err
	}
	return history.Named(cmp.Or(name, w.Branch)), nil
}

// BranchName is the name that a branch of a workspace's repository has now, or "" if there is no such branch.
func (l *Linker) BranchName(ctx context.Context, w *Workspace, id int64) (string, error) {
	history, err := l.History(ctx, w)
	if err != nil || id == 0 {
		return "", err
	}
	for name := range history.Names {
		if history.Named(name) == id {
			return name, nil
		}
	}
	return "", nil
}

// Git opens a workspace's checkout. The caller closes it.
func (l *Linker) Git(ctx context.Context, w *Workspace) (*gitlink.Repo, error) {
	if w.Root.IsRemote() {
		return l.openRemote(w.Root), nil
	}
	place, err := findLocal(w.Root)
	if err != nil {
		return nil, err
	}
	return l.open(ctx, place)
}

func (l *Linker) open(ctx context.Context, place gitlink.Checkout) (*gitlink.Repo, error) {
	if rootOf(place).IsRemote() {
		return l.openRemote(rootOf(place)), nil
	}
	return gitlink.Open(ctx, place, gitlink.Options{Git: l.options.Git()})
}

// fileStamp changes with a file, and is "" where there is none.
func fileStamp(path location.Location) string {
	info, err := os.Lstat(string(path))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), ":", info.ModTime().UnixNano())
}
