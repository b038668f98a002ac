package opik

import (
	"cmp"

	"backstory/sidecar/internal/chat"
)

// names are an agent's. Cursor's are those of Opik's own Cursor extension, on which dashboards are built, and the others'
// follow their pattern.
type names struct{ agent chat.Agent }

func (n names) of(thing string) string { return n.agent.ID() + "-" + thing }

func (n names) trace() string        { return n.of("chat") }
func (n names) requestError() string { return n.of("request-error") }

func (n names) tag(state string) string { return n.agent.ID() + ":" + state }
func (n names) forkCopyTag() string     { return n.tag("fork-copy") }
func (n names) agentTag() string        { return "agent:" + n.agent.ID() }

// provider is the model's maker where that is known, since Opik prices a span by the two.
func (n names) provider(model string) string { return cmp.Or(n.agent.MakerOf(model), n.agent.ID()) }

// origin is the metadata that says where a chat came from.
func (n names) origin(chatID string) object {
	if n.agent == chat.AgentCursor {
		return object{"created_from": "cursor-extension", "composerId": chatID}
	}
	return object{"created_from": n.agent.ID(), "session_id": chatID}
}
