package cli

import (
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

const agentTraceFormat = "agent-trace"

func newBlameCommand(t *terminal) *cobra.Command {
	var revision, format string
	command := &cobra.Command{
		Use:   "blame FILE",
		Short: "Print every line of a file beside the turn that wrote it",
		Long: "Print every line of a file beside the chat and the turn that wrote it, and then what those turns were asked to do. " +
			"Turns count from 1, and " + changedMark + " marks a line that was changed a little since.",
		Example: `  backstory blame src/tax.go
  backstory blame src/tax.go --rev v1.2.0
  backstory blame src/tax.go --format agent-trace`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case args[0] == "":
				return usageErrorf("name a file, such as src/tax.go")
			case revision == "" && command.Flags().Changed("rev"):
				return usageErrorf("--rev is empty; name a branch, a tag or a commit")
			case format != "" && format != agentTraceFormat:
				return usageErrorf("there is no format %q; use --format %s, or --json", format, agentTraceFormat)
			}
			file, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			params := protocol.BlameParams{File: file, Revision: revision, WithText: format == "" && !t.json}
			result, err := call(command.Context(), t, (*app.App).Blame, params)
			if err != nil {
				return err
			}
			// After the lines, or a long file would push the warnings off the screen.
			defer t.warn(result.Warnings)
			switch {
			case format == agentTraceFormat:
				return t.printJSON(agentTraceOf(result, t.version, time.Now()))
			case t.json:
				return t.printJSON(result.Ranges)
			case *result.Text == "":
				t.sayf("%s is empty.", result.Path)
				return nil
			default:
				return t.report(nil, annotated(*result.Text, result.Ranges, t.noMatch()))
			}
		},
	}
	command.Flags().StringVar(&revision, "rev", "", "read the file from this `revision` instead of the working tree")
	command.Flags().StringVar(&format, "format", "", "print in this `format`: "+agentTraceFormat+", an Agent Trace record")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{agentTraceFormat}, cobra.ShellCompDirectiveNoFileComp))
	return command
}
