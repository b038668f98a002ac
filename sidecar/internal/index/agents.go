package index

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// AgentsOff lists those that the user has turned off among the privacy choices. It is never nil. Their chats stay in the
// archive, and no method lists or loads them.
func (x *Index) AgentsOff(ctx context.Context) ([]chat.Agent, error) {
	var choices struct {
		AgentsOff []chat.Agent `json:"agentsOff"`
	}
	err := x.Setting(ctx, privacySetting, &choices)
	return append([]chat.Agent{}, choices.AgentsOff...), err
}

// agentIsOn takes AgentsOff for its parameter.
const agentIsOn = `agent NOT IN (SELECT value FROM json_each(?))`

// unlessOff passes on a chat that was loaded, or says why it is hidden.
func (x *Index) unlessOff(ctx context.Context, c *chat.Chat) (*chat.Chat, error) {
	off, err := x.AgentsOff(ctx)
	if err != nil {
		return nil, err
	}
	if slices.Contains(off, c.Agent) {
		return nil, protocol.NewProblem(protocol.ProblemNotFound,
			"the chat %s is hidden while %s is turned off; "+advice.TurnAgentOn+" brings it back", c.ID, c.Agent.Name(), c.Agent.ID())
	}
	return c, nil
}

// ChatsOf returns all that the archive has of an agent's, with the subagents, even while it is off.
func (x *Index) ChatsOf(ctx context.Context, agent chat.Agent) (ids []string, listed int, err error) {
	var id string
	var subagent bool
	err = db.EachRow(ctx, x.archive, []any{&id, &subagent}, func() {
		if ids = append(ids, id); !subagent {
			listed++
		}
	}, `SELECT id, `+isSubagent+` FROM chats WHERE agent = ?`, agent)
	return ids, listed, err
}
