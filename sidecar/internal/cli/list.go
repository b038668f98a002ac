package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

func newListCommand(t *terminal) *cobra.Command {
	var branch string
	var all bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the chats of the current branch, newest first",
		Example: `  backstory list
  backstory list --branch fix/tax
  backstory list --all --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if all {
				return listAll(command.Context(), t)
			}
			return listBranch(command.Context(), t, branch)
		},
	}
	command.Flags().StringVarP(&branch, "branch", "b", "", "list this `branch` of the repository instead")
	command.Flags().BoolVarP(&all, "all", "a", false, "list every chat on this machine")
	command.MarkFlagsMutuallyExclusive("branch", "all")
	return command
}

func listAll(ctx context.Context, t *terminal) error {
	result, err := call(ctx, t, (*app.App).ListAllChats, protocol.None{})
	if err != nil {
		return err
	}
	return t.report(result.Chats, chatTable(result.Chats, "WHERE", whereabouts))
}

func listBranch(ctx context.Context, t *terminal, branch string) error {
	result, err := call(ctx, t, (*app.App).ListChats, protocol.ListParams{Folder: here, Branch: branch})
	if err != nil {
		return err
	}
	switch {
	case result.Branch == nil:
		t.sayf("%s", result.Problems[0].Message)
	case len(result.Chats) == 0 && !t.json:
		t.sayf("No chats on %s. `backstory list --all` shows every chat, and `backstory link ID` puts one here.", *result.Branch)
	}
	return t.report(result.Chats, chatTable(result.Chats, "EVIDENCE", func(summary protocol.Summary) string {
		link := lists.Find(summary.Branches, func(link protocol.BranchLink) bool { return link.Name == *result.Branch })
		return cmp.Or(strings.Join(link.Evidence, ", "), "-")
	}))
}

const titleWidth = 80

func chatTable(chats []protocol.Summary, heading string, detail func(protocol.Summary) string) string {
	if len(chats) == 0 {
		return ""
	}
	rows := [][]string{{"ID", "UPDATED", "TURNS", "LINES", heading, "TITLE"}}
	for _, summary := range chats {
		lines := "-"
		if summary.LinesAdded+summary.LinesRemoved > 0 {
			lines = fmt.Sprintf("+%d -%d", summary.LinesAdded, summary.LinesRemoved)
		}
		rows = append(rows, []string{
			chat.ShortID(summary.ID), age(summary.UpdatedAt), strconv.Itoa(summary.TurnCount), lines, detail(summary), titleWithState(summary),
		})
	}
	return tableWithAgents(rows, chats)
}

// tableWithAgents takes a heading and a row for each chat. Cursor's chats alone get no such column, as in the first release.
func tableWithAgents(rows [][]string, chats []protocol.Summary) string {
	if slices.ContainsFunc(chats, func(summary protocol.Summary) bool { return summary.Agent != chat.AgentCursor.ID() }) {
		rows[0] = slices.Insert(rows[0], 1, "AGENT")
		for i, summary := range chats {
			rows[i+1] = slices.Insert(rows[i+1], 1, chat.AgentName(summary.Agent))
		}
	}
	return table(rows)
}

func titleWithState(summary protocol.Summary) string {
	var states []string
	if summary.Author != nil {
		states = append(states, "by "+*summary.Author)
	}
	if summary.Running != nil && *summary.Running {
		states = append(states, "running")
	}
	if summary.Removed {
		states = append(states, "no longer in "+chat.AgentName(summary.Agent))
	}
	if summary.Attached != nil {
		states = append(states, fmt.Sprintf("on #%d", summary.Attached.Number))
	}
	if summary.Sync != nil {
		states = append(states, string(summary.Sync.State))
	}
	if len(summary.InOpik) > 0 && (summary.Sync == nil || summary.Sync.State == protocol.SyncExcluded) {
		states = append(states, "still in Opik")
	}
	title := chat.Excerpt(summary.Title, titleWidth)
	if len(states) == 0 {
		return title
	}
	return title + " (" + strings.Join(states, ", ") + ")"
}

// whereabouts names a chat's repository and its first branch.
func whereabouts(summary protocol.Summary) string {
	switch {
	case len(summary.Branches) > 1:
		return fmt.Sprintf("%s:%s +%d", location.Name(summary.Branches[0].Repo), summary.Branches[0].Name, len(summary.Branches)-1)
	case len(summary.Branches) == 1:
		return location.Name(summary.Branches[0].Repo) + ":" + summary.Branches[0].Name
	case summary.Repo != nil:
		return location.Name(*summary.Repo)
	default:
		return "-"
	}
}
