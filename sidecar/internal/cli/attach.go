package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/lists"
)

// pullFlags are those that attach and detach share.
type pullFlags struct {
	branch string
	number int
	repo   string
	yes    bool
}

func (f *pullFlags) add(command *cobra.Command) {
	command.Flags().StringVarP(&f.branch, "branch", "b", "", "this `branch`, instead of the one that is checked out")
	command.Flags().IntVar(&f.number, "pr", 0, "the pull request's `number`, instead of the branch's")
	command.Flags().StringVar(&f.repo, "repo", "", "the `owner/name` that the pull request is in, when a fork and its parent both have one")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask first")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("pr") && f.number < 1 {
			return usageErrorf("--pr takes a number from 1 up")
		}
		return nil
	}
}

func newAttachCommand(t *terminal) *cobra.Command {
	var flags pullFlags
	var mode string
	var dryRun, opikLinks bool
	modes := []string{string(protocol.ModeBrief), string(protocol.ModeFull), string(protocol.ModeLink)}
	command := &cobra.Command{
		Use:   "attach [ID...]",
		Short: "Put the branch's chats on its pull request",
		Long: "Put the branch's chats on its pull request, or add those named to the ones already there. " +
			"It shows the redacted comment and asks first. Running it again edits that comment.",
		Example: `  backstory attach --dry-run
  backstory attach
  backstory attach 5f0c2a91 --pr 42 --mode full --yes`,
		RunE: func(command *cobra.Command, ids []string) error {
			if !slices.Contains(modes, mode) {
				return usageErrorf("--mode takes brief, full or link, not %q", mode)
			}
			params := protocol.AttachParams{Folder: here, Branch: flags.branch, IDs: ids, Mode: protocol.AttachMode(mode), PullRequest: flags.number, Repo: flags.repo}
			if command.Flags().Changed("opik-links") {
				params.OpikLinks = &opikLinks
			}
			if dryRun {
				return dryRunAttach(command.Context(), t, params)
			}
			return attach(command.Context(), t, params, flags.yes)
		},
	}
	flags.add(command)
	command.Flags().StringVar(&mode, "mode", modes[0], "how much to post: brief, full or link")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the comment, and post nothing")
	command.Flags().BoolVar(&opikLinks, "opik-links", false, "link to the chats' Opik threads (by default, only on a private repository)")
	_ = command.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func dryRunAttach(ctx context.Context, t *terminal, params protocol.AttachParams) error {
	preview, err := call(ctx, t, (*app.App).DryRunAttach, params)
	if err != nil {
		return err
	}
	t.warnAll(preview.Warnings)
	if preview.Problem != nil {
		t.sayf("backstory: this comment cannot be posted yet. %s", preview.Problem.Message)
	}
	return t.report(preview, commentText(preview))
}

func attach(ctx context.Context, t *terminal, params protocol.AttachParams, yes bool) error {
	confirm := func(preview protocol.AttachPreview) error {
		if !yes && isTerminal(t.stdin) {
			t.sayf("%s", commentText(preview))
		}
		t.warnAll(preview.Warnings)
		if yes {
			return nil
		}
		return t.confirm(ctx, postQuestion(preview))
	}
	result, err := call(ctx, t, func(a *app.App, ctx context.Context, params protocol.AttachParams) (protocol.AttachResult, error) {
		return a.Attach(ctx, params, confirm)
	}, params)
	if err != nil {
		return err
	}
	return t.reportAttached(result)
}

func commentText(preview protocol.AttachPreview) string {
	return strings.Join(lists.Map(preview.Comments, func(comment protocol.PreviewComment) string { return comment.Markdown }), "\n")
}

func postQuestion(preview protocol.AttachPreview) string {
	verb := "Post"
	if preview.Update {
		verb = "Replace the earlier comment with"
	}
	return fmt.Sprintf("%s %s (%s) on %s?", verb, english.Plural(len(preview.Comments), "comment", ""),
		english.Plural(preview.Redactions, "redaction", ""), pullName(*preview.PullRequest))
}

func pullName(pull protocol.PullRequest) string {
	return fmt.Sprintf("%s#%d %q", pull.Repo, pull.Number, pull.Title)
}

func (t *terminal) reportAttached(result protocol.AttachResult) error {
	t.warnAll(result.Warnings)
	pull := result.PullRequest
	if result.Comments == 0 {
		return t.report(result, fmt.Sprintf("%s#%d has no Backstory comment now.", pull.Repo, pull.Number))
	}
	return t.report(result, fmt.Sprintf("%s#%d has %s: %s",
		pull.Repo, pull.Number, english.Plural(len(result.ChatIDs), "chat", ""), *cmp.Or(result.URL, &pull.URL)))
}

func (t *terminal) warnAll(warnings []string) {
	for _, warning := range warnings {
		t.sayf("backstory: %s", warning)
	}
}

func newDetachCommand(t *terminal) *cobra.Command {
	var flags pullFlags
	command := &cobra.Command{
		Use:   "detach [ID...]",
		Short: "Take chats off the pull request",
		Long: "Take the chats named off the pull request, and keep them off until they are named again. With no ID, delete the comment. " +
			"Mail that was sent, and the comment's edit history, cannot be taken back.",
		Example: `  backstory detach 5f0c2a91
  backstory detach --pr 42 --yes`,
		RunE: func(command *cobra.Command, ids []string) error {
			chats := "every chat"
			if len(ids) > 0 {
				chats = english.Plural(len(ids), "chat", "")
			}
			result, err := call(command.Context(), t, func(a *app.App, ctx context.Context, params protocol.DetachParams) (protocol.AttachResult, error) {
				return a.AskAndDetach(ctx, params, func(pull protocol.PullRequest) error {
					if flags.yes {
						return nil
					}
					return t.confirm(ctx, fmt.Sprintf("Take %s off %s?", chats, pullName(pull)))
				})
			}, protocol.DetachParams{Folder: here, Branch: flags.branch, IDs: ids, PullRequest: flags.number, Repo: flags.repo})
			if err != nil {
				return err
			}
			return t.reportAttached(result)
		},
	}
	flags.add(command)
	return command
}
