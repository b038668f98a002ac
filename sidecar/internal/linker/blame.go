package linker

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// FileVersion is a file of a workspace and its content: in a commit, or without one as the user has it now.
type FileVersion struct {
	Path, Commit, Text string
}

// Authorship says who wrote the lines of a file.
type Authorship struct {
	// Runs are in order, and leave out the lines that no chat matches.
	Runs []WrittenRun
	// Commit has the file with these very lines, if HEAD or the one that was named does.
	Commit string
	// Incomplete means that git lacks some of the file's history, as a shallow or partial clone does.
	Incomplete bool
}

// WrittenRun is some lines and the turn that wrote them, itself or through a subagent.
type WrittenRun struct {
	blame.Run
	ChatID, TurnID string
	// Commit is the one in which they landed, and "" while they are uncommitted.
	Commit string
	// At orders the writers.
	At link.Moment
	// Pull is the pull request from which the turn was fetched, or nil for the user's own.
	Pull *index.FetchedPull
}

// PathOf returns the name that a file has in the workspace.
func (w *Workspace) PathOf(file location.Location) string {
	path, _ := w.Root.Rel(withoutSymlinks(&w.finder, file))
	return path
}

// Blame finds who wrote each line of a file. Git is the workspace's.
func (l *Linker) Blame(ctx context.Context, w *Workspace, git *gitlink.Repo, file FileVersion) (found Authorship, err error) {
	err = l.inRepoDespite(ctx, w.RepoID, w.Excuse, func(p *repoPass) error {
		b, err := p.newBlamer(ctx, w, git)
		if err == nil {
			b.sameIn = file.Commit
			found, err = b.run(ctx, file)
		}
		return err
	})
	return found, err
}

func (p *repoPass) newBlamer(ctx context.Context, w *Workspace, git *gitlink.Repo) (*blamer, error) {
	since, edits, err := p.links.FirstEdit(ctx, p.id)
	if err != nil {
		return nil, err
	}
	if !edits {
		since = stillThere
	}
	pulls, err := p.index.FetchedPulls(ctx, p.id)
	return &blamer{repoPass: p, workspace: w, past: past{
		ctx: ctx, links: p.links, repo: p.id, git: git, since: since, fetched: newFetchedRecords(pulls),
		texts: map[string]blame.Text{}, sources: map[string]bool{},
	}}, err
}

// blamer works on one request.
type blamer struct {
	*repoPass
	workspace *Workspace
	past      past
	sameIn    string
}

func (b *blamer) run(ctx context.Context, file FileVersion) (found Authorship, err error) {
	var credits []blame.Credit
	if file.Commit != "" {
		credits = b.committed(ctx, file.Commit, file.Path)
	} else if credits, err = b.working(ctx, file); err != nil {
		return found, err
	}
	edits, err := b.editsMet(ctx)
	found = Authorship{Runs: b.runsOf(credits, edits), Commit: b.sameIn, Incomplete: b.past.incomplete}
	return found, cmp.Or(b.past.err, err, ctx.Err())
}

// editsMet returns, by id, those to the files whose landings have been read.
func (b *blamer) editsMet(ctx context.Context) (map[int64]linkdb.Edit, error) {
	edits, err := b.links.Edits(ctx, b.id, slices.Collect(maps.Keys(b.past.sources)))
	byID := map[int64]linkdb.Edit{}
	for _, edit := range edits {
		byID[edit.ID] = edit
	}
	return byID, err
}

func (b *blamer) runsOf(credits []blame.Credit, edits map[int64]linkdb.Edit) (runs []WrittenRun) {
	for _, credit := range credits {
		edit, known := edits[credit.Edit]
		run, last := WrittenRun{Run: credit.Run, ChatID: edit.ChatID, TurnID: edit.Turn, Commit: credit.Commit, At: edit.Since}, len(runs)-1
		if credit.Edit < 0 {
			writer := b.past.fetched.writers[-credit.Edit-1]
			run.Pull, run.ChatID, run.TurnID, known = writer.pull, writer.pull.ChatIDs[writer.chat-1], chat.NumberedID(writer.turn), true
			// A comment does not say when a turn ran, only in which order.
			commit, _ := b.past.git.Commit(b.past.ctx, credit.Commit)
			run.At = link.MomentOf(commit.AuthorTime) + link.Moment(writer.turn)
		}
		switch {
		case !known || edit.Orphaned:
		case last >= 0 && runs[last].leadsTo(run):
			runs[last].End = run.End
		default:
			runs = append(runs, run)
		}
	}
	return runs
}

func (r WrittenRun) leadsTo(next WrittenRun) bool {
	return r.End == next.Start && r.Changed == next.Changed && r.ChatID == next.ChatID && r.TurnID == next.TurnID && r.Commit == next.Commit
}

// committed walks the file's history. Commits on the way that no branch has shown yet are traced, and it is walked again.
func (b *blamer) committed(ctx context.Context, commit, path string) (credits []blame.Credit) {
	h := &b.past
	file, _ := h.git.FileAt(ctx, commit, path)
	version, lines := h.version(commit, path), len(h.text(file))
	for {
		h.saved, h.laid, h.unlisted, h.stepped = map[string]linkdb.Blame{}, map[string]bool{}, nil, false
		if credits = blame.Walk(h, version, lines); len(h.unlisted) == 0 || h.err != nil || b.workspace.Outdated != nil {
			break
		}
		if h.err = b.links.AddCommits(ctx, b.id, claimsOf(h.unlisted, 0)); h.err == nil && b.objects(ctx) != nil {
			h.err = cmp.Or(b.diffCommits(ctx, h.since), b.traceCommits(ctx))
		}
		h.err = b.workspace.Excuse(h.err)
	}
	if h.stepped && h.only == nil && !h.incomplete && b.workspace.Outdated == nil && cmp.Or(h.err, ctx.Err()) == nil && len(h.sources)+len(h.fetched.writers) > 0 {
		h.err = unlessUnwritable(b.links.SaveBlame(ctx, b.id, path, link.Moment(version.At), linkdb.Blame{
			Commit: commit, Credits: credits, Sources: slices.Sorted(maps.Keys(h.sources)), Since: h.since, Fetched: h.fetched.pullIDs,
		}))
	}
	return credits
}

// working explains what the text changes in HEAD. On another machine, that is all of it.
func (b *blamer) working(ctx context.Context, file FileVersion) ([]blame.Credit, error) {
	own := &changedFile{git: b.past.git, path: file.Path, text: blame.NewText(file.Text)}
	if b.workspace.Root.IsRemote() {
		return b.explained(ctx, nil, "", own, nil)
	}
	git := b.past.git
	head, _ := git.Head(ctx)
	if head.Commit != "" {
		own.Before, _ = git.FileAt(ctx, head.Commit, file.Path)
	}
	if own.Before.Path() != "" && b.past.text(own.Before).Equals(own.text) {
		b.sameIn = head.Commit
		return b.committed(ctx, head.Commit, file.Path), nil
	}
	watched, err := b.links.WatchedPaths(ctx, b.id, 0)
	if err == nil {
		watched, err = b.links.Aliases(ctx, b.id, append(watched, file.Path))
	}
	if err != nil {
		return nil, err
	}
	pairs, _ := git.WorkingFiles(ctx, watched)
	if own.Before.Path() == "" {
		own.Before = lists.Find(pairs, func(pair gitlink.FilePair) bool { return pair.Path() == file.Path }).Before
	}
	others := lists.Filter(pairs, func(pair gitlink.FilePair) bool { return pair.Path() != file.Path })
	return b.explained(ctx, git, head.Commit, own, changedFiles(git, others))
}

func (b *blamer) explained(ctx context.Context, git *gitlink.Repo, head string, own *changedFile, others []*changedFile) ([]blame.Credit, error) {
	t, err := b.newTracer(ctx, git)
	if err != nil {
		return nil, err
	}
	// The other files come first, so that an edit which stands in its own is not taken for moved.
	tree := workingTree(head, b.history.Named(b.workspace.Branch), append(others, own))
	t.loadFiles(ctx, lists.Map(tree.files, (*changedFile).Path))
	t.explain(ctx, tree)
	for _, landing := range tree.found {
		b.past.sources[landing.Source] = true
	}
	if own.compare(ctx) == nil {
		b.past.incomplete = true
		return nil, t.failure(ctx)
	}
	if own.change.Follow(own.change); own.change.HasStrangers() {
		own.change.Follow(losersOf(ctx, others, nil)...)
	}
	return own.change.Credits(func(path string) []blame.Credit { return b.committed(ctx, head, path) }), t.failure(ctx)
}
