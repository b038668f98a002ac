// Package cli is the front end for the terminal.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"backstory/sidecar/internal/app"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// Run carries out a command line, and returns its exit status.
func Run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	t := &terminal{version: version, stdin: stdin, stdout: stdout, stderr: stderr}
	root := newRootCommand(t)
	root.SetArgs(shieldSearchWords(args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	t.close()
	switch {
	case err == nil:
		return exitDone
	case !t.started || errors.As(err, new(usageError)):
		t.sayf("backstory: %v\nRun '%s --help' for usage.", err, command.CommandPath())
		return exitUsage
	case ctx.Err() != nil:
		t.sayf("backstory: interrupted; nothing was lost, and the command can be run again")
	default:
		t.sayf("backstory: %v", err)
	}
	return exitFailed
}

// usageError is a mistake in the command line that cobra cannot see.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func newRootCommand(t *terminal) *cobra.Command {
	root := &cobra.Command{
		Use:   "backstory",
		Short: "The AI chats behind your branch",
		Long:  "Backstory shows the chats of Cursor, Claude Code and Codex behind the branch you are on, attaches them to its pull request, and syncs them to Opik.",
		Example: `  backstory list
  backstory why src/tax.go:42
  backstory attach --dry-run`,
		Version:       t.version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&t.cursorDir, "cursor-dir", "", "Cursor's User `folder`, if it is not in its usual place")
	root.PersistentFlags().BoolVar(&t.json, "json", false, "print the result as JSON")
	_ = root.MarkPersistentFlagDirname("cursor-dir")
	root.AddCommand(
		newListCommand(t),
		newShowCommand(t),
		newSearchCommand(t),
		newWhyCommand(t),
		newBlameCommand(t),
		newLinkCommand(t),
		newUnlinkCommand(t),

		newAttachCommand(t),
		newDetachCommand(t),
		newFetchCommand(t),
		newSyncCommand(t),
		newOpikCommand(t),

		newUsageCommand(t),
		newDoctorCommand(t),
		newIndexCommand(t),
		newWatchCommand(t),
		newForgetCommand(t),

		newExportCommand(t),
		newPrivacyCommand(t),
		newServeCommand(t),
		newMCPCommand(t),
	)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	completeBranches(root)
	markStart(root, t)
	return root
}

// markStart tells the errors of a command that ran from those of its command line.
func markStart(command *cobra.Command, t *terminal) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			t.started = true
			return run(command, args)
		}
	}
	for _, child := range command.Commands() {
		markStart(child, t)
	}
}

// call runs a use case such as (*app.App).ListChats.
func call[P, R any](ctx context.Context, t *terminal, useCase func(*app.App, context.Context, P) (R, error), params P) (result R, err error) {
	service, err := t.openService()
	if err != nil {
		return result, err
	}
	defer t.progress.clear()
	return app.Call(ctx, service, useCase, params)
}

// answer runs a use case, and reports its result.
func answer[P, R any](ctx context.Context, t *terminal, useCase func(*app.App, context.Context, P) (R, error), params P, text func(R) string) error {
	result, err := call(ctx, t, useCase, params)
	if err != nil {
		return err
	}
	return t.report(result, text(result))
}

// here is the folder in which a command looks for its checkout.
const here = "."
