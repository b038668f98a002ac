package index

import (
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
)

// sharing makes a chat of one turn, whose request all such chats share.
func sharing(id string, agent chat.Agent, created int64, input int) *chat.Chat {
	c := ideChat(id, "Go")
	c.Agent, c.CreatedAt = agent, time.Unix(created, 0)
	c.Turns[0].RequestID, c.Turns[0].Tokens = "request", &chat.Tokens{Input: input, Output: input / 10, CacheRead: new(input / 2)}
	return c
}

func ownTokens(t *testing.T, x *Index, id string) (own chat.Tokens) {
	t.Helper()
	usages, err := x.TurnUsages(t.Context(), id)
	must(t, err)
	for _, usage := range usages {
		if usage.CopiedFrom == "" {
			own.Add(*usage.Tokens)
		}
	}
	return own
}

func TestAForkOwnsWhatItAddedToARunningTurn(t *testing.T) {
	x := newIndex(t)
	for i, fork := range []struct {
		id    string
		input int
		own   chat.Tokens
	}{
		{"original", 100, chat.Tokens{Input: 100, Output: 10, CacheRead: new(50)}},
		{"went on", 300, chat.Tokens{Input: 200, Output: 20, CacheRead: new(100)}},
		{"stopped early", 100, chat.Tokens{}},
		{"copy of the longest", 300, chat.Tokens{}},
	} {
		save(t, x, sharing(fork.id, chat.AgentClaudeCode, int64(i+1), fork.input))
		equal(t, ownTokens(t, x, fork.id), fork.own)
	}
}

func TestOnlyClaudeCodesSubagentsHoldCopies(t *testing.T) {
	for agent, want := range map[chat.Agent]int{chat.AgentClaudeCode: 0, chat.AgentCursor: 100} {
		x := newIndex(t)
		child := sharing("child", agent, 1, 100)
		child.Parent = &chat.Parent{ChatID: "parent"}
		save(t, x, sharing("parent", agent, 1, 100), child)
		equal(t, []int{ownTokens(t, x, "parent").Input, ownTokens(t, x, "child").Input}, []int{100, want})
	}
}
