package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
)

// Search returns those of some chats that, with their subagents, hold all the words of a query, best first.
// A limit above 0 is the most that are wanted.
func (x *Index) Search(ctx context.Context, q Query, within []string, limit int) ([]Hit, error) {
	if q.IsEmpty() {
		return nil, nil
	}
	if limit <= 0 {
		limit = len(within)
	}
	if err := x.RenewOutdated(ctx); err != nil {
		return nil, err
	}
	families, err := x.familiesOf(ctx, within)
	if err != nil {
		return nil, err
	}
	matches, err := x.indexedMatches(ctx, q, families)
	if err != nil {
		return nil, err
	}
	hits, err := x.storedHits(ctx, q, within, families, matches)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	if q.Deep && len(hits) < limit {
		missed := lists.Without(within, lists.Map(hits, func(hit Hit) string { return hit.ChatID }))
		scanned, err := x.scan(ctx, q, missed, families, limit-len(hits))
		if err != nil {
			return nil, err
		}
		hits = append(hits, scanned...)
	}
	return hits[:min(limit, len(hits))], nil
}

// familiesOf gives each chat's id, followed by those of its subagents. A fork shares its original's.
func (x *Index) familiesOf(ctx context.Context, ids []string) (map[string][]string, error) {
	families := make(map[string][]string, len(ids))
	for _, id := range ids {
		families[id] = []string{id}
	}
	var eldest, member string
	return families, db.EachRow(ctx, x.archive, []any{&eldest, &member}, func() { families[eldest] = append(families[eldest], member) }, `
		WITH RECURSIVE family (eldest, id) AS (
			SELECT parent_id, child_id FROM subagents WHERE parent_id IN (SELECT value FROM json_each(?))
			UNION SELECT eldest, child_id FROM subagents JOIN family ON parent_id = family.id)
		SELECT eldest, id FROM family WHERE id != eldest`, db.JSON(ids))
}

// storedHits is bestHit for families in the archive. It keeps the order of ids.
func (x *Index) storedHits(ctx context.Context, q Query, ids []string, families map[string][]string, matches map[string][]match) (hits []Hit, err error) {
	delegating := lists.Filter(ids, func(id string) bool {
		return slices.ContainsFunc(matches[id], func(m match) bool { return m.ChatID != id })
	})
	owners, err := x.Links.OwningTurns(ctx, lists.Map(delegating, func(id string) []string { return families[id] }))
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if hit, found := q.bestHit(id, matches[id], owners[id]); found {
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// indexedMatches has an entry for each family in which the search index finds all the words.
func (x *Index) indexedMatches(ctx context.Context, q Query, families map[string][]string) (map[string][]match, error) {
	matches := make(map[string][]match, len(families))
	for id := range families {
		matches[id] = nil
	}
	// add leaves only the families that hold what is required.
	add := func(text string, number int, required bool) error {
		wanted := map[string]bool{}
		for id := range matches {
			for _, member := range families[id] {
				wanted[member] = true
			}
		}
		byChat, err := x.matchesOf(ctx, text, number, wanted)
		for id, found := range matches {
			for _, member := range families[id] {
				matches[id] = append(matches[id], byChat[member]...)
			}
			if required && len(matches[id]) == len(found) {
				delete(matches, id)
			}
		}
		return err
	}
	for number, word := range q.words {
		if err := add(word, number, true); err != nil || len(matches) == 0 {
			return nil, err
		}
	}
	if q.quoted && len(tokensOf(q.phrase)) > 1 {
		return matches, add(q.phrase, wholePhrase, false)
	}
	return matches, nil
}

// matchesOf returns where each of the wanted chats holds a word, or the whole phrase.
func (x *Index) matchesOf(ctx context.Context, word string, number int, wanted map[string]bool) (map[string][]match, error) {
	// Where the index cannot tell, the text itself decides, and one row for each chat is enough.
	literal := number != wholePhrase && needsText(word)
	rows, err := x.rowsWith(ctx, word, literal)
	if err != nil {
		return nil, err
	}
	byChat := map[string][]match{}
	for _, row := range rows {
		if !wanted[row.ChatID] || (literal && len(byChat[row.ChatID]) > 0) {
			continue
		}
		if literal {
			text, err := x.textOf(ctx, row.TurnRef, false)
			if err != nil {
				return nil, err
			}
			if len(Query{words: []string{word}}.wordsIn(text)) == 0 {
				continue
			}
		}
		row.word = number
		byChat[row.ChatID] = append(byChat[row.ChatID], row)
	}
	return byChat, nil
}

// needsText is true of a word with punctuation, which the index drops, and of one that runs on into unspaced text, since
// the index keeps the parts of names away from what follows them.
func needsText(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return hasPunctuation(word) || !isUnspaced(first) && strings.ContainsFunc(word, isUnspaced)
}

func tokensOf(word string) []string {
	return strings.FieldsFunc(spaceOut(word), func(r rune) bool { return !isWordRune(r) })
}

// rowsWith may give a literal word too many. A part of a name counts for half a whole word.
func (x *Index) rowsWith(ctx context.Context, word string, literal bool) ([]match, error) {
	scan := func(m *match) []any { return []any{&m.ChatID, &m.TurnID, &m.score} }
	tokens := tokensOf(word)
	if len(tokens) == 0 {
		return db.Collect(ctx, x.archive, scan,
			`SELECT id, '', 0 FROM chats UNION ALL SELECT chat_id, id, 0 FROM turns WHERE position IS NOT NULL`)
	}
	inOrder := func(tokens []string) string {
		if takesPrefix(word) {
			return `"` + strings.Join(tokens, " ") + `"*`
		}
		return `"` + strings.Join(tokens, " ") + `"`
	}
	expression := inOrder(tokens)
	if literal && len(tokens) > 1 { // as Total(cart) is in invoiceTotal(cart)
		expression += fmt.Sprintf(` OR (parts:"%s" AND text:%s)`, tokens[0], inOrder(tokens[1:]))
	}
	return db.Collect(ctx, x.archive, scan, `
		SELECT coalesce(turns.chat_id, chats.id), coalesce(turns.id, ''), -bm25(search, 1, 0.5) FROM search
		LEFT JOIN turns INDEXED BY turns_for_search ON turns.number = search.rowid
		LEFT JOIN chats ON chats.number = -search.rowid
		WHERE search MATCH ? AND (turns.position IS NOT NULL OR chats.id IS NOT NULL)`, expression)
}

// textOf returns the searchable text of a turn, or with no turn the chat's title.
func (x *Index) textOf(ctx context.Context, at linkdb.TurnRef, deep bool) (string, error) {
	if at.TurnID == "" {
		return db.Value[string](ctx, x.archive, `SELECT title FROM chats WHERE id = ?`, at.ChatID)
	}
	turn, err := x.Turn(ctx, at.ChatID, at.TurnID)
	if turn == nil {
		return "", err
	}
	return searchableText(turn, deep), err
}

// Snippet is the text around a hit of Search. It is empty when only the chat's title matches.
func (x *Index) Snippet(ctx context.Context, q Query, hit Hit) (string, error) {
	if hit.TurnID == "" {
		return "", nil
	}
	text, err := x.textOf(ctx, hit.source, q.Deep)
	return q.snippet(text), err
}
