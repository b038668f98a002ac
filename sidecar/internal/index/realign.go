package index

import (
	"slices"

	"backstory/sidecar/internal/chat"
)

// realigned mends the ids of a read that has lost its first turns, as a chat of the CLI does when it is summarised.
// Without ids of its own, its first "Go on" would be taken for the chat's first, and be merged into that.
func (s storedChat) realigned(read Read) Read {
	var held []string
	for _, row := range s.liveTurns() {
		held = append(held, row.sourceID)
	}
	turns := read.Chat.Turns
	if len(held) == 0 || len(turns) == 0 || turns[0].ID != chat.PromptID(turns[0].Prompt, 0) {
		return read
	}
	// A read that still starts where the chat does may have been rewound. A later start must explain more of it.
	agreed := agreement(idsOf(turns), held)
	for occurrence := 0; ; occurrence++ {
		lost := slices.Index(held, chat.PromptID(turns[0].Prompt, occurrence))
		if lost < 0 || len(held)-lost <= agreed {
			return read
		}
		if ids := promptIDs(turns, held[:lost]); agreement(ids, held[lost:]) == len(held)-lost {
			return read.withTurnIDs(ids)
		}
	}
}

func (r Read) withTurnIDs(ids []string) Read {
	renamed := *r.Chat
	renamed.Turns = slices.Clone(renamed.Turns)
	for i, id := range ids {
		renamed.Turns[i].ID = id
	}
	r.Chat, r.contents = &renamed, nil
	return r
}

// promptIDs gives the ids that turns would have after the turns with the earlier ids.
func promptIDs(turns []chat.Turn, earlier []string) []string {
	taken := make(map[string]bool, len(earlier))
	for _, id := range earlier {
		taken[id] = true
	}
	ids, occurrences := make([]string, len(turns)), map[string]int{}
	for i, turn := range turns {
		for ids[i] == "" || taken[ids[i]] {
			ids[i] = chat.PromptID(turn.Prompt, occurrences[turn.Prompt])
			occurrences[turn.Prompt]++
		}
	}
	return ids
}

func idsOf(turns []chat.Turn) []string {
	ids := make([]string, len(turns))
	for i, turn := range turns {
		ids[i] = turn.ID
	}
	return ids
}

// agreement is how many ids two lists start with in common.
func agreement(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}
