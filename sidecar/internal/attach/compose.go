package attach

import (
	"context"
	"slices"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/render"
)

// compose redacts and renders the chosen chats. With none, there is no comment.
func (a *Attacher) compose(ctx context.Context, d *draft, chosen []chosenChat, mode protocol.AttachMode, opikLinks bool) error {
	d.next, d.comments = recordOf(chosen), nil
	d.next.BranchID, d.next.Mode, d.next.OpikLinks = d.branchID, mode, opikLinks
	if len(chosen) == 0 {
		return nil
	}
	accounts, err := a.Account(ctx, d.workspace, d.git, d.changes.Proposal)
	if err != nil {
		return err
	}
	roots := slices.Concat([]string{string(d.workspace.Root)}, lists.Map(chosen, func(c chosenChat) string { return c.Links.Repo }))
	gate := a.Gate.ForBatch(ctx)
	_, paths, err := gate.Release(ctx, outbound.Request{Texts: d.changes.paths(), Roots: roots})
	if err != nil {
		return err
	}
	d.attachment = render.Attachment{Mode: mode, Files: d.changedFiles(paths, accounts, chosen)}
	d.attachment.Checks, d.attachment.Uncommitted = d.reviewChecks(ctx, chosen)
	if commits := d.changes.Commits; len(commits) > 0 && len(paths) > 0 {
		d.attachment.Commit = commits[0].Hash
		d.attachment.Authored = lists.Union(lists.Map(commits, func(c gitlink.Commit) int64 { return c.AuthorTime.Unix() }))
	}
	mayPost := d.postableDiffs(ctx, chosen, mode)
	for _, c := range chosen {
		// Deleted code leaves with the chat that deleted it, which may show it to be secret.
		removals, deleted := d.removalsBy(c.ID, accounts)
		released, texts, err := gate.Release(ctx, outbound.Request{
			Family: c.whole, Part: d.files.withDiffs(c.part, mayPost), Texts: deleted, Asked: d.chooser.asked(d.candidates[c.ID]), Roots: roots,
		})
		if err != nil {
			return err
		}
		for i, removal := range removals {
			removal.Text = texts[i]
		}
		d.attachment.Chats = append(d.attachment.Chats, render.AttachedChat{Chat: released})
	}
	if opikLinks {
		if err := a.addOpikLinksIfQuick(ctx, d); err != nil {
			d.warn("Links to Opik are left out: %v", err)
		}
	}
	d.comments, err = render.Comments(d.attachment)
	return err
}

// postableDiffs allows the files of this repository that git does not ignore. Where git cannot say, full mode
// gets none; the others keep them, since they show only how many lines a diff has.
func (d *draft) postableDiffs(ctx context.Context, chosen []chosenChat, mode protocol.AttachMode) func(name string) bool {
	ignored, err := d.git.Ignored(ctx, d.files.diffed(chosen))
	withheld := err != nil && mode == protocol.ModeFull
	if withheld {
		d.warn("Diffs are left out, because git could not tell which files are ignored (%v).", err)
	}
	return func(name string) bool { return !withheld && name != "" && !ignored[name] }
}

// changedFiles is given the released paths of the branch's files.
func (d *draft) changedFiles(paths []outbound.Text, accounts []linker.FileAccount, chosen []chosenChat) []render.ChangedFile {
	numbers := map[linker.TurnID][2]int{}
	for i, c := range chosen {
		for _, turn := range c.Turns {
			numbers[linker.TurnID{Chat: c.ID, Turn: turn.ID}] = [2]int{i + 1, turn.Number}
		}
	}
	files := make([]render.ChangedFile, len(paths))
	for i, change := range d.changes.Files {
		account := accounts[i]
		file := render.ChangedFile{
			Path: paths[i], URL: d.diffURL(change.Path, 0), Added: len(change.Added), Removed: len(change.Removed), Written: map[render.Writer]int{},
		}
		for turn, lines := range account.Added {
			file.Written[writerOf(turn)] = lines
		}
		var runs []blame.RecordedRun
		for _, run := range account.Runs {
			if number, attached := numbers[linker.TurnID{Chat: run.ChatID, Turn: run.TurnID}]; attached {
				runs = append(runs, blame.RecordedRun{Run: run.Run, Chat: number[0], Turn: number[1]})
			}
		}
		file.Recorded = blame.RecordFile(change.Path, account.Blob, account.Text, runs)
		file.Removals = lists.Map(account.Removals, func(r linker.TurnRemoval) render.Removal {
			removal := render.Removal{Writer: writerOf(r.TurnID), Kind: r.Kind, Lines: r.Code, Guards: r.Guards}
			if r.Kind != blame.FileDeleted {
				removal.URL = d.diffURL(change.Path, r.Line+1)
			}
			return removal
		})
		files[i] = file
	}
	return files
}

func writerOf(turn linker.TurnID) render.Writer {
	return render.Writer{ChatID: turn.Chat, TurnID: turn.Turn}
}

func (d *draft) diffURL(path string, oldLine int) string {
	if d.pull == nil {
		return ""
	}
	return d.pull.DiffURL(path, oldLine)
}

// removalsBy gives the attachment's removals that need their text, and that text.
func (d *draft) removalsBy(chatID string, accounts []linker.FileAccount) (removals []*render.Removal, texts []string) {
	for i, account := range accounts {
		for j, removal := range account.Removals {
			if removal.Chat == chatID && removal.Text != "" {
				removals, texts = append(removals, &d.attachment.Files[i].Removals[j]), append(texts, removal.Text)
			}
		}
	}
	return removals, texts
}
