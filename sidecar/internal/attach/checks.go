package attach

import (
	"context"
	"maps"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/lists"
)

// reviewChecks weighs the chosen turns' checks against all the branch's work, whether or not that is attached.
func (d *draft) reviewChecks(ctx context.Context, chosen []chosenChat) (report check.Report, uncommitted bool) {
	type turnID struct{ chat, turn string }
	// A turn that stays after a detach is shown only as far as it was posted.
	shownSteps := map[turnID]map[string]bool{}
	for _, c := range chosen {
		for _, each := range c.part {
			for _, turn := range each.Turns {
				shownSteps[turnID{each.ID, turn.ID}] = lists.Set(lists.Map(turn.Steps, func(step chat.Step) string { return step.ID }))
			}
		}
	}
	var works []chat.Work
	for _, c := range d.ordered() {
		ofBranch := d.chooser.branchTurns(c)
		for i, work := range c.family.Work() {
			if shownSteps[turnID{c.ID, work.Turn().ID}] != nil || c.link != nil && ofBranch[i] {
				works = append(works, work)
			}
		}
	}
	edited := d.editedCode(ctx, works)
	for _, work := range works {
		for _, each := range work.All() {
			editsCode := slices.ContainsFunc(each.Turn().Steps, func(step chat.Step) bool { return len(edited[step.Tool]) > 0 })
			uncommitted = uncommitted || editsCode && work.Turn().Links.Uncommitted
		}
	}
	return check.Review(check.Evidence{
		Work:   works,
		Shown:  func(step check.Step) bool { return shownSteps[turnID{step.ChatID, step.TurnID}][step.StepID] },
		Edited: func(_ *chat.Chat, step *chat.Step) []int { return edited[step.Tool] },
		Folder: d.files.folder,
		ByHand: d.handEdits(ctx),
	}), uncommitted
}

// handEdits are the commits in which no turn's edit landed. Each is taken to have been written after the one before it.
func (d *draft) handEdits(ctx context.Context) (edits []check.HandEdit) {
	traced, paths := map[string]bool{}, d.changes.paths()
	for _, c := range d.candidates {
		for _, turn := range c.Turns {
			maps.Copy(traced, lists.Set(slices.Concat(turn.Links.Landings...)))
		}
	}
	own := lists.Set(d.changes.hashes())
	for _, commit := range d.changes.Commits {
		if traced[commit.Hash] || len(commit.Parents) != 1 || !own[commit.Parents[0]] {
			continue
		}
		parent, _ := d.git.Commit(ctx, commit.Parents[0])
		pairs, _ := d.git.FilesBetween(ctx, parent.Hash, commit.Hash) // the branch's diff was read from the same objects
		edit := check.HandEdit{After: parent.AuthorTime}
		for _, pair := range pairs {
			if number := slices.Index(paths, pair.Path()); number >= 0 && check.IsCode(pair.Path()) {
				edit.Files = append(edit.Files, number)
			}
		}
		if len(edit.Files) > 0 {
			edits = append(edits, edit)
		}
	}
	return edits
}

// editedCode gives, for each call, the code files of the repository that it changed: by their place among the branch's
// files, and others from there on.
func (d *draft) editedCode(ctx context.Context, works []chat.Work) map[*chat.Tool][]int {
	names, nameOf := map[*chat.Tool][]string{}, map[[2]string]string{}
	all := d.changes.paths()
	for _, work := range works {
		for _, each := range work.All() {
			for _, step := range each.Turn().Steps {
				for _, path := range blame.PathsChangedBy(step) {
					key := [2]string{each.Chat.ID, path}
					if _, known := nameOf[key]; !known {
						nameOf[key] = d.files.name(each.Chat, path)
						all = append(all, nameOf[key])
					}
					names[step.Tool] = append(names[step.Tool], nameOf[key])
				}
			}
		}
	}
	all = lists.Union(all)
	ignored, _ := d.git.Ignored(ctx, lists.Distinct(all)) // where git cannot say, every edit counts
	numbers, edited := map[string]int{}, map[*chat.Tool][]int{}
	for number, name := range all {
		numbers[name] = number
	}
	for tool, changed := range names {
		for _, name := range changed {
			if name != "" && !ignored[name] && check.IsCode(name) {
				edited[tool] = append(edited[tool], numbers[name])
			}
		}
	}
	return edited
}
