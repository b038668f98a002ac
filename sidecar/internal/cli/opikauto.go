package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newOpikAutoCommand(t *terminal) *cobra.Command {
	var agent agentFlag
	command := &cobra.Command{
		Use:   "auto [on|off]",
		Short: "Send this repository's turns as they finish, stop, or say whose are sent",
		Long: "Send this repository's turns as they finish, from now on: those of every agent that is on, or of the one that --agent names. " +
			"The editor or `backstory watch` does the sending, while it is running and connected to the same server, workspace and project; changing any of them turns it off. " +
			"`backstory sync --repo` sends the earlier turns.",
		Example: `  backstory opik auto
  backstory opik auto on
  backstory opik auto off --agent codex`,
		ValidArgs: []string{"on", "off"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			folder, err := os.Getwd()
			switch {
			case err != nil:
				return fmt.Errorf("cannot tell the current folder: %w; change to one that exists", err)
			case len(args) > 0:
				_, err = call(command.Context(), t, (*app.App).SetAutoSync, protocol.AutoSyncParams{Folder: folder, Enabled: args[0] == "on", Agent: string(agent)})
			case agent != "":
				err = usageErrorf("--agent goes with on or off")
			}
			if err != nil {
				return err
			}
			return reportAutoSync(command.Context(), t, folder, len(args) > 0 && agent == "")
		},
	}
	agent.addTo(command, "turn it on or off for this `agent` alone")
	return command
}

// reportAutoSync sees only a consent for this terminal's destination, so only after a change is it sure of "off".
func reportAutoSync(ctx context.Context, t *terminal, folder string, justSet bool) error {
	state, err := call(ctx, t, (*app.App).GetAutoSync, protocol.FolderParams{Folder: folder})
	switch {
	case err != nil:
		return err
	case !state.Enabled && justSet:
		return t.report(state, "Automatic sync is off for this repository.")
	case !state.Enabled:
		return t.report(state, "Automatic sync is off for this repository, as far as this terminal's Opik settings go. An editor may have others.")
	}
	connection, err := call(ctx, t, (*app.App).DetectOpik, protocol.None{})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("While the editor is open or `backstory watch` runs, this repository's new %s turns go to %s.", agentNames(state.Agents.Covered), describeOpik(connection))
	if left := state.Agents.LeftOut; len(left) > 0 {
		text += fmt.Sprintf("\nThose of %s do not. `backstory opik auto on` adds them from now on, and with --agent %s only that one.", agentNames(left), left[0])
	}
	return t.report(state, text)
}
