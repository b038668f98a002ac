package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newDetachCommand(t *terminal) *cobra.Command {
	var flags pullFlags
	command := &cobra.Command{
		Use:   "detach [ID...]",
		Short: "Take chats off the pull request",
		Long: "Take the chats named off the pull request, and keep them off until they are named again. With no ID, delete the comment. " +
			"Mail that was sent, and the comment's edit history, cannot be taken back.",
		Example: `  backstory detach 5f0c2a91
  backstory detach --pr 42 --yes`,
		RunE: func(command *cobra.Command, ids []string) error {
			chats := "every chat"
			if len(ids) > 0 {
				chats = english.Plural(len(ids), "chat", "")
			}
			result, err := call(command.Context(), t, func(a *app.App, ctx context.Context, params protocol.DetachParams) (protocol.AttachResult, error) {
				return a.AskAndDetach(ctx, params, func(pull protocol.PullRequest) error {
					if flags.yes {
						return nil
					}
					return t.confirm(ctx, fmt.Sprintf("Take %s off %s?", chats, pullName(pull)))
				})
			}, protocol.DetachParams{Folder: here, IDs: ids, PullRequest: flags.number, Repo: flags.repo})
			if err != nil {
				return err
			}
			return t.reportAttached(result)
		},
	}
	flags.add(command)
	return command
}
