package index

import (
	"slices"

	"backstory/sidecar/internal/lists"
)

// Repair tells what became of a file that was damaged, or did not fit the other.
type Repair struct {
	// SetAside is where the damaged file now is. It is "" where the state file was missing, or older than the archive.
	SetAside string
	// Missing means that the state file was gone, after choices had been made in it.
	Missing bool
	// Archive is true for the file of chats, and false for the file of links and choices.
	Archive bool
	// Lost are the kinds of thing of which some may be gone.
	Lost []Loss
	// LocalOnly means that the machine has turned local-only, since a choice to keep something back may be among them.
	LocalOnly bool
}

// Loss is a kind of thing that cannot simply be worked out again.
type Loss int

// The kinds, in the order in which they are told.
const (
	LostChats Loss = iota
	LostFetched
	LostSettings
	LostForgotten
	LostExclusions
	LostRepositories
	LostManualLinks
	LostTimelines
	LostOldLinks
	LostTicks
	LostAttachments
	LostLedger
)

var lossOfTable = map[string]Loss{
	"chats": LostChats, "turns": LostChats, "turn_bodies": LostChats, "subagents": LostChats, "notes": LostChats,
	"fetched_pulls": LostFetched, "fetched_chats": LostFetched,

	"settings": LostSettings, "forgotten": LostForgotten, "opik_excluded": LostExclusions, "checkouts": LostRepositories,
	"manual_links": LostManualLinks, "repos": LostTimelines, "checkout_logs": LostTimelines, "branches": LostTimelines,
	"proofs": LostOldLinks, "chat_checkouts": LostOldLinks, "attach_choices": LostTicks, "attachments": LostAttachments,
	"opik_threads": LostLedger,
}

// lose notes that some tables may have lost rows.
func (r *Repair) lose(tables ...string) {
	r.Lost = append(r.Lost, lists.Map(tables, func(table string) Loss { return lossOfTable[table] })...)
	slices.Sort(r.Lost)
	r.Lost = slices.Compact(r.Lost)
}
