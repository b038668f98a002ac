package chat

import "testing"

func TestShortIDsOfChatsThatStartedInOneMinuteDiffer(t *testing.T) {
	for id, want := range map[string]string{
		"5f0c2a91-1b2c-4d3e-8f40-123456789abc": "5f0c2a91",
		"019d7a10-de06-7c31-8f40-123456789abc": "019d7a10-de06",
		"agent-a31559a022d9a2cb6":              "agent-a31559a022d9a2cb6",
	} {
		if got := ShortID(id); got != want {
			t.Errorf("%s became %s, want %s", id, got, want)
		}
	}
}

func TestAModelsMakerIsNamedOnlyWhereItIsKnown(t *testing.T) {
	for _, test := range []struct {
		agent       Agent
		model, want string
	}{
		{AgentClaudeCode, "claude-opus-4-8", MakerAnthropic},
		{AgentCodex, "gpt-5.4", MakerOpenAI},
		{AgentCodex, "o4-mini", MakerOpenAI},
		{AgentClaudeCode, "a-local-model", ""},
		{AgentCursor, "claude-4.5-sonnet-thinking", ""},
	} {
		if got := test.agent.MakerOf(test.model); got != test.want {
			t.Errorf("%s in %s is by %q, want %q", test.model, test.agent.Name(), got, test.want)
		}
	}
}
