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
			return answer(command.Context(), t, (*app.App).Index, protocol.None{}, func(result protocol.IndexResult) string {
				return fmt.Sprintf("The index holds %s.", english.Plural(result.Chats, "chat", ""))
			})
		},
	}
}

func newDoctorCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what was found, and what could not be read",
		Long: "Read everything, and say which of the agents' stores were found, how many chats were read and placed, and what was skipped. " +
			"The report holds no chat text, secret or home path, so it can be pasted into a bug report.",
		Example: "  backstory doctor",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return answer(command.Context(), t, (*app.App).Doctor, protocol.None{}, func(result protocol.DoctorResult) string { return result.Text })
		},
	}
}
