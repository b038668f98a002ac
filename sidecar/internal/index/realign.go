package index

import (
	"context"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

// realigned mends the ids of a read that has lost its first turns, as a chat of the CLI does when it is summarised.
// Without ids of its own, its first "Go on" would be taken for the chat's first, and be merged into that.
func (s storedChat) realigned(ctx context.Context, q db.Querier, read Read) (Read, error) {
	rows, turns := s.liveTurns(), read.Chat.Turns
	if len(rows) == 0 || len(turns) == 0 || turns[0].ID != chat.PromptID(turns[0].Prompt, 0) {
		return read, nil
	}
	held := lists.Map(rows, func(row turnRow) string { return row.sourceID })
	// The read starts at one of the turns with its first prompt. The reply tells best which, then the prompts after it.
	var best []string
	bestScore, replyScore := 0, len(held)
	for occurrence := 0; ; occurrence++ {
		lost := slices.Index(held, chat.PromptID(turns[0].Prompt, occurrence))
		if lost < 0 || bestScore >= replyScore+min(len(turns), len(held)-lost) {
			break
		}
		first, err := loadTurn(ctx, q, rows[lost])
		if err != nil {
			return read, err
		}
		ids := promptIDs(turns, held[:lost])
		score := agreement(ids, held[lost:])
		if reply := strings.TrimSpace(first.ClosingReply()); reply != "" && reply == strings.TrimSpace(turns[0].ClosingReply()) {
			score += replyScore
		}
		if score > bestScore {
			best, bestScore = ids, score
		}
	}
	if best == nil || slices.EqualFunc(best, turns, func(id string, turn chat.Turn) bool { return id == turn.ID }) {
		return read, nil
	}
	return read.withTurnIDs(best), nil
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
	taken := lists.Set(earlier)
	ids, occurrences := make([]string, len(turns)), map[string]int{}
	for i, turn := range turns {
		for ids[i] == "" || taken[ids[i]] {
			ids[i] = chat.PromptID(turn.Prompt, occurrences[turn.Prompt])
			occurrences[turn.Prompt]++
		}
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
