package cli

import (
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newShowCommand(t *terminal) *cobra.Command {
	var turn int
	command := &cobra.Command{
		Use:   "show ID",
		Short: "Print a chat, or one turn of it, as Markdown",
		Long:  "Print a chat, or one turn of it, as Markdown. ID may be a unique prefix. Nothing is redacted: use export for text that you will share.",
		Example: `  backstory show 5f0c2a91
  backstory show 5f0c2a91 --turn 2
  backstory show 5f0c2a91 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if turn < 1 && command.Flags().Changed("turn") {
				return usageErrorf("--turn counts from 1; add 1 to a turn that comes from JSON")
			}
			params := protocol.ShowParams{ID: args[0], Turn: turn}
			if t.json {
				return answer(command.Context(), t, (*app.App).ShowChat, params, func(protocol.Chat) string { return "" })
			}
			return answer(command.Context(), t, (*app.App).ShowMarkdown, params, func(markdown string) string { return markdown })
		},
	}
	command.Flags().IntVar(&turn, "turn", 0, "print only turn `N`, counted from 1 as why and blame print it (in JSON, turn counts from 0)")
	return command
}
