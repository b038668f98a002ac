package index

import (
	"bytes"
	"context"
	"database/sql"
	"maps"

	"backstory/sidecar/internal/link"
)

// recentPathsKept is how many of a chat's files are watched for changes that git does not announce.
const recentPathsKept = 32

// Placement is where a chat was found.
type Placement struct {
	Chat  *ChatToPlace
	Seats []*link.Seat
	// Lookups are the questions about this machine that the seats depend on, with their answers.
	Lookups map[string]string
}

const (
	dropLookups = `DELETE FROM link_lookups WHERE chat_id = ?`
	dropFile    = `DELETE FROM link_files WHERE repo_id = ? AND path = ? AND chat_id = ?`
)

// SavePlacements stores seats, and queues those that changed. A chat that changed meanwhile stays queued itself.
func (x *Index) SavePlacements(ctx context.Context, placements []Placement) error {
	var ids []string
	homes := newStatements()
	for _, p := range placements {
		ids = append(ids, p.Chat.ID)
		if home := p.Seats[0].Checkout; home != 0 && home != p.Chat.LastCheckout {
			homes.add(`INSERT OR REPLACE INTO chat_checkouts SELECT ?1, ?2 WHERE ?1 NOT IN (SELECT chat_id FROM forgotten)`, p.Chat.ID, home)
		}
	}
	if err := homes.commit(ctx, x.state); err != nil {
		return err
	}
	return x.archive.write(ctx, func(tx *sql.Tx) error {
		stored, err := loadSeats(ctx, tx, ids)
		if err != nil {
			return err
		}
		writes := newStatements(dropLookups, dropFile)
		for _, p := range placements {
			if seats, exists := stored[p.Chat.ID]; exists {
				writes.addPlacement(p, seats)
			}
		}
		return writes.run(ctx, tx)
	})
}

// loadSeats has an entry for each of the chats that exists, with its seats by repository.
func loadSeats(ctx context.Context, q querier, ids []string) (map[string]map[int64]*link.Seat, error) {
	seats := map[string]map[int64]*link.Seat{}
	var id string
	var seat *link.Seat
	return seats, eachRow(ctx, q, []any{&id, fromCBOR{&seat}}, func() {
		if seats[id] == nil {
			seats[id] = map[int64]*link.Seat{}
		}
		if seat != nil {
			seats[id][seat.Repo], seat = seat, nil
		}
	}, `SELECT id, seat FROM chats LEFT JOIN link_seats ON chat_id = id WHERE id IN (SELECT value FROM json_each(?))`, asJSON(ids))
}

func (s *statements) addPlacement(p Placement, old map[int64]*link.Seat) {
	id := p.Chat.ID
	s.add(`DELETE FROM link_unplaced WHERE chat_id = ? AND changes = ?`, id, p.Chat.changes)
	s.add(dropLookups, id)
	for question, answer := range p.Lookups {
		s.add(`INSERT INTO link_lookups VALUES (?, ?, ?)`, question, answer, id)
	}
	left := maps.Clone(old)
	for _, seat := range p.Seats {
		s.addSeat(id, seat, old[seat.Repo].Files())
		delete(left, seat.Repo)
	}
	for repo, seat := range left {
		for path := range seat.Files() {
			s.add(dropFile, repo, path, id)
		}
		for _, table := range []string{"link_seats", "link_stale", "link_ties", "link_verdicts"} {
			s.add(`DELETE FROM `+table+` WHERE chat_id = ? AND repo_id = ?`, id, repo)
		}
	}
}

func (s *statements) addSeat(id string, seat *link.Seat, oldFiles map[string]link.Lines) {
	changed := []string{}
	for path, lines := range seat.Files() {
		if !bytes.Equal(lines, oldFiles[path]) {
			changed = append(changed, path)
			s.add(`INSERT OR REPLACE INTO link_files VALUES (?, ?, ?, ?)`, seat.Repo, path, id, []byte(lines))
		}
		delete(oldFiles, path)
	}
	for path := range oldFiles {
		s.add(dropFile, seat.Repo, path, id)
	}
	firstEdit, edits := seat.FirstEdit()
	s.add(`INSERT OR REPLACE INTO link_seats VALUES (?, ?, ?, ?, ?, ?, ?)`, id, seat.Repo, seat.Checkout, seat.Last,
		sql.NullInt64{Int64: int64(firstEdit), Valid: edits}, asJSON(seat.RecentPaths(recentPathsKept)), asCBOR(seat))
	s.add(`INSERT INTO link_stale VALUES (?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET changes = changes + 1, paths = (
		SELECT json_group_array(value) FROM (SELECT value FROM json_each(paths) UNION SELECT value FROM json_each(?3)))`,
		seat.Repo, id, asJSON(changed))
}

// Lookup is a question that placed a chat, and the answer that it got then.
type Lookup struct{ Question, Answer string }

// Lookups returns the distinct lookups of one chat, or of all for "".
func (x *Index) Lookups(ctx context.Context, chatID string) ([]Lookup, error) {
	query, args := `SELECT DISTINCT question, answer FROM link_lookups`, []any(nil)
	if chatID != "" {
		query, args = query+` WHERE chat_id = ?`, []any{chatID}
	}
	return collect(ctx, x.archive, func(rows *sql.Rows) (l Lookup, err error) {
		err = rows.Scan(&l.Question, &l.Answer)
		return l, err
	}, query, args...)
}

// PlaceAgain queues the chats that were placed by lookups whose answers are out of date.
func (x *Index) PlaceAgain(ctx context.Context, outdated []Lookup) error {
	writes := newStatements()
	for _, lookup := range outdated {
		writes.add(`INSERT INTO link_unplaced (chat_id) SELECT chat_id FROM link_lookups WHERE question = ? AND answer = ?
			ON CONFLICT DO UPDATE SET changes = changes + 1`, lookup.Question, lookup.Answer)
	}
	return writes.commit(ctx, x.archive)
}

// HasUnplaced reports whether any chat waits to be placed.
func (x *Index) HasUnplaced(ctx context.Context) (waiting bool, err error) {
	err = x.archive.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM link_unplaced)`).Scan(&waiting)
	return waiting, err
}

// SeatedRepos returns the repositories in which a chat has a seat, or for "" those in which any has.
func (x *Index) SeatedRepos(ctx context.Context, chatID string) ([]int64, error) {
	if chatID == "" {
		return column[int64](ctx, x.archive, `SELECT DISTINCT repo_id FROM link_seats`)
	}
	return column[int64](ctx, x.archive, `SELECT repo_id FROM link_seats WHERE chat_id = ?`, chatID)
}

// StaleBeside returns the other repositories in which a chat of this one, or of none, waits to be linked.
func (x *Index) StaleBeside(ctx context.Context, repoID int64) ([]int64, error) {
	return column[int64](ctx, x.archive, `SELECT DISTINCT repo_id FROM link_stale WHERE repo_id != ?1 AND (repo_id = 0
		OR EXISTS (SELECT 1 FROM link_seats WHERE chat_id = link_stale.chat_id AND repo_id = ?1))`, repoID)
}
