package index

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/index/internal/db"
)

// ThreadStatus is how the last sync of a chat ended. The JSON names are a storage format.
type ThreadStatus struct {
	State  protocol.SyncState `json:"state"`
	Reason string             `json:"reason,omitempty"`
	// Arrived means that at least one turn is in Opik.
	Arrived bool `json:"arrived,omitempty"`
	// Content is the chat's ContentHashes entry at the time.
	Content string `json:"content,omitempty"`
	// Seen stands for the chat and its links, when nothing was left to try again.
	Seen string `json:"seen,omitempty"`
}

// ThreadRecord reads what was sent of a chat into record, which it leaves alone if nothing was.
func (x *Index) ThreadRecord(ctx context.Context, destination, chatID string, record any) error {
	_, err := db.Found(x.state.QueryRowContext(ctx, `SELECT record FROM opik_threads WHERE destination = ? AND chat_id = ?`,
		destination, chatID).Scan(db.FromJSON(record)))
	return err
}

// SaveThreadRecord stores what was sent of a chat, as JSON.
func (x *Index) SaveThreadRecord(ctx context.Context, destination, chatID string, record any) error {
	return x.state.Exec(ctx, `
		INSERT INTO opik_threads (destination, chat_id, record) VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET record = ?3 WHERE record IS NOT ?3`, destination, chatID, db.JSON(record))
}

// SaveThreadStatus stores how a sync ended.
func (x *Index) SaveThreadStatus(ctx context.Context, destination, chatID string, status ThreadStatus) error {
	return x.state.Exec(ctx, `
		INSERT INTO opik_threads (destination, chat_id, status) VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET status = ?3 WHERE status IS NOT ?3`, destination, chatID, db.JSON(status))
}

// ThreadStatuses returns the status of those of the chats that have one.
func (x *Index) ThreadStatuses(ctx context.Context, destination string, ids []string) (map[string]ThreadStatus, error) {
	statuses := map[string]ThreadStatus{}
	var id string
	var status ThreadStatus
	return statuses, db.EachRow(ctx, x.state, []any{&id, db.FromJSON(&status)}, func() { statuses[id], status = status, ThreadStatus{} },
		`SELECT chat_id, status FROM opik_threads
		WHERE destination = ? AND chat_id IN (SELECT value FROM json_each(?)) AND status IS NOT NULL`, destination, db.JSON(ids))
}

// LedgerThread is a chat that was sent to a destination, or was about to be.
type LedgerThread struct {
	Destination, ChatID string
	Status              ThreadStatus
}

// LedgerThreads returns the chats' threads at every destination.
func (x *Index) LedgerThreads(ctx context.Context, ids []string) (threads []LedgerThread, err error) {
	var row LedgerThread
	err = db.EachRow(ctx, x.state, []any{&row.Destination, &row.ChatID, db.FromJSON(&row.Status)}, func() { threads, row = append(threads, row), LedgerThread{} },
		`SELECT destination, chat_id, coalesce(status, '{}') FROM opik_threads
		WHERE chat_id IN (SELECT value FROM json_each(?)) ORDER BY destination`, db.JSON(ids))
	return threads, err
}

// UsesOpik reports whether any chat was ever sent, queued or excluded.
func (x *Index) UsesOpik(ctx context.Context) (bool, error) {
	return db.Value[bool](ctx, x.state, `SELECT EXISTS (SELECT 1 FROM opik_threads) OR EXISTS (SELECT 1 FROM opik_excluded)`)
}

// SetExcluded keeps chats from every Opik destination, or lets them be sent again.
func (x *Index) SetExcluded(ctx context.Context, ids []string, excluded bool) error {
	if excluded {
		return x.chooseBy(ctx, `INSERT OR IGNORE INTO opik_excluded SELECT value FROM json_each(?)`, db.JSON(ids))
	}
	return x.chooseBy(ctx, `DELETE FROM opik_excluded WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// Excluded returns those of the chats that are kept from Opik.
func (x *Index) Excluded(ctx context.Context, ids []string) ([]string, error) {
	return db.Column[string](ctx, x.state, `SELECT chat_id FROM opik_excluded WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// ContentHashes gives each chat a hash that changes with its turns, or with those of its subagents.
func (x *Index) ContentHashes(ctx context.Context, ids []string) (map[string]string, error) {
	hashes := map[string]string{}
	var id string
	var joined []byte
	return hashes, db.EachRow(ctx, x.archive, []any{&id, &joined}, func() { hashes[id] = hashOf(joined) },
		`WITH RECURSIVE family (root, id) AS (
			SELECT value, value FROM json_each(?) UNION SELECT root, child_id FROM subagents JOIN family ON parent_id = family.id)
		SELECT root, group_concat(hash, ' ' ORDER BY chat_id, position)
		FROM family JOIN turns ON chat_id = family.id WHERE position IS NOT NULL AND NOT removed GROUP BY root`, db.JSON(ids))
}
