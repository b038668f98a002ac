package index

import (
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/linkdb"
)

// Hit is a chat that, with its subagents, holds every word of a query.
type Hit struct {
	ChatID string
	// TurnID is the turn that matches best, or that the subagent worked for. It is empty when only the title matches.
	TurnID string
	// source has the text that matches best.
	source linkdb.TurnRef
	score  float64
}

// SubagentID is empty unless the best match is a subagent's.
func (h Hit) SubagentID() string {
	if h.source.ChatID == h.ChatID {
		return ""
	}
	return h.source.ChatID
}

// match is a turn, or with no turn a title, that holds one word.
type match struct {
	linkdb.TurnRef
	word  int
	score float64
}

// wholePhrase stands for the word of a match that has all of a quoted query in order.
const wholePhrase = -1

const titleWeight = 3

// bestHit is not found unless the matches have every word. A subagent's count only if owners gives them a turn: that of
// a prompt which was edited away is no more searched than the prompt.
func (q Query) bestHit(chatID string, matches []match, owners map[linkdb.TurnRef]string) (hit Hit, found bool) {
	hit.ChatID = chatID
	type tally struct {
		words int
		score float64
	}
	held, tallies, best := map[int]bool{}, map[linkdb.TurnRef]tally{}, tally{}
	for _, m := range matches {
		turnID, owned := owners[m.TurnRef]
		if m.ChatID == chatID {
			turnID = m.TurnID
		} else if !owned {
			continue
		}
		// The 1 lets a word count, however common it is.
		if held[m.word] = true; turnID == "" {
			hit.score += titleWeight * (1 + m.score)
			continue
		}
		turn := tally{tallies[m.TurnRef].words + 1, tallies[m.TurnRef].score + 1 + m.score}
		if tallies[m.TurnRef] = turn; turn.words > best.words || turn.words == best.words && turn.score > best.score {
			hit.TurnID, hit.source, best = turnID, m.TurnRef, turn
		}
	}
	hit.score += best.score
	delete(held, wholePhrase)
	return hit, len(held) > 0 && len(held) == len(q.words)
}

// matchesIn is for a text that the search index does not have.
func (q Query) matchesIn(text string, at linkdb.TurnRef) (matches []match) {
	for _, word := range q.wordsIn(text) {
		matches = append(matches, match{TurnRef: at, word: word})
	}
	if q.quoted && len(matches) == len(q.words) && strings.Contains(fold(text), q.phrase) {
		matches = append(matches, match{TurnRef: at, word: wholePhrase})
	}
	return matches
}

// FindIn is Search and Snippet for a family that is at hand, such as a redacted copy.
// For text that leaves the machine, redact first: a secret that a snippet has cut is no longer recognised.
func (q Query) FindIn(family chat.Family) (hit Hit, snippet string, found bool) {
	var matches []match
	texts, owners := map[linkdb.TurnRef]string{}, map[linkdb.TurnRef]string{}
	read := func(at linkdb.TurnRef, text, owner string) {
		if _, seen := texts[at]; !seen {
			texts[at], owners[at], matches = text, owner, append(matches, q.matchesIn(text, at)...)
		}
	}
	for _, own := range family.Work() {
		for _, work := range own.All() {
			read(linkdb.TurnRef{ChatID: work.Chat.ID, TurnID: work.Turn().ID}, searchableText(work.Turn(), q.Deep), own.Turn().ID)
			read(linkdb.TurnRef{ChatID: work.Chat.ID}, work.Chat.Title, own.Turn().ID)
		}
	}
	if hit, found = q.bestHit(family[0].ID, matches, owners); found && hit.TurnID != "" {
		snippet = q.snippet(texts[hit.source])
	}
	return hit, snippet, found
}
