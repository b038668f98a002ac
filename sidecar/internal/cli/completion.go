package cli

import (
	"github.com/spf13/cobra"

	"backstory/sidecar/internal/app"
)

// completeFiles is for a command that takes one file. No other is offered files.
func completeFiles(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// completeBranches has every flag that takes a branch offer those of the current checkout.
func completeBranches(command *cobra.Command) {
	for _, name := range []string{"branch", "rev"} {
		if command.Flags().Lookup(name) != nil {
			_ = command.RegisterFlagCompletionFunc(name, func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
				return app.BranchNames(command.Context(), here), cobra.ShellCompDirectiveNoFileComp
			})
		}
	}
	for _, child := range command.Commands() {
		completeBranches(child)
	}
}
