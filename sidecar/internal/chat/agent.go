package chat

import (
	"fmt"
	"regexp"
	"slices"
)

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

// ParseAgent is AgentWithID for what a user typed.
func ParseAgent(id string) (Agent, error) {
	agent, known := AgentWithID(id)
	if !known {
		return agent, fmt.Errorf("there is no agent %q; choose %s, %s or %s", id, AgentCursor.ID(), AgentClaudeCode.ID(), AgentCodex.ID())
	}
	return agent, nil
}

// AgentName is the Name of the agent with an id. One that only a newer Backstory knows goes by its id.
func AgentName(id string) string {
	if agent, known := AgentWithID(id); known {
		return agent.Name()
	}
	return id
}

// The makers of models, as Opik and Agent Trace name them.
const (
	MakerAnthropic = "anthropic"
	MakerOpenAI    = "openai"
)

// modelMakers are by how the names of their models start.
var modelMakers = map[string]*regexp.Regexp{
	MakerAnthropic: regexp.MustCompile(`^claude-`),
	MakerOpenAI:    regexp.MustCompile(`^(gpt-|codex-|o\d)`),
}

// MakerOf gives the company whose name for a model the agent recorded, or "". Cursor has names of its own, and the
// others can be pointed at any server, so the agent alone does not tell.
func (a Agent) MakerOf(model string) string {
	for maker, names := range modelMakers {
		if a != AgentCursor && names.MatchString(model) {
			return maker
		}
	}
	return ""
}
