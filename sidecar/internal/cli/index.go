package cli

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newIndexCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "index",
		Short:   "Read every chat in full now",
		Long:    "Read every chat in full now. Other commands catch up by themselves; this one also finds edits to old chats that left no other sign.",
		Example: "  backstory index",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			result, err := call(command.Context(), t, (*app.App).Index, protocol.None{})
			if err != nil {
				return err
			}
			return t.report(result, fmt.Sprintf("The index holds %s.", english.Plural(result.Chats, "chat", "")))
		},
	}
}
