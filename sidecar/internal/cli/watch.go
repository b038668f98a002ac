package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"backstory/sidecar/internal/app"
)

func newWatchCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Keep the archive and automatic sync going with no editor window",
		Long: "Until interrupted, archive every agent's chats as they change, save each known repository's branch timeline and links, " +
			"and send the turns of the repositories in which `backstory opik auto on` was run, if this process has the same Opik settings. " +
			"It works from any folder, and shares the work with open windows. The log goes to stderr, and holds no chat text.",
		Example: "  backstory watch",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			log := func(line string) { t.sayf("backstory: %s", line) }
			err := app.WatchMachine(command.Context(), t.config(), log)
			t.progress.clear()
			// After a failure a service manager would start us again, and every chat would be copied anew.
			if errors.Is(err, app.ErrDataRemoved) {
				log("Backstory's data was removed, so watching has stopped.")
				return nil
			}
			return err
		},
	}
}
