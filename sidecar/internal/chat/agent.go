package chat

import "slices"

// Agent is the program that a chat was held with. The zero value is Cursor, whose chats were stored without one.
type Agent string

// The agents. Their values are a storage format.
const (
	AgentCursor     Agent = ""
	AgentClaudeCode Agent = "claude-code"
	AgentCodex      Agent = "codex"
)

// Agents lists them all, in the order in which they are shown.
var Agents = []Agent{AgentCursor, AgentClaudeCode, AgentCodex}

// ID is how programs and command lines name the agent.
func (a Agent) ID() string {
	if a == AgentCursor {
		return "cursor"
	}
	return string(a)
}

// Name is how people do.
func (a Agent) Name() string {
	switch a {
	case AgentCursor:
		return "Cursor"
	case AgentClaudeCode:
		return "Claude Code"
	case AgentCodex:
		return "Codex"
	}
	return string(a)
}

// AgentWithID undoes ID.
func AgentWithID(id string) (agent Agent, ok bool) {
	if at := slices.IndexFunc(Agents, func(agent Agent) bool { return agent.ID() == id }); at >= 0 {
		return Agents[at], true
	}
	return "", false
}
