package cli

import (
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newShowCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Print a chat as Markdown",
		Long:  "Print a chat as Markdown. ID may be a unique prefix. Nothing is redacted: use export for text that you will share.",
		Example: `  backstory show 5f0c2a91
  backstory show 5f0c2a91 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			params := protocol.ChatParams{ID: args[0]}
			if t.json {
				return answer(command.Context(), t, (*app.App).ShowChat, params, func(protocol.Chat) string { return "" })
			}
			return answer(command.Context(), t, (*app.App).ShowMarkdown, params, func(markdown string) string { return markdown })
		},
	}
}
