package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

func newLinkCommand(t *terminal) *cobra.Command {
	return correction(t, (*app.App).Link, "Put %s on %s.", &cobra.Command{
		Use:   "link ID...",
		Short: "Put a chat on the current branch, for good",
		Example: `  backstory link 5f0c2a91
  backstory link 5f0c2a91 --branch fix/tax`,
	})
}

func newUnlinkCommand(t *terminal) *cobra.Command {
	return correction(t, (*app.App).Unlink, "Took %s off %s.", &cobra.Command{
		Use:   "unlink ID...",
		Short: "Take a chat off the current branch, for good",
		Long:  "Take a chat off the current branch, for good. A comment already on the pull request stays until `backstory detach ID`.",
		Example: `  backstory unlink 5f0c2a91
  backstory unlink 5f0c2a91 --branch fix/tax`,
	})
}

// correction completes a command that overrules the evidence.
func correction(t *terminal, useCase func(*app.App, context.Context, protocol.LinkParams) (protocol.None, error), done string, command *cobra.Command) *cobra.Command {
	var branch string
	command.Flags().StringVarP(&branch, "branch", "b", "", "use this `branch` of the repository instead")
	command.Args = cobra.MinimumNArgs(1)
	command.RunE = func(command *cobra.Command, ids []string) error {
		return answer(command.Context(), t, useCase, protocol.LinkParams{Folder: here, Branch: branch, IDs: ids}, func(protocol.None) string {
			return fmt.Sprintf(done, english.Plural(len(ids), "chat", ""), cmp.Or(branch, "this branch"))
		})
	}
	return command
}

func newForgetCommand(t *terminal) *cobra.Command {
	var agent agentFlag
	var undo bool
	command := &cobra.Command{
		Use:   "forget ID...",
		Short: "Erase Backstory's copy of a chat, and keep it out",
		Long: "Erase Backstory's copy of a chat and its subagents, and keep them out. The agent's own copy stays, and so does anything already attached or synced. " +
			"While the agent has the chat, --undo reads it again, with the links that it had.",
		Example: "  backstory forget 5f0c2a91\n  backstory forget --undo 5f0c2a91\n  backstory forget --agent codex",
		Args: func(command *cobra.Command, ids []string) error {
			if agent != "" && undo {
				return usageErrorf("--undo takes the ids of chats, and cannot go with --agent")
			}
			if agent != "" {
				return cobra.ExactArgs(0)(command, ids)
			}
			return cobra.MinimumNArgs(1)(command, ids)
		},
		RunE: func(command *cobra.Command, ids []string) error {
			if undo {
				return answer(command.Context(), t, (*app.App).UndoForget, protocol.ChatsParams{IDs: ids}, broughtBack)
			}
			if agent != "" {
				return answer(command.Context(), t, (*app.App).ForgetAgent, protocol.AgentParams{Agent: string(agent)}, func(result protocol.ForgetResult) string {
					return fmt.Sprintf("Erased %s.", english.Plural(result.Chats, "chat", ""))
				})
			}
			return answer(command.Context(), t, (*app.App).ForgetChats, protocol.ChatsParams{IDs: ids}, func(protocol.None) string {
				return fmt.Sprintf("Erased %s. While the agent has its own copy, `backstory forget --undo %s` reads it again.",
					english.Plural(len(ids), "chat", ""), strings.Join(ids, " "))
			})
		},
	}
	command.Flags().BoolVar(&undo, "undo", false, "let forgotten chats be read again")
	agent.addTo(command, "instead of ids, take every chat that has been read of this `agent`")
	return command
}

func broughtBack(result protocol.UndoForgetResult) string {
	var lines []string
	if result.Chats > 0 {
		lines = append(lines, fmt.Sprintf("Brought back %s.", english.Plural(result.Chats, "chat", "")))
	}
	return strings.Join(append(lines, result.Notes...), "\n")
}
