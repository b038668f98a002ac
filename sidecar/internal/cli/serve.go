package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"backstory/sidecar/internal/rpc"
)

func newServeCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "serve",
		Short:   "Speak JSON-RPC on stdio, for the extension",
		Long:    "Speak JSON-RPC on stdio, framed as in LSP, until stdin closes. The log goes to stderr.",
		Example: "  backstory serve",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			slog.SetDefault(slog.New(slog.NewTextHandler(t.stderr, nil)))
			return rpc.Serve(command.Context(), t.stdin, t.stdout, t.config())
		},
	}
}
