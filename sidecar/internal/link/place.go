package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Site is a file or folder in a known checkout.
type Site struct {
	Repo, Checkout int64
	// Root is where the checkout was when the chat named it.
	Root location.Location
	// Path is relative to Root, with slashes.
	Path string
	// Heir is the repository of a fresh clone of the same project that has taken the place of a lost checkout.
	Heir int64
}

// Atlas finds locations on behalf of one chat.
type Atlas interface {
	// Folder returns the checkout that a folder recorded by Cursor stands for.
	Folder(at location.Location) (Site, bool)
	// File returns the nearest checkout of a file, which need not exist.
	File(at location.Location) (Site, bool)
	// Votes is false for a file that lies loose in a container of checkouts.
	Votes(file Site) bool
	// Keyed returns the folders that have one of these lossy names.
	Keyed(keys []string) []location.Location
	Exists(at location.Location) bool
}

// Place returns a chat's seats. The first is in its own repository, or in repository 0 if it has none.
func Place(c *Chat, atlas Atlas) []*Seat {
	p := placer{chat: c, atlas: atlas, seats: map[int64]*Seat{}}
	p.readFolders()
	if !p.findRecorded() {
		p.vote()
	}
	home := p.seat(p.home.Repo)
	home.Checkout, home.Away = p.home.Checkout, p.ranInLostFolder()
	for i, turn := range c.Turns {
		home.Turns[i].RecordedBranch = turn.RecordedBranch
	}
	p.addRecordedBranches(home)
	if !c.Unchosen {
		p.addEdits()
	}
	if heir := p.home.Heir; heir != 0 {
		// It inherits no link, but weighs Cursor's record and the edits as any fresh clone would.
		p.seats[heir] = &Seat{Repo: heir, First: home.First, Last: home.Last, Recorded: home.Recorded, Turns: home.Turns}
	}
	seats := []*Seat{home}
	for _, repo := range slices.Sorted(maps.Keys(p.seats)) {
		if repo != home.Repo {
			seats = append(seats, p.seats[repo])
		}
	}
	return seats
}

type placer struct {
	chat  *Chat
	atlas Atlas
	// folders are those that the chat ran in, and lost is the first of them if it is gone and was never seen.
	folders []location.Location
	lost    location.Location
	home    Site
	seats   map[int64]*Seat
}

func (p *placer) readFolders() {
	place := p.chat.Place
	p.folders = lists.Map(place.Folders, location.Parse)
	switch {
	case place.Worktree != "":
		p.folders = []location.Location{p.rooted(place.Worktree)}
	case len(p.folders) == 0 && len(place.FolderKeys) > 0:
		p.folders = p.atlas.Keyed(place.FolderKeys)
	}
	if len(p.folders) == 1 {
		if _, found := p.atlas.Folder(p.folders[0]); !found && !p.atlas.Exists(p.folders[0]) {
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
		(len(place.FolderKeys) > 0 && p.findOne(p.atlas.Keyed(place.FolderKeys)))
}

func (p *placer) findOne(folders []location.Location) bool {
	var only Site
	for _, folder := range folders {
		site, found := p.atlas.Folder(folder)
		if !found {
			continue
		}
		if only.Checkout != 0 && only.Checkout != site.Checkout {
			return false
		}
		only = site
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

func (p *placer) mostVoted(files []string) Site {
	counted, votes := map[Site]bool{}, map[Site]int{}
	for _, file := range files {
		site, found := p.atlas.File(p.locate(file))
		if found && !counted[site] && p.atlas.Votes(site) {
			counted[site] = true
			site.Path = ""
			votes[site]++
		}
	}
	if len(votes) == 0 {
		return Site{}
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b Site) int {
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
	for _, folder := range p.folders {
		// In a window with several folders, a path may begin with its folder's name.
		for _, at := range []location.Location{folder.Join(file), folder.Join("../" + file)} {
			if folder.Contains(at) && p.atlas.Exists(at) {
				return at
			}
		}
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

func (p *placer) ranInLostFolder() bool {
	if p.chat.Place.Worktree != "" {
		site, _ := p.atlas.Folder(p.folders[0])
		return site.Checkout != p.home.Checkout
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

func (p *placer) addRecordedBranches(home *Seat) {
	record := func(seat *Seat, branches []chat.RecordedBranch) {
		for _, branch := range branches {
			seat.Recorded = append(seat.Recorded, Naming{Name: branch.Name, At: MomentOf(branch.At)})
		}
	}
	record(home, p.chat.Place.Branches)
	for _, repo := range p.chat.Place.Repos {
		folder := p.rooted(repo.Path)
		if site, found := p.atlas.Folder(folder); found {
			record(p.seat(site.Repo), repo.Branches)
		} else if folder == p.lost || home.Repo == 0 {
			record(home, repo.Branches)
		}
	}
}

func (p *placer) addEdits() {
	for i, turn := range p.chat.Turns {
		for _, edit := range turn.Edits {
			if len(edit.Lines) == 0 {
				continue
			}
			if site, found := p.siteOf(edit.Path); found {
				seated := &p.seat(site.Repo).Turns[i]
				seated.Edits = append(seated.Edits, blame.Edit{Path: site.Path, Lines: edit.Lines})
			}
		}
	}
}

// siteOf takes a file of a lost worktree for the file of that name in the chat's repository.
func (p *placer) siteOf(file string) (Site, bool) {
	at := p.locate(file)
	if p.lost != "" && p.home.Repo != 0 {
		if relative, inside := p.lost.Rel(at); inside {
			return Site{Repo: p.home.Repo, Path: relative}, true
		}
	}
	return p.atlas.File(at)
}

func (p *placer) seat(repo int64) *Seat {
	if seat := p.seats[repo]; seat != nil {
		return seat
	}
	seat := &Seat{Repo: repo, Turns: make([]Turn, len(p.chat.Turns))}
	seat.First, seat.Last = p.chat.Span()
	start, end := p.chat.isBounded()
	if !end {
		seat.OpenEnded, seat.Read = true, p.chat.Read
	}
	if !start {
		seat.First = 0
	}
	for i, turn := range p.chat.Turns {
		seat.Turns[i] = Turn{ID: turn.ID, Start: turn.Start}
	}
	p.seats[repo] = seat
	return seat
}
