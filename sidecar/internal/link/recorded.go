package link

import "backstory/sidecar/internal/chat"

// addTurnBranches gives each prompt's branch to the repository that the prompt was sent from.
func (p *placer) addTurnBranches(home *Placement) {
	for i, turn := range p.chat.Turns {
		if turn.Folder == "" || turn.RecordedBranch == "" || home.Repo == 0 {
			home.Turns[i].RecordedBranch = turn.RecordedBranch
			continue
		}
		folder := p.rooted(turn.Folder)
		inRepo, found := p.checkouts.Folder(folder)
		if !found && (p.home.Root.Contains(folder) || p.lost != "" && p.lost.Contains(folder)) {
			inRepo, found = p.home, true
		}
		if found {
			p.placement(inRepo.Repo).Turns[i].RecordedBranch = turn.RecordedBranch
		}
		if !found || inRepo.Repo != home.Repo {
			home.Turns[i].Folder = turn.Folder
		}
	}
}

func (p *placer) addRecordedBranches(home *Placement) {
	record := func(placement *Placement, branches []chat.RecordedBranch) {
		for _, branch := range branches {
			placement.Recorded = append(placement.Recorded, NameAt{Name: branch.Name, At: MomentOf(branch.At)})
		}
	}
	record(home, p.chat.Place.Branches)
	for _, repo := range p.chat.Place.Repos {
		folder := p.rooted(repo.Path)
		if inRepo, found := p.checkouts.Folder(folder); found {
			record(p.placement(inRepo.Repo), repo.Branches)
		} else if folder == p.lost || home.Repo == 0 {
			record(home, repo.Branches)
		}
	}
}
