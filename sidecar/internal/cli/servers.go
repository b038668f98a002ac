package cli

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"backstory/sidecar/internal/mcp"
	"backstory/sidecar/internal/rpc"
)

func newMCPCommand(t *terminal) *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent read this repository's chats, over MCP on stdio",
		Long: "Serve the tools list_chats, search_chats, get_chat, why and resume_branch on stdio. They are read-only and redacted, " +
			"and tell only of one repository: that of --folder, or the one that the command is started in, or the one that the client has open.",
		Example: `  backstory mcp
  backstory mcp --folder ~/code/shop`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			start := mcp.Start{OpenFolders: os.Getenv("WORKSPACE_FOLDER_PATHS")}
			start.Working, _ = os.Getwd() // the client may still name a project
			if command.Flags().Changed("folder") {
				start.Folder = &folder
			}
			service, err := t.openService()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithCancel(command.Context())
			var noticing sync.WaitGroup
			defer noticing.Wait()
			defer cancel()
			noticing.Go(func() { service.NoticeRemoval(ctx) })
			return mcp.Serve(ctx, t.stdin, t.stdout, service, start, t.version)
		},
	}
	command.Flags().StringVar(&folder, "folder", "", "a `folder` of the repository to tell of")
	_ = command.MarkFlagDirname("folder")
	return command
}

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
