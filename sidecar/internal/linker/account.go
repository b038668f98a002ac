package linker

import (
	"cmp"
	"context"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/lists"
)

// TurnID names a turn of a chat.
type TurnID struct{ Chat, Turn string }

// Proposal is what a pull request would change.
type Proposal struct {
	// Commits are the tip and all that the base lacks, newest first, and Files their differences from the base.
	Commits []gitlink.Commit
	Files   []gitlink.FileChange
}

// FileAccount says what the turns did to one file of a proposal.
type FileAccount struct {
	// Blob and Text are the file's at the tip.
	Blob string
	Text blame.Text
	// Runs are its lines that landed in the proposal's commits.
	Runs []WrittenRun
	// Added counts, by turn, the lines of the file's diff that it wrote.
	Added    map[TurnID]int
	Removals []TurnRemoval
}

// TurnRemoval is code of the base, and the turn that took it out.
type TurnRemoval struct {
	blame.Removal
	TurnID
}

// Account has an entry for each of a proposal's files.
func (l *Linker) Account(ctx context.Context, w *Workspace, git *gitlink.Repo, proposal Proposal) ([]FileAccount, error) {
	accounts := make([]FileAccount, len(proposal.Files))
	if len(proposal.Commits) == 0 {
		return accounts, nil
	}
	return accounts, l.inRepo(ctx, w.RepoID, func(p *repoPass) error {
		a := &accountant{Proposal: proposal, tip: proposal.Commits[0].Hash}
		var err error
		if a.blamer, err = p.newBlamer(ctx, w, git); err != nil {
			return err
		}
		a.past.fetched = newFetchedRecords(nil)
		a.past.only = lists.Set(lists.Map(proposal.Commits, func(c gitlink.Commit) string { return c.Hash }))
		return a.fill(ctx, accounts)
	})
}

type accountant struct {
	*blamer
	Proposal
	tip string
}

func (a *accountant) fill(ctx context.Context, accounts []FileAccount) error {
	credits := make([][]blame.Credit, len(a.Files))
	for i, file := range a.Files {
		if !file.Deleted && !file.Binary {
			credits[i] = a.committed(ctx, a.tip, file.Path)
		}
	}
	landed, err := a.landedEdits(ctx)
	edits, editsErr := a.editsMet(ctx)
	if err := cmp.Or(err, editsErr, a.past.err); err != nil {
		return err
	}
	changes := a.compare(ctx, accounts)
	together := func(a, b int64) bool { return edits[a].ChatID == edits[b].ChatID && edits[a].Turn == edits[b].Turn }
	// A line that a test repeats has not moved there.
	gains := map[bool]blame.Gains{true: {}, false: {}}
	for i, change := range changes {
		gains[check.IsTest(a.Files[i].Path)].Add(change, credits[i])
	}
	for i, file := range a.Files {
		account := &accounts[i]
		account.Runs = a.runsOf(credits[i], edits)
		account.Added = addedBy(file.Added, account.Text, account.Runs)
		if len(landed[file.Path]) == 0 {
			continue
		}
		work := blame.Work{Edits: landed[file.Path], Credits: credits[i], Gains: gains[check.IsTest(file.Path)], Together: together}
		for _, removal := range changes[i].Removals(work) {
			if edit, known := edits[removal.Edit]; known && !edit.Orphaned {
				account.Removals = append(account.Removals, TurnRemoval{removal, TurnID{edit.ChatID, edit.Turn}})
			}
		}
	}
	return ctx.Err()
}

// compare reads each file at the tip, and as it was where the commits last left or met the base.
func (a *accountant) compare(ctx context.Context, accounts []FileAccount) (changes []*blame.Change) {
	var fork gitlink.Commit
	for _, commit := range a.Commits {
		for _, hash := range commit.Parents {
			if parent, _ := a.past.git.Commit(ctx, hash); !a.past.only[hash] && parent.CommitTime.After(fork.CommitTime) {
				fork = parent
			}
		}
	}
	for i, file := range a.Files {
		before, _ := a.past.git.FileAt(ctx, fork.Hash, cmp.Or(file.OldPath, file.Path))
		after, _ := a.past.git.FileAt(ctx, a.tip, file.Path)
		was, _ := textOf(ctx, a.past.git, before) // one that cannot be read has no lines to tell of
		accounts[i].Text, _ = textOf(ctx, a.past.git, after)
		accounts[i].Blob = after.Hash()
		changes = append(changes, blame.Compare(before.Path(), was, accounts[i].Text))
	}
	return changes
}

// landedEdits gives those in the commits, the oldest first, by the last name of the file in which they landed.
func (a *accountant) landedEdits(ctx context.Context) (map[string][]blame.Landed, error) {
	landed, lastNames := map[string][]blame.Landed{}, map[string]string{}
	for _, commit := range a.Commits {
		landings, err := a.links.LandingsOf(ctx, a.id, commit.Hash)
		if err != nil {
			return nil, err
		}
		for _, landing := range landings {
			path := cmp.Or(lastNames[landing.Path], landing.Path)
			a.past.sources[landing.Source], landed[path] = true, append(landed[path], blame.Landed{Landing: landing.Landing})
		}
		for path, old := range diffCommit(ctx, a.past.git, commit.Hash).Renames {
			lastNames[old] = cmp.Or(lastNames[path], path)
		}
	}
	for path, edits := range landed {
		diffs, err := a.links.Diffs(ctx, lists.Map(edits, func(edit blame.Landed) int64 { return edit.Edit }))
		if err != nil {
			return nil, err
		}
		landed[path] = nil
		for _, edit := range slices.Backward(edits) {
			if diff, stored := diffs[edit.Edit]; stored {
				landed[path] = append(landed[path], blame.Landed{Landing: edit.Landing, Patch: blame.NewPatch(diff)})
			}
		}
	}
	return landed, nil
}

// addedBy goes by the lines' text, since two diffs may differ on which of two equal lines is the new one.
func addedBy(added []string, text blame.Text, runs []WrittenRun) map[TurnID]int {
	unclaimed, counts := map[string]int{}, map[TurnID]int{}
	for _, line := range added {
		unclaimed[line+"\n"]++
	}
	for _, run := range runs {
		for at := run.Start; at < min(run.End, len(text)); at++ {
			if line := text[at : at+1].String(); unclaimed[line] > 0 {
				unclaimed[line]--
				counts[TurnID{run.ChatID, run.TurnID}]++
			}
		}
	}
	return counts
}
