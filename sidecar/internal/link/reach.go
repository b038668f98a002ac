package link

import (
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Reach is where a chat may have got text from. A placement needs evidence; here a doubt is enough.
type Reach struct {
	Repos []int64
	// Roots are the checkouts that it ran in, had open or used files of, and its other folders on other machines.
	Roots []location.Location
	// Placed is false if it may have run in a checkout of any repository.
	Placed bool
}

// Surroundings are Checkouts that can also say what lies below a folder.
type Surroundings interface {
	Checkouts
	// Within returns the repositories that a window on a folder shows.
	Within(folder location.Location) []int64
}

// ReachOf takes a chat's place, the root that it was placed in, and the files and folders that it names.
func ReachOf(place chat.Place, root location.Location, named []string, around Surroundings) (reach Reach) {
	p := placer{chat: &Chat{Place: place}, checkouts: around}
	p.readFolders()
	recorded := p.findRecorded()
	if !recorded {
		p.home, _ = around.Folder(root)
	}
	open := slices.Concat(p.folders, lists.Map(place.Folders, location.Parse), around.Keyed(place.FolderKeys),
		lists.Map(place.Repos, func(repo chat.TrackedRepo) location.Location { return p.rooted(repo.Path) }))
	for _, folder := range lists.Distinct(open) {
		reach.Repos = append(reach.Repos, around.Within(folder)...)
		if !reach.add(folder, around) && folder.IsRemote() {
			reach.Roots = append(reach.Roots, folder)
		}
	}
	for _, file := range lists.Distinct(slices.Concat(place.Files, named)) {
		reach.add(p.locate(file), around)
	}
	var namesakes []int64
	if p.lost != "" && !recorded {
		projects, _ := worktreeProjects(p.lost)
		namesakes = namesakesOf(projects, around)
	}
	unknownFolder := p.lost != "" || len(p.folders) == 0 && len(place.FolderKeys) > 0
	reach.Placed = recorded || len(namesakes) > 0 || root != "" && !unknownFolder
	reach.Repos, reach.Roots = lists.Distinct(append(reach.Repos, namesakes...)), lists.Distinct(reach.Roots)
	return reach
}

// add does not count a file that only lies loose in a container, or in a home folder that is under git.
func (r *Reach) add(at location.Location, checkouts Checkouts) bool {
	inRepo, isFile := checkouts.File(at)
	if projects, inWorktree := worktreeProjects(at); inWorktree && !checkouts.Exists(at) {
		r.Repos = append(r.Repos, namesakesOf(projects, checkouts)...)
	}
	if !isFile || checkouts.Votes(inRepo) {
		r.Repos, r.Roots = append(r.Repos, inRepo.Repo), append(r.Roots, inRepo.Root)
	}
	return inRepo.Repo != 0
}

// worktreeProjects finds the folders that may bear a repository's name. Agents keep their worktrees in
// worktrees/NAME/ID or in worktrees/ID/NAME.
func worktreeProjects(at location.Location) (folders []location.Location, inWorktree bool) {
	below := at
	for folder := range at.Parent().Upward() {
		if location.Name(string(folder.Parent())) == "worktrees" {
			return []location.Location{folder, below}, true
		}
		below = folder
	}
	return []location.Location{at}, false
}

// namesakesOf goes by the first of the folders that has any.
func namesakesOf(folders []location.Location, checkouts Checkouts) (repos []int64) {
	for i := 0; i < len(folders) && len(repos) == 0; i++ {
		repos = checkouts.Namesakes(folders[i])
	}
	return repos
}
