package cli

import (
	"strings"
	"testing"

	"backstory/protocol"
)

func TestFetchNamesTheAgentsUnlessAllAreCursor(t *testing.T) {
	for agent, named := range map[string]bool{"cursor": false, "codex": true} {
		text := fetchText(protocol.FetchResult{Chats: []protocol.Summary{{ID: "tax", Agent: agent}}})
		if strings.Contains(text, "AGENT") != named || strings.Contains(text, "Codex") != named {
			t.Errorf("for a chat of %s:\n%s", agent, text)
		}
	}
}
