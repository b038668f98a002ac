package cli

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newExportCommand(t *terminal) *cobra.Command {
	var branch string
	command := &cobra.Command{
		Use:   "export [ID...]",
		Short: "Print chats as redacted Markdown",
		Long:  "Print the branch's chats, or those named, as Markdown with secrets taken out and paths shortened. It holds every turn, with thinking and tool output. Nothing is sent.",
		Example: `  backstory export > chats.md
  backstory export 5f0c2a91`,
		RunE: func(command *cobra.Command, ids []string) (err error) {
			if len(ids) > 0 && branch != "" {
				return usageErrorf("name chats or a branch, not both")
			}
			if len(ids) == 0 {
				if ids, err = exportedChats(command.Context(), t, branch); err != nil {
					return err
				}
			}
			result, err := call(command.Context(), t, (*app.App).Export, protocol.ChatsParams{IDs: ids})
			if err != nil {
				return err
			}
			if !t.json {
				defer t.sayf("%s redacted. Read it before you share it.", english.Plural(result.Redactions, "secret", ""))
			}
			return t.report(result, result.Markdown)
		},
	}
	command.Flags().StringVarP(&branch, "branch", "b", "", "export the chats of this `branch` of the repository")
	return command
}

// exportedChats are a branch's, oldest first. One that its agent no longer has must be named.
func exportedChats(ctx context.Context, t *terminal, branch string) (ids []string, err error) {
	list, err := call(ctx, t, (*app.App).ListChats, protocol.ListParams{Folder: here, Branch: branch})
	for _, summary := range slices.Backward(list.Chats) {
		if !summary.Removed {
			ids = append(ids, summary.ID)
		}
	}
	return ids, err
}
