package browse

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// ForgetChats erases the local copy of chats and their subagents, and keeps them out. The agent's own copy stays.
func (b *Browser) ForgetChats(ctx context.Context, params protocol.ChatsParams) (none protocol.None, err error) {
	// Only a read tells which subagents a chat has.
	ids, err := lists.Try(ctx, params.IDs, b.Catalog.Reread)
	if err != nil {
		return none, err
	}
	defer b.Notify()
	return none, b.Store.Forget(ctx, ids)
}
