package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/lists"
)

func newPrivacyCommand(t *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "privacy",
		Short: "Show or change what may leave this machine",
		Long:  "Show whether this machine and this repository are local-only, and the patterns that are redacted besides the built-in ones. The editor, the command line and MCP obey the same choices.",
		Example: `  backstory privacy
  backstory privacy local-only on
  backstory privacy add-pattern 'CUST-\d{6}'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return answer(command.Context(), t, (*app.App).GetPrivacy, protocol.PrivacyParams{Folder: here}, privacyText)
		},
	}
	command.AddCommand(newLocalOnlyCommand(t), &cobra.Command{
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
	lines := []string{"Local-only  " + state, "Patterns    " + patterns}
	return strings.Join(append(lines, lists.Map(privacy.Added, matchesText)...), "\n")
}

func matchesText(added protocol.AddedPattern) string {
	searched := english.Plural(added.Searched, "recent chat", "")
	if added.Places == 0 {
		return fmt.Sprintf("`%s` matches nothing in %s.", added.Pattern, searched)
	}
	return fmt.Sprintf("`%s` matches %s in %d of %s.", added.Pattern, english.Plural(added.Places, "place", ""), added.Chats, searched)
}
