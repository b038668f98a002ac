package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

var agentIDs = lists.Map(chat.Agents, chat.Agent.ID)

func agentNames(ids []string) string {
	return english.WordSeries(lists.Map(ids, chat.AgentName), "and")
}

// agentFlag is the id of an agent, or "" if none was given.
type agentFlag string

func (f *agentFlag) addTo(command *cobra.Command, usage string) {
	command.Flags().Var(f, "agent", usage+": "+english.WordSeries(agentIDs, "or"))
	_ = command.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agentIDs, cobra.ShellCompDirectiveNoFileComp))
}

func (f *agentFlag) Set(id string) error {
	_, err := chat.ParseAgent(id)
	*f = agentFlag(id)
	return err
}

func (f *agentFlag) String() string { return string(*f) }
func (*agentFlag) Type() string     { return "agent" }
