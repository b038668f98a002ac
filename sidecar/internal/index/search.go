package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"backstory/sidecar/internal/index/internal/db"
)

// Hit is a chat that holds every word of a query.
type Hit struct {
	ChatID string
	// TurnID is the turn that matches best. It is empty when only the title matches.
	TurnID string
	score  float64
}

// match is one row of the search index that holds one word.
type match struct {
	chatID, turnID string
	score          float64
}

const titleWeight = 3

// Search returns those of some chats that hold all the words of query, best first.
// A word also matches the start of a longer one.
func (x *Index) Search(ctx context.Context, query string, within []string) ([]Hit, error) {
	words := ParseQuery(query).words
	if len(words) == 0 {
		return nil, nil
	}
	matches := make(map[string][]match, len(within))
	for _, id := range within {
		matches[id] = nil
	}
	for _, word := range words {
		ofWord, err := x.matchWord(ctx, word, matches)
		if err != nil {
			return nil, err
		}
		for id := range matches {
			if matches[id] = append(matches[id], ofWord[id]...); len(ofWord[id]) == 0 {
				delete(matches, id)
			}
		}
	}
	var hits []Hit
	for _, id := range within {
		if len(matches[id]) > 0 {
			hits = append(hits, bestHit(id, matches[id]))
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	return hits, nil
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func hasPunctuation(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool { return !isWordRune(r) })
}

// matchWord returns where each of the candidate chats holds a word.
func (x *Index) matchWord(ctx context.Context, word string, candidates map[string][]match) (map[string][]match, error) {
	rows, err := x.rowsWith(ctx, word)
	if err != nil {
		return nil, err
	}
	// The index drops punctuation, so for such a word the text itself decides, and one row for each chat is enough.
	literal := hasPunctuation(word)
	byChat := map[string][]match{}
	for _, row := range rows {
		if _, wanted := candidates[row.chatID]; !wanted || (literal && len(byChat[row.chatID]) > 0) {
			continue
		}
		if literal {
			text, err := x.textOf(ctx, row.chatID, row.turnID)
			if err != nil {
				return nil, err
			}
			if !strings.Contains(fold(text), word) {
				continue
			}
		}
		byChat[row.chatID] = append(byChat[row.chatID], row)
	}
	return byChat, nil
}

func (x *Index) rowsWith(ctx context.Context, word string) ([]match, error) {
	scan := func(m *match) []any { return []any{&m.chatID, &m.turnID, &m.score} }
	tokens := strings.FieldsFunc(spaceOut(word), func(r rune) bool { return !isWordRune(r) })
	if len(tokens) == 0 {
		return db.Collect(ctx, x.archive, scan,
			`SELECT id, '', 0 FROM chats UNION ALL SELECT chat_id, id, 0 FROM turns WHERE position IS NOT NULL`)
	}
	phrase := `"` + strings.Join(tokens, " ") + `"`
	if takesPrefix(word) {
		phrase += "*"
	}
	return db.Collect(ctx, x.archive, scan, `
		SELECT coalesce(turns.chat_id, chats.id), coalesce(turns.id, ''), -bm25(search) FROM search
		LEFT JOIN turns INDEXED BY turns_for_search ON turns.number = search.rowid
		LEFT JOIN chats ON chats.number = -search.rowid
		WHERE search MATCH ? AND (turns.position IS NOT NULL OR chats.id IS NOT NULL)`, phrase)
}

func bestHit(chatID string, matches []match) Hit {
	hit := Hit{ChatID: chatID}
	byTurn, best := map[string]float64{}, -1.0
	for _, m := range matches {
		if m.turnID == "" {
			hit.score += titleWeight * (1 + m.score)
			continue
		}
		// The 1 makes a turn with more of the words win, however common they are.
		if byTurn[m.turnID] += 1 + m.score; byTurn[m.turnID] > best {
			hit.TurnID, best = m.turnID, byTurn[m.turnID]
		}
	}
	hit.score += max(best, 0)
	return hit
}

// textOf returns the searchable text of a turn, or with no turn the chat's title.
func (x *Index) textOf(ctx context.Context, chatID, turnID string) (string, error) {
	if turnID == "" {
		return db.Value[string](ctx, x.archive, `SELECT title FROM chats WHERE id = ?`, chatID)
	}
	turn, err := x.Turn(ctx, chatID, turnID)
	if turn == nil {
		return "", err
	}
	return searchableText(turn), err
}

// HitText returns the text in which a hit was found.
func (x *Index) HitText(ctx context.Context, hit Hit) (string, error) {
	return x.textOf(ctx, hit.ChatID, hit.TurnID)
}
