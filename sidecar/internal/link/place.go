package link

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// RepoPath is a file or folder in a known checkout.
type RepoPath struct {
	Repo, Checkout int64
	// Root is where the checkout was when the chat named it.
	Root location.Location
	// Path is relative to Root, with slashes.
	Path string
	// NewClone is the repository of a fresh clone of the same project that has taken the place of a lost checkout.
	NewClone int64
}

// Checkouts finds locations on behalf of one chat.
type Checkouts interface {
	// Folder returns the checkout that a folder recorded by Cursor stands for.
	Folder(at location.Location) (RepoPath, bool)
	// File returns the nearest checkout of a file, which need not exist.
	File(at location.Location) (RepoPath, bool)
	// Votes is false for a file that lies loose in a container of checkouts.
	Votes(file RepoPath) bool
	// Keyed returns the folders that have one of these lossy names.
	Keyed(keys []string) []location.Location
	Exists(at location.Location) bool
	// Clones returns the other repositories on this machine that have the same remote.
	Clones(repo int64) []int64
	// Namesakes returns the repositories that are called like a folder which this machine does not have.
	Namesakes(folder location.Location) []int64
}

// Place returns a chat's placements. The first is in its own repository, or in repository 0 if it has none.
func Place(c *Chat, checkouts Checkouts) []*Placement {
	p := placer{chat: c, checkouts: checkouts, placements: map[int64]*Placement{}}
	p.readFolders()
	if !p.findRecorded() {
		p.vote()
	}
	home := p.placement(p.home.Repo)
	home.Checkout, home.InLostWorktree = p.home.Checkout, p.ranInLostFolder()
	p.addTurnBranches(home)
	p.addRecordedBranches(home)
	if !c.Unchosen {
		p.addEdits()
		p.addCommittings()
	}
	if clone := p.home.NewClone; clone != 0 {
		// It inherits no link, but weighs Cursor's record and the edits as any fresh clone would.
		p.placements[clone] = &Placement{Repo: clone, First: home.First, Last: home.Last, Rough: home.Rough, Recorded: home.Recorded, Turns: home.Turns}
	}
	placements := []*Placement{home}
	for _, repo := range slices.Sorted(maps.Keys(p.placements)) {
		if repo != home.Repo {
			placements = append(placements, p.placements[repo])
		}
	}
	return placements
}

type placer struct {
	chat      *Chat
	checkouts Checkouts
	// folders are those that the chat ran in, and lost is the first of them if it is gone and was never seen.
	folders []location.Location
	lost    location.Location
	// keyed means that folders only fit a lossy name, so that the chat ran in one of them at most.
	keyed      bool
	home       RepoPath
	placements map[int64]*Placement
}

func (p *placer) readFolders() {
	place := p.chat.Place
	p.folders = lists.Map(place.Folders, location.Parse)
	switch {
	case place.Worktree != "":
		p.folders = []location.Location{p.rooted(place.Worktree)}
	case len(p.folders) == 0 && len(place.FolderKeys) > 0:
		p.folders, p.keyed = lists.Distinct(append(p.checkouts.Keyed(place.FolderKeys), lists.Map(place.Candidates, location.Parse)...)), true
	}
	if len(p.folders) == 1 {
		if _, found := p.checkouts.Folder(p.folders[0]); !found && !p.checkouts.Exists(p.folders[0]) {
			p.lost = p.folders[0]
		}
	}
}

// rooted places an absolute path on the machine where the chat ran.
func (p *placer) rooted(file string) location.Location {
	return cmp.Or(p.folders...).Resolve(file)
}

// findRecorded takes the first of Cursor's fields that names exactly one checkout.
func (p *placer) findRecorded() bool {
	place := p.chat.Place
	var worktree []location.Location
	if place.Worktree != "" {
		worktree = p.folders
	}
	tracked := lists.Map(place.Repos, func(repo chat.TrackedRepo) location.Location { return p.rooted(repo.Path) })
	return p.findOne(worktree) || p.findOne(tracked) || p.findOne(lists.Map(place.Folders, location.Parse)) ||
		p.keyed && !slices.ContainsFunc(p.folders, p.isRival) && p.findOne(p.folders)
}

// isRival reports whether a folder that fits the chat's key is in no checkout, and is not merely above another that fits.
func (p *placer) isRival(folder location.Location) bool {
	_, found := p.checkouts.Folder(folder)
	return !found && slices.Contains(lists.Map(p.chat.Place.Candidates, location.Parse), folder) &&
		!slices.ContainsFunc(p.folders, func(other location.Location) bool { return other != folder && folder.Contains(other) })
}

func (p *placer) findOne(folders []location.Location) bool {
	var only RepoPath
	for _, folder := range folders {
		inRepo, found := p.checkouts.Folder(folder)
		if !found {
			continue
		}
		if only.Checkout != 0 && only.Checkout != inRepo.Checkout {
			return false
		}
		only = inRepo
	}
	p.home = only
	return only.Checkout != 0
}

// vote asks the edited files, or where none has a vote, those that were read.
func (p *placer) vote() {
	edited, read := slices.Clone(p.chat.Place.Files), []string(nil)
	for _, turn := range p.chat.Turns {
		read = append(read, turn.Reads...)
		for _, edit := range turn.Edits {
			edited = append(edited, edit.Path)
		}
	}
	for _, files := range [][]string{edited, read} {
		if p.home = p.mostVoted(lists.Distinct(files)); p.home.Checkout != 0 {
			return
		}
	}
}

func (p *placer) mostVoted(files []string) RepoPath {
	counted, votes := map[RepoPath]bool{}, map[RepoPath]int{}
	for _, file := range files {
		inRepo, found := p.checkouts.File(p.locate(file))
		if found && !counted[inRepo] && p.checkouts.Votes(inRepo) {
			counted[inRepo] = true
			inRepo.Path = ""
			votes[inRepo]++
		}
	}
	if len(votes) == 0 {
		return RepoPath{}
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b RepoPath) int {
		return cmp.Or(votes[a]-votes[b], len(a.Root)-len(b.Root), cmp.Compare(b.Root, a.Root))
	})
}

// locate turns a path as Cursor recorded it into a location, or "" if nothing says what it is relative to.
func (p *placer) locate(file string) location.Location {
	if location.IsRooted(file) {
		return p.rooted(file)
	}
	file = location.Slashed(file)
	if len(p.folders) == 1 {
		return p.folders[0].Join(file)
	}
	if existing := p.existing(file); len(existing) == 1 || len(existing) > 1 && !p.keyed {
		return existing[0]
	}
	for _, known := range p.chat.Place.Files {
		if strings.HasSuffix(location.Slashed(known), "/"+file) {
			return p.rooted(known)
		}
	}
	if p.home.Checkout == 0 {
		return ""
	}
	return p.home.Root.Join(file)
}

// existing lists the files that a relative path may mean, folder by folder.
func (p *placer) existing(file string) (files []location.Location) {
	for _, folder := range p.folders {
		if p.keyed && p.home.Checkout != 0 && !p.home.Root.Contains(folder) {
			continue
		}
		// In a window with several folders, a path may begin with its folder's name.
		for _, at := range []location.Location{folder.Join(file), folder.Join("../" + file)} {
			if folder.Contains(at) && p.checkouts.Exists(at) {
				files = append(files, at)
			}
		}
	}
	return files
}

func (p *placer) ranInLostFolder() bool {
	if p.chat.Place.Worktree != "" {
		inRepo, _ := p.checkouts.Folder(p.folders[0])
		return inRepo.Checkout != p.home.Checkout
	}
	if p.lost == "" {
		return false
	}
	// A lost folder was a worktree if Cursor tracked a repository for it, or the chat's edits went there.
	return p.home.Root.Contains(p.lost) || len(p.chat.Place.Repos) > 0 || slices.ContainsFunc(p.chat.Turns, p.editedLostFolder)
}

func (p *placer) editedLostFolder(turn Turn) bool {
	return slices.ContainsFunc(turn.Edits, func(edit blame.Edit) bool { return p.lost.Contains(p.locate(edit.Path)) })
}

func (p *placer) addEdits() {
	for i, turn := range p.chat.Turns {
		for _, edit := range turn.Edits {
			if edit.ID == 0 {
				continue
			}
			var repos []int64
			var byName bool
			edit.Path, repos, byName = p.reposOf(edit.Path)
			for _, repo := range repos {
				placement := p.placement(repo)
				if placement.Turns[i].Edits = append(placement.Turns[i].Edits, edit); byName {
					placement.Namesake = strconv.FormatUint(xxhash.Sum64String(string(p.lost)), 36)
				}
			}
		}
	}
}

// addCommittings tells every repository that the chat reaches. Only the one that has the commit will find it.
func (p *placer) addCommittings() {
	for repo, placement := range p.placements {
		for i := 0; i < len(p.chat.Turns) && repo != 0; i++ {
			placement.Turns[i].Committings = p.chat.Turns[i].Committings
		}
	}
}

// reposOf returns the repositories in which an edit to a file may land, and its name there. A lost folder was a
// worktree of the chat's repository, or without one, perhaps a clone on another machine.
func (p *placer) reposOf(file string) (path string, repos []int64, byName bool) {
	at := p.locate(file)
	inRepo, found := RepoPath{Repo: p.home.Repo}, false
	if p.lost != "" {
		inRepo.Path, found = p.lost.Rel(at)
	}
	if !found {
		inRepo, found = p.checkouts.File(at)
	}
	switch {
	case !found || inRepo.Path == "":
		return "", nil, false
	case inRepo.Repo == 0:
		return inRepo.Path, p.checkouts.Namesakes(p.lost), true
	default:
		return inRepo.Path, append([]int64{inRepo.Repo}, p.checkouts.Clones(inRepo.Repo)...), false
	}
}

func (p *placer) placement(repo int64) *Placement {
	if placement := p.placements[repo]; placement != nil {
		return placement
	}
	placement := &Placement{Repo: repo, Rough: p.chat.Agent == chat.AgentCursor && p.chat.Source != chat.SourceIDE, Turns: make([]Turn, len(p.chat.Turns))}
	placement.First, placement.Last = p.chat.Span()
	start, end := p.chat.isBounded()
	if !end {
		placement.OpenEnded, placement.Read = true, p.chat.Read
	}
	if !start {
		placement.First = 0
	}
	for i, turn := range p.chat.Turns {
		placement.Turns[i] = Turn{ID: turn.ID, Start: turn.Start}
	}
	p.placements[repo] = placement
	return placement
}
