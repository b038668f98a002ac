package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

func newPrivacyCommand(t *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "privacy",
		Short: "Show or change what is read, and what may leave this machine",
		Long:  "Show whether this machine and this repository are local-only, which agents are read, and the patterns that are redacted besides the built-in ones. The editor, the command line and MCP obey the same choices.",
		Example: `  backstory privacy
  backstory privacy local-only on
  backstory privacy agent codex off
  backstory privacy add-pattern 'CUST-\d{6}'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return answer(command.Context(), t, (*app.App).GetPrivacy, protocol.PrivacyParams{Folder: here}, privacyText)
		},
	}
	command.AddCommand(newLocalOnlyCommand(t), newAgentCommand(t), &cobra.Command{
		Use:     "add-pattern PATTERN...",
		Short:   "Redact whatever a regular expression matches",
		Long:    "Redact whatever a regular expression in Go's syntax matches, in all text that leaves this machine from now on.",
		Example: `  backstory privacy add-pattern 'CUST-\d{6}' '(?i)project falcon'`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, patterns []string) error {
			return setPrivacy(command.Context(), t, protocol.SetPrivacyParams{AddPatterns: patterns})
		},
	}, &cobra.Command{
		Use:     "remove-pattern PATTERN...",
		Short:   "Stop redacting a pattern",
		Example: `  backstory privacy remove-pattern 'CUST-\d{6}'`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, patterns []string) error {
			return setPrivacy(command.Context(), t, protocol.SetPrivacyParams{RemovePatterns: patterns})
		},
	})
	return command
}

func newLocalOnlyCommand(t *terminal) *cobra.Command {
	var machine bool
	command := &cobra.Command{
		Use:   "local-only on|off",
		Short: "Refuse attach, sync and MCP for this repository, or for the machine",
		Example: `  backstory privacy local-only on
  backstory privacy local-only on --machine`,
		ValidArgs: []string{"on", "off"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			on := args[0] == "on"
			if machine {
				return setPrivacy(command.Context(), t, protocol.SetPrivacyParams{MachineLocalOnly: &on})
			}
			return setPrivacy(command.Context(), t, protocol.SetPrivacyParams{RepositoryLocalOnly: &on})
		},
	}
	command.Flags().BoolVar(&machine, "machine", false, "for every chat on this machine")
	return command
}

func newAgentCommand(t *terminal) *cobra.Command {
	states := []string{"on", "off"}
	return &cobra.Command{
		Use:   "agent NAME on|off",
		Short: "Stop reading an agent's chats, or read them again",
		Long: "While an agent is off, its folders are not opened, and the chats that were read before are hidden everywhere. " +
			"NAME is " + english.WordSeries(agentIDs, "or") + ".",
		Example: "  backstory privacy agent codex off",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			return [][]string{agentIDs, states, nil}[min(len(args), 2)], cobra.ShellCompDirectiveNoFileComp
		},
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			agent, err := chat.ParseAgent(args[0])
			if err != nil {
				return usageErrorf("%v", err)
			}
			params, outcome := protocol.SetPrivacyParams{Folder: here}, ""
			switch args[1] {
			case "on":
				params.AgentsOn, outcome = args[:1], "%[1]s is read. Where automatic sync lacks it, `backstory opik auto on --agent %[2]s` adds it."
			case "off":
				params.AgentsOff, outcome = args[:1], "%[1]s is no longer read, and automatic sync has dropped it. Chats that were read before stay in Backstory's archive, "+
					"but are not listed, searched, credited, synced, attached or given to MCP. `backstory forget --agent %[2]s` erases them."
			default:
				return usageErrorf("%q is neither on nor off", args[1])
			}
			return answer(command.Context(), t, (*app.App).SetPrivacy, params, func(privacy protocol.Privacy) string {
				return privacyText(privacy) + "\n\n" + fmt.Sprintf(outcome, agent.Name(), agent.ID())
			})
		},
	}
}

func setPrivacy(ctx context.Context, t *terminal, params protocol.SetPrivacyParams) error {
	params.Folder = here
	return answer(ctx, t, (*app.App).SetPrivacy, params, privacyText)
}

func privacyText(privacy protocol.Privacy) string {
	state := "off: chats leave when you attach or sync them, or an agent asks"
	switch {
	case privacy.ChoicesLost:
		state = "on for this machine, since damage may have lost some choices. Check them, then run `backstory privacy local-only off --machine`"
	case privacy.MachineLocalOnly && privacy.RepositoryLocalOnly:
		state = "on for this machine, and for this repository"
	case privacy.MachineLocalOnly:
		state = "on for this machine"
	case privacy.RepositoryLocalOnly:
		state = "on for this repository"
	}
	patterns := "none"
	if len(privacy.Patterns) > 0 {
		patterns = strings.Join(privacy.Patterns, "\n            ")
	}
	agents := lists.Map(agentIDs, func(id string) string {
		if slices.Contains(privacy.AgentsOff, id) {
			return id + " off"
		}
		return id + " on"
	})
	lines := []string{"Local-only  " + state, "Agents      " + strings.Join(agents, ", "), "Patterns    " + patterns}
	return strings.Join(append(lines, lists.Map(privacy.Added, matchesText)...), "\n")
}

func matchesText(added protocol.AddedPattern) string {
	searched := english.Plural(added.Searched, "recent chat", "")
	if added.Places == 0 {
		return fmt.Sprintf("`%s` matches nothing in %s.", added.Pattern, searched)
	}
	return fmt.Sprintf("`%s` matches %s in %d of %s.", added.Pattern, english.Plural(added.Places, "place", ""), added.Chats, searched)
}
