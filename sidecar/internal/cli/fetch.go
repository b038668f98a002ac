package cli

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
)

func newFetchCommand(t *terminal) *cobra.Command {
	params := protocol.FetchParams{Folder: here}
	command := &cobra.Command{
		Use:   "fetch",
		Short: "Load the chats that a pull request's author attached",
		Long: "Load the chats that a pull request's author attached, by default the current branch's. " +
			"list, show, search, why and blame then know them. Fetching again replaces them.",
		Example: `  backstory fetch
  backstory fetch --pr 128`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if params.PullRequest < 1 && command.Flags().Changed("pr") {
				return usageErrorf("--pr takes the number of a pull request, from 1 up")
			}
			result, err := call(command.Context(), t, (*app.App).Fetch, params)
			if err != nil {
				return err
			}
			defer t.warn(result.Warnings)
			return t.report(result, fetchText(result))
		},
	}
	command.Flags().IntVar(&params.PullRequest, "pr", 0, "fetch from the pull request of this `number`")
	command.Flags().StringVar(&params.Repo, "repo", "", "the `owner/name` that has the pull request, if a fork and its parent both do")
	return command
}

func fetchText(result protocol.FetchResult) string {
	switch {
	case len(result.Chats) == 0 && len(result.Warnings) > 0:
		return fmt.Sprintf("No chats were fetched from %s.", pullName(result.PullRequest))
	case len(result.Chats) == 0:
		return fmt.Sprintf("%s has attached no chats to %s.", result.Author, pullName(result.PullRequest))
	}
	rows := [][]string{{"ID", "TURNS", "TITLE"}}
	for _, summary := range result.Chats {
		rows = append(rows, []string{chat.ShortID(summary.ID), fmt.Sprint(summary.TurnCount), summary.Title})
	}
	text := fmt.Sprintf("Fetched %s by %s from %s.\n\n%s",
		english.Plural(len(result.Chats), "chat", ""), result.Author, pullName(result.PullRequest), tableWithAgents(rows, result.Chats))
	if result.Commit != nil {
		text += "\n`backstory blame FILE` and `backstory why FILE:LINE` now give the prompts behind its lines."
	}
	return text
}
