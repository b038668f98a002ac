package index

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// TurnRow is what the archive knows of a turn without unpacking it.
type TurnRow struct {
	ID string
	// Hash changes with the turn's content.
	Hash      string
	Excerpt   string
	StartedAt time.Time
	StepCount int
	Removed   bool
	Files     []EditedFile
}

// EditedFile counts a turn's changes to one file.
type EditedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// turnRow is what a save needs to know of a stored turn.
type turnRow struct {
	number       int64
	id, sourceID string
	position     sql.NullInt64
	richness     int
	shape, hash  string
	stepCount    int
	removed      bool
}

func (r turnRow) live() bool { return r.position.Valid }

func loadTurnRows(ctx context.Context, q db.Querier, chatID string) ([]turnRow, error) {
	return db.Collect(ctx, q, func(r *turnRow) []any {
		return []any{&r.number, &r.id, &r.sourceID, &r.position, &r.richness, &r.shape, &r.hash, &r.stepCount, &r.removed}
	}, `SELECT number, id, source_id, position, richness, shape, hash, step_count, removed FROM turns WHERE chat_id = ? ORDER BY position`, chatID)
}

// TurnRows lists a chat's turns in order, less the superseded ones.
func (x *Index) TurnRows(ctx context.Context, chatID string) ([]TurnRow, error) {
	return db.Collect(ctx, x.archive, func(r *TurnRow) []any {
		return []any{&r.ID, &r.Hash, &r.Excerpt, db.FromMillis(&r.StartedAt), &r.StepCount, &r.Removed, db.FromJSON(&r.Files)}
	}, `SELECT id, hash, excerpt, started_at, step_count, removed, files FROM turns
		WHERE chat_id = ? AND position IS NOT NULL ORDER BY position`, chatID)
}

// Turn returns one turn without its links, or nil if it is gone or superseded.
func (x *Index) Turn(ctx context.Context, chatID, turnID string) (*chat.Turn, error) {
	turns, err := loadTurns(ctx, x.archive, `t.chat_id = ? AND t.id = ?`, chatID, turnID)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	return &turns[0], err
}

// TurnHead is Turn without the steps, which are most of the work.
func (x *Index) TurnHead(ctx context.Context, chatID, turnID string) (*chat.Turn, error) {
	var packed packedTurn
	var head struct {
		chat.Turn
		Steps cbor.RawMessage `json:"steps"`
	}
	found, err := db.Found(x.archive.QueryRowContext(ctx, `SELECT hash, body FROM turns JOIN turn_bodies USING (number)
		WHERE chat_id = ? AND id = ? AND position IS NOT NULL`, chatID, turnID).Scan(&packed.hash, &packed.body))
	if !found {
		return nil, err
	}
	return &head.Turn, packed.decode(&head)
}

// TurnsEverHeld returns a chat's turns in the order in which they were first read, with the superseded ones, which count
// as removed. It is nil if none is superseded.
func (x *Index) TurnsEverHeld(ctx context.Context, chatID string) (turns []chat.Turn, err error) {
	var packed packedTurn
	var removed bool
	var damage error
	err = db.EachRow(ctx, x.archive, []any{&packed.hash, &packed.body, &removed}, func() {
		turns = append(turns, chat.Turn{Removed: removed})
		damage = cmp.Or(damage, packed.decode(&turns[len(turns)-1]))
	}, `SELECT hash, body, removed OR position IS NULL FROM turns JOIN turn_bodies USING (number)
		WHERE chat_id = ?1 AND EXISTS (SELECT 1 FROM turns WHERE chat_id = ?1 AND position IS NULL) ORDER BY number`, chatID)
	return turns, cmp.Or(damage, err)
}

// olderCopies finds the turn t of chat c in older chats. Of the chats that share a request, the oldest owns it.
// Only in Claude Code, where a request is one reply, does a subagent that shares one hold a copy.
const olderCopies = `turns other JOIN chats older ON older.id = other.chat_id
	WHERE other.request_id = t.request_id AND other.position IS NOT NULL
		AND (NOT older.subagent AND NOT c.subagent OR c.agent = '` + string(chat.AgentClaudeCode) + `')
		AND (coalesce(older.created_at, 0), older.subagent, older.id) < (coalesce(c.created_at, 0), c.subagent, c.id)`

// Origins gives, for each turn that a fork took over, the older chats that have it.
func (x *Index) Origins(ctx context.Context, chatID string) (map[string][]string, error) {
	origins := map[string][]string{}
	var turnID, origin string
	return origins, db.EachRow(ctx, x.archive, []any{&turnID, &origin}, func() { origins[turnID] = append(origins[turnID], origin) },
		`SELECT t.id, older.id FROM turns t JOIN chats c ON c.id = t.chat_id, `+olderCopies+` AND t.chat_id = ?`, chatID)
}

// loadTurns unpacks live turns.
func loadTurns(ctx context.Context, q db.Querier, condition string, args ...any) (turns []chat.Turn, err error) {
	var packed packedTurn
	var copied, removed bool
	var damage error
	err = db.EachRow(ctx, q, []any{&packed.hash, &packed.body, &removed, &copied}, func() {
		turns = append(turns, chat.Turn{Copied: copied, Removed: removed})
		damage = cmp.Or(damage, packed.decode(&turns[len(turns)-1]))
	}, `SELECT t.hash, b.body, t.removed, EXISTS (SELECT 1 FROM `+olderCopies+`)
		FROM turns t JOIN turn_bodies b USING (number) JOIN chats c ON c.id = t.chat_id
		WHERE t.position IS NOT NULL AND `+condition+` ORDER BY t.position`, args...)
	return turns, cmp.Or(damage, err)
}

func loadTurn(ctx context.Context, q db.Querier, row turnRow) (*chat.Turn, error) {
	body, err := db.Value[[]byte](ctx, q, `SELECT body FROM turn_bodies WHERE number = ?`, row.number)
	if err != nil {
		return nil, err
	}
	turn := &chat.Turn{Shape: row.shape}
	return turn, packedTurn{row.hash, body}.decode(turn)
}

func editedFiles(turn *chat.Turn) []EditedFile {
	files := []EditedFile{}
	for _, edit := range turn.Edits() {
		if edit.Path == "" {
			continue
		}
		at := slices.IndexFunc(files, func(file EditedFile) bool { return file.Path == edit.Path })
		if at < 0 {
			at, files = len(files), append(files, EditedFile{Path: edit.Path})
		}
		added, removed := edit.LineCounts()
		files[at].Added += added
		files[at].Removed += removed
	}
	return files
}

// TurnUsage is what one turn used.
type TurnUsage struct {
	ID        string       `json:"id"`
	StartedAt time.Time    `json:"startedAt"`
	Model     string       `json:"model"`
	Tokens    *chat.Tokens `json:"tokens"`
	// CopiedFrom is set on a turn that a fork took over: it is the latest of the older chats that have the turn.
	CopiedFrom string `json:"-"`
}

// TurnUsages lists those of a chat's live turns, without decoding their steps.
// Where a fork took over a running turn and went on with it, what it added is listed as a turn of its own.
func (x *Index) TurnUsages(ctx context.Context, chatID string) (usages []TurnUsage, err error) {
	var packed packedTurn
	var origin string
	var damage error
	err = db.EachRow(ctx, x.archive, []any{&packed.hash, &packed.body, &origin}, func() {
		usages = append(usages, TurnUsage{CopiedFrom: origin})
		damage = cmp.Or(damage, packed.decode(&usages[len(usages)-1]))
	}, `SELECT t.hash, b.body, coalesce((SELECT older.id FROM `+olderCopies+` ORDER BY older.created_at DESC LIMIT 1), '')
		FROM turns t JOIN turn_bodies b USING (number) JOIN chats c ON c.id = t.chat_id
		WHERE t.position IS NOT NULL AND t.chat_id = ? ORDER BY t.position`, chatID)
	if err = cmp.Or(damage, err); err != nil {
		return nil, err
	}
	for i, last := range slices.Backward(usages) {
		if last.CopiedFrom == "" {
			continue
		}
		added, err := x.tokensSinceFork(ctx, chatID, last)
		if added != nil {
			usages = slices.Insert(usages, i+1, TurnUsage{ID: last.ID, StartedAt: last.StartedAt, Model: last.Model, Tokens: added})
		}
		return usages, err
	}
	return usages, nil
}

// tokensSinceFork is what a copied turn used beyond every older copy of it, or nil.
func (x *Index) tokensSinceFork(ctx context.Context, chatID string, copied TurnUsage) (*chat.Tokens, error) {
	var packed packedTurn
	var most chat.Tokens
	var damage error
	err := db.EachRow(ctx, x.archive, []any{&packed.hash, &packed.body}, func() {
		var older TurnUsage
		if damage = cmp.Or(damage, packed.decode(&older)); older.Tokens != nil && older.Tokens.Input >= most.Input {
			most = *older.Tokens
		}
	}, `SELECT other.hash, (SELECT body FROM turn_bodies WHERE number = other.number)
		FROM turns t JOIN chats c ON c.id = t.chat_id, `+olderCopies+` AND t.chat_id = ? AND t.id = ?`, chatID, copied.ID)
	if err = cmp.Or(damage, err); err != nil || copied.Tokens == nil || copied.Tokens.Input <= most.Input {
		return nil, err
	}
	return new(copied.Tokens.Less(most)), nil
}
