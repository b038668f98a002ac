package cli

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newForgetCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "forget ID...",
		Short:   "Erase Backstory's copy of a chat, and keep it out",
		Long:    "Erase Backstory's copy of a chat and its subagents, and keep them out. Cursor's own copy stays, and so does anything already attached or synced.",
		Example: "  backstory forget 5f0c2a91",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, ids []string) error {
			return answer(command.Context(), t, (*app.App).ForgetChats, protocol.ChatsParams{IDs: ids}, func(protocol.None) string {
				return fmt.Sprintf("Erased %s.", english.Plural(len(ids), "chat", ""))
			})
		},
	}
}
