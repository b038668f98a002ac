package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/lists"
)

func newOpikCommand(t *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "opik",
		Short: "Check the connection to Opik, and choose what goes there",
		Example: `  backstory opik check
  backstory opik auto on
  backstory opik remove 5f0c2a91`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		newOpikCheckCommand(t),
		newOpikAutoCommand(t),
		newOpikExcludeCommand(t, "exclude", "Keep chats from being sent; what Opik already has stays there", true),
		newOpikExcludeCommand(t, "include", "Let excluded chats be sent again", false),
		newOpikRemoveCommand(t),
		newOpikURLCommand(t),
	)
	return command
}

func newOpikCheckCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Try the connection, and say where chats would go",
		Example: "  OPIK_URL_OVERRIDE=http://localhost:5173 backstory opik check",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return answer(command.Context(), t, (*app.App).VerifyOpik, protocol.VerifyOpikParams{}, func(connection protocol.OpikConnection) string {
				return fmt.Sprintf("Connected. Chats go to %s.", describeOpik(connection))
			})
		},
	}
}

func newOpikExcludeCommand(t *terminal, verb, short string, excluded bool) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " ID...",
		Short:   short,
		Example: "  backstory opik " + verb + " 5f0c2a91",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, ids []string) error {
			return answer(command.Context(), t, (*app.App).ExcludeFromOpik, protocol.ExcludeParams{IDs: ids, Excluded: excluded}, func(protocol.None) string {
				done := fmt.Sprintf("%s %sd.", english.Plural(len(ids), "chat", ""), verb)
				if excluded {
					return done + " What Opik already has stays there until `backstory opik remove ID`."
				}
				return done + " Automatic sync sends only later turns; `backstory sync ID` sends the earlier ones."
			})
		},
	}
}

func newOpikRemoveCommand(t *terminal) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:     "remove ID...",
		Short:   "Delete chats from wherever in Opik they went, and exclude them",
		Example: "  backstory opik remove 5f0c2a91 --yes",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, ids []string) error {
			if !yes {
				question := fmt.Sprintf("Delete %s, with any comments and scores, from every Opik project that was sent to?", english.Plural(len(ids), "chat", ""))
				if err := t.confirm(command.Context(), question); err != nil {
					return err
				}
			}
			removal, err := call(command.Context(), t, (*app.App).DeleteFromOpik, protocol.ChatsParams{IDs: ids})
			if err != nil {
				return err
			}
			t.warn(removal.Warnings)
			return t.report(removal, describeRemoval(removal))
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "delete without asking")
	return command
}

func describeRemoval(removal protocol.OpikRemoval) string {
	var lines []string
	if len(removal.Deleted) > 0 {
		places := english.WordSeries(lists.Map(removal.From, protocol.OpikSettings.Describe), "and")
		lines = append(lines, fmt.Sprintf("%s deleted from %s, and excluded.", english.Plural(len(removal.Deleted), "chat", ""), places))
	}
	for _, id := range removal.Absent {
		lines = append(lines, id+": It was not in Opik. It is now excluded.")
	}
	return strings.Join(lines, "\n")
}

func newOpikURLCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "url ID",
		Short:   "Print the address of a chat's thread",
		Example: "  backstory opik url 5f0c2a91",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return answer(command.Context(), t, (*app.App).GetOpikThread, protocol.ChatParams{ID: args[0]}, func(result protocol.ThreadResult) string { return result.URL })
		},
	}
}
