package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newSyncCommand(t *terminal) *cobra.Command {
	var params protocol.SyncParams
	var dryRun bool
	command := &cobra.Command{
		Use:   "sync [ID...]",
		Short: "Send the branch's chats to Opik",
		Long: "Send the current branch's chats, or those named, to Opik, and return when they have arrived. Each turn is sent once, redacted. " +
			"Opik is set as its SDKs are: OPIK_URL_OVERRIDE, OPIK_API_KEY, OPIK_WORKSPACE, OPIK_PROJECT_NAME or ~/.opik.config.",
		Example: `  backstory sync
  backstory sync 5f0c2a91 --project experiments
  backstory sync --all --dry-run`,
		RunE: func(command *cobra.Command, ids []string) error {
			if params.IDs = ids; len(ids) > 0 && (params.All || params.Repository || params.Branch != "") {
				return usageErrorf("name chats, or use one of --branch, --repo and --all, but not both")
			}
			if len(ids) == 0 && !params.All {
				params.Folder = here
			}
			if dryRun {
				return planSync(command.Context(), t, params)
			}
			return runSync(command.Context(), t, params)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&params.Branch, "branch", "b", "", "send this `branch` of the repository instead")
	flags.BoolVar(&params.Repository, "repo", false, "send every chat of the repository")
	flags.BoolVarP(&params.All, "all", "a", false, "send every chat on this machine")
	flags.StringVar(&params.Project, "project", "", "send to this Opik `project` instead of the usual one")
	flags.BoolVar(&params.Recheck, "recheck", false, "also send again whatever Opik has lost or somebody deleted there")
	flags.BoolVar(&dryRun, "dry-run", false, "count what would be sent, and send nothing")
	command.MarkFlagsMutuallyExclusive("branch", "repo", "all")
	return command
}

func planSync(ctx context.Context, t *terminal, params protocol.SyncParams) error {
	return answer(ctx, t, (*app.App).PlanSync, params, func(plan protocol.SyncPlan) string {
		return fmt.Sprintf("Would send %s of %s to %s.",
			english.Plural(plan.Turns, "turn", ""), english.Plural(plan.Chats, "chat", ""), describeOpik(plan.Connection))
	})
}

func runSync(ctx context.Context, t *terminal, params protocol.SyncParams) error {
	result, err := call(ctx, t, (*app.App).Sync, params)
	if err != nil {
		return err
	}
	if err := t.report(result, describeSync(result)); err != nil {
		return err
	}
	for _, turn := range result.Refused {
		t.sayf("backstory: chat %s, turn %s: %s", turn.ChatID, turn.TurnID, turn.Reason)
	}
	if len(result.Refused) > 0 {
		return fmt.Errorf("Opik refused %s, and the others have arrived. Sync again to retry, or keep a chat out with `backstory opik exclude ID`.",
			english.Plural(len(result.Refused), "turn", ""))
	}
	return nil
}

func describeSync(result protocol.SyncResult) string {
	var text strings.Builder
	if result.Chats == 0 {
		text.WriteString("There are no chats to sync.")
	} else {
		fmt.Fprintf(&text, "Synced %s to the Opik project %q: %s sent, %d updated, %d already there.",
			english.Plural(result.Chats, "chat", ""), result.Project, english.Plural(result.Sent, "turn", ""), result.Updated, result.Unchanged)
	}
	if result.Skipped > 0 {
		fmt.Fprintf(&text, "\nLeft out %s: excluded, local-only, or gone from Cursor.", english.Plural(result.Skipped, "chat", ""))
	}
	return text.String()
}

func describeOpik(connection protocol.OpikConnection) string {
	return fmt.Sprintf("the project %q of the workspace %q at %s", connection.Project, connection.Workspace, connection.URL)
}
