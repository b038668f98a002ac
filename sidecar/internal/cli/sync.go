package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newSyncCommand(t *terminal) *cobra.Command {
	var params protocol.SyncParams
	var dryRun, yes bool
	command := &cobra.Command{
		Use:   "sync [ID...]",
		Short: "Send the branch's chats to Opik",
		Long: "Send the current branch's chats, or those named, to Opik, and return when they have arrived. Each turn is sent once, redacted. " +
			"Opik is set as its SDKs are: OPIK_URL_OVERRIDE, OPIK_API_KEY, OPIK_WORKSPACE, OPIK_PROJECT_NAME or ~/.opik.config.",
		Example: `  backstory sync
  backstory sync 5f0c2a91 --project experiments
  backstory sync --all --dry-run
  backstory sync --all --no-tool-spans`,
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
			// A program that runs us may leave us its terminal as input, but it reads the output.
			if !yes && !t.json && isTerminal(t.stdin) && isTerminal(t.stdout) && isTerminal(t.stderr) {
				if err := askIfLarge(command.Context(), t, &params); err != nil {
					return err
				}
			}
			return runSync(command.Context(), t, params)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&params.Branch, "branch", "b", "", "send this `branch` of the repository instead")
	flags.BoolVar(&params.Repository, "repo", false, "send every chat of the repository")
	flags.BoolVarP(&params.All, "all", "a", false, "send every chat on this machine")
	flags.StringVar(&params.Project, "project", "", "send to this Opik `project` instead of the usual one")
	flags.BoolVar(&params.Recheck, "recheck", false, "also send again whatever Opik lacks: what was lost or deleted there, and tool spans that were left out")
	flags.BoolVar(&params.NoToolSpans, "no-tool-spans", false, "leave out the spans of tool calls, to spare the monthly quota")
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask before a large sync; without a terminal it never asks")
	flags.BoolVar(&dryRun, "dry-run", false, "count what would be sent, and send nothing")
	command.MarkFlagsMutuallyExclusive("branch", "repo", "all")
	return command
}

func planSync(ctx context.Context, t *terminal, params protocol.SyncParams) error {
	return answer(ctx, t, (*app.App).PlanSync, params, func(plan protocol.SyncPlan) string {
		return "Would send " + describePlan(plan)
	})
}

func describePlan(plan protocol.SyncPlan) string {
	text := fmt.Sprintf("%s of %s to %s.", english.Plural(plan.Turns, "turn", ""), english.Plural(plan.Chats, "chat", ""), describeOpik(plan.Connection))
	if plan.Spans > 0 {
		text += "\nThat is up to " + english.Plural(plan.Spans, "span", "")
		if plan.ToolSpans > 0 {
			text += fmt.Sprintf(", or %s without tool spans", humanize.Comma(int64(plan.Spans-plan.ToolSpans)))
		}
		text += "."
	}
	if plan.Large {
		text += " Opik Cloud's monthly quota counts spans, and once it is spent the workspace takes no traces, production included."
	}
	return text
}

// askIfLarge may change params to leave out tool spans.
func askIfLarge(ctx context.Context, t *terminal, params *protocol.SyncParams) error {
	plan, err := call(ctx, t, (*app.App).PlanSync, *params)
	if err != nil || !plan.Large {
		return err
	}
	return askAboutQuota(ctx, t, plan, params)
}

func askAboutQuota(ctx context.Context, t *terminal, plan protocol.SyncPlan, params *protocol.SyncParams) error {
	t.sayf("This sends %s", describePlan(plan))
	if plan.ToolSpans == 0 {
		return t.confirm(ctx, "Send them?")
	}
	switch answer, err := t.ask(ctx, "Send them? [y]es, [w]ithout tool spans, [N]o:"); answer {
	case "y", "yes":
		return nil
	case "w", "without":
		params.NoToolSpans = true
		return nil
	default:
		return cmp.Or(err, errDeclined)
	}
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
		fmt.Fprintf(&text, "\nLeft out %s: excluded, local-only, or no longer kept by the agent.", english.Plural(result.Skipped, "chat", ""))
	}
	return text.String()
}

func describeOpik(connection protocol.OpikConnection) string {
	return protocol.OpikSettings{URL: connection.URL, Workspace: connection.Workspace, Project: connection.Project}.Describe()
}
