package index

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/chat"
)

// saveLinkFacts runs inside the transaction that saves a changed chat, after its rows in chats and turns are written.
// Changed holds the turns whose content is new.
func saveLinkFacts(_ context.Context, _ *sql.Tx, _ *chat.Chat, _ []*chat.Turn) error {
	return nil
}
