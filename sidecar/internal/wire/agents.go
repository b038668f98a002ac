package wire

import (
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
)

// Agent is the one that a request names.
func Agent(id string) (chat.Agent, error) {
	agent, err := chat.ParseAgent(id)
	if err != nil {
		return agent, protocol.NewProblem(protocol.ProblemInvalid, "%v", err)
	}
	return agent, nil
}
