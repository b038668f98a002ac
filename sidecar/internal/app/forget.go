package app

import (
	"context"

	"backstory/protocol"
)

// ForgetChats erases the local copy of chats and their subagents, and keeps them out. Cursor's own copy stays.
func (a *App) ForgetChats(ctx context.Context, params protocol.ChatsParams) (protocol.None, error) {
	ids := make([]string, len(params.IDs))
	for i, prefix := range params.IDs {
		var err error
		if ids[i], err = a.resolve(ctx, prefix); err != nil {
			return protocol.None{}, err
		}
		// Only a read tells which subagents it has.
		if err := a.reread(ctx, ids[i]); err != nil {
			return protocol.None{}, err
		}
	}
	defer a.notify()
	return protocol.None{}, a.index.Forget(ctx, ids)
}
