package cli

import (
	"time"

	"github.com/google/uuid"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
)

// agentTrace is a record of Agent Trace 0.1.0. It is made to be shared, so it holds no chat text. A conversation's url
// is left out, since a chat has none.
type agentTrace struct {
	Version   string      `json:"version"`
	ID        string      `json:"id"`
	Timestamp string      `json:"timestamp"`
	VCS       *traceVCS   `json:"vcs,omitempty"`
	Tool      traceTool   `json:"tool"`
	Files     []traceFile `json:"files"`
}

type traceVCS struct {
	Type     string `json:"type"`
	Revision string `json:"revision"`
}

type traceTool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type traceFile struct {
	Path          string              `json:"path"`
	Conversations []traceConversation `json:"conversations"`
}

type traceConversation struct {
	Contributor traceContributor `json:"contributor"`
	Ranges      []traceRange     `json:"ranges"`
}

type traceContributor struct {
	Type    string `json:"type"`
	ModelID string `json:"model_id,omitempty"`
}

type traceRange struct {
	StartLine int `json:"start_line"`
	EndLine   int `json:"end_line"`
}

func agentTraceOf(blame protocol.BlameResult, version string, now time.Time) agentTrace {
	trace := agentTrace{
		Version: "0.1.0", ID: uuid.NewString(), Timestamp: now.UTC().Format(time.RFC3339),
		Tool:  traceTool{Name: "backstory", Version: version},
		Files: []traceFile{{Path: blame.Path, Conversations: conversationsOf(blame.Ranges)}},
	}
	// Line numbers are read at the revision, so a file with uncommitted changes names none.
	if blame.Commit != nil {
		trace.VCS = &traceVCS{Type: "git", Revision: *blame.Commit}
	}
	return trace
}

// conversationsOf splits a chat by model and by match, since a conversation has one contributor.
func conversationsOf(ranges []protocol.BlameRange) []traceConversation {
	type part struct {
		chatID string
		traceContributor
	}
	conversations, positions := []traceConversation{}, map[part]int{}
	for _, written := range ranges {
		key := part{written.ChatID, contributorOf(written.Writer)}
		at, known := positions[key]
		if !known {
			at, positions[key] = len(conversations), len(conversations)
			conversations = append(conversations, traceConversation{Contributor: key.traceContributor})
		}
		conversations[at].Ranges = append(conversations[at].Ranges, traceRange{StartLine: written.Start, EndLine: written.End})
	}
	return conversations
}

func contributorOf(writer protocol.Writer) traceContributor {
	contributor := traceContributor{Type: "ai"}
	if writer.Match == protocol.MatchChanged {
		contributor.Type = "mixed"
	}
	if writer.Model != nil && *writer.Model != chat.ModelUnnamed {
		contributor.ModelID = *writer.Model
		if agent, known := chat.AgentWithID(writer.Agent); known && agent.MakerOf(*writer.Model) != "" {
			contributor.ModelID = agent.MakerOf(*writer.Model) + "/" + *writer.Model
		}
	}
	return contributor
}
