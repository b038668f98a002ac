package opiksync_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

// claudeNow starts a chat whose lines carry the time of Opik's clock.
func (w *opikWorld) claudeNow() *claudetest.Chat {
	c := w.Claude()
	c.Now = w.clock.Now
	return c
}

func (w *autoWorld) agents() *protocol.AutoSyncAgents {
	list, err := w.app.ListChats(w.t.Context(), protocol.ListParams{Folder: w.Repo.Root})
	apptest.Must(w.t, err)
	return list.AutoSyncAgents
}

// agreeAsTheFirstReleaseDid leaves a consent that names no agent.
func (w *autoWorld) agreeAsTheFirstReleaseDid() {
	w.setAuto(true)
	var consents map[string]map[string]any
	apptest.Must(w.t, w.app.Syncer.Store.ChangeSetting(w.t.Context(), "opik.auto", &consents, func() error {
		for _, given := range consents {
			delete(given, "agents")
		}
		return nil
	}))
}

func TestAnOldConsentCoversCursorUntilTheUserAgreesToMore(t *testing.T) {
	w := newAutoWorld(t)
	w.agreeAsTheFirstReleaseDid()
	claude, cursor := w.claudeNow().Turn("Before"), w.Chat("tax").TurnAt(w.clock.Now(), "Sent")
	w.after(quiet)
	apptest.Equal(t, []int{len(w.server.Prompts(cursor.ID)), len(w.server.Prompts(claude.ID))}, []int{1, 0})
	apptest.Equal(t, w.agents(), &protocol.AutoSyncAgents{Covered: []string{"cursor"}, LeftOut: []string{"claude-code", "codex"}})

	cursor.TurnAt(w.clock.Now(), "Still running")
	w.clock.Advance(quiet)
	_, err := w.app.SetAutoSync(t.Context(), protocol.AutoSyncParams{Folder: w.Repo.Root, Enabled: true, Agent: "claude-code"})
	apptest.Must(t, err)
	apptest.Equal(t, w.agents(), &protocol.AutoSyncAgents{Covered: []string{"cursor", "claude-code"}, LeftOut: []string{"codex"}})
	w.after(quiet)
	claude.Turn("After")
	w.after(quiet)
	apptest.Equal(t, w.server.Prompts(claude.ID), []string{"After"})
	apptest.Equal(t, w.server.Prompts(cursor.ID), []string{"Sent", "Still running"})

	w.sync(protocol.SyncParams{})
	apptest.Equal(t, slices.Sorted(slices.Values(w.server.Prompts(claude.ID))), []string{"After", "Before"})
}

func TestTurnsFromWhileAnAgentWasOffAreNeverSentByThemselves(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	c := w.claudeNow().Turn("Sent")
	w.after(quiet)
	w.setPrivacy(protocol.SetPrivacyParams{AgentsOff: []string{"claude-code"}})
	apptest.Equal(t, w.agents(), &protocol.AutoSyncAgents{Covered: []string{"cursor", "codex"}, LeftOut: []string{}})
	c.Turn("While it was off")
	w.after(quiet)
	apptest.Equal(t, w.sync(protocol.SyncParams{All: true}).Chats, 0)
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{IDs: []string{c.ID}})
	wantProblemKind(t, err, protocol.ProblemNotFound)

	w.setPrivacy(protocol.SetPrivacyParams{AgentsOn: []string{"claude-code"}})
	w.after(quiet)
	w.setAuto(true)
	c.Turn("Later")
	w.after(quiet)
	apptest.Equal(t, w.server.Prompts(c.ID), []string{"Sent", "Later"})
}

func TestAConsentThatLosesItsLastAgentDoesNotFallBackOnCursor(t *testing.T) {
	w := newAutoWorld(t)
	_, err := w.app.SetAutoSync(t.Context(), protocol.AutoSyncParams{Folder: w.Repo.Root, Enabled: true, Agent: "codex"})
	apptest.Must(t, err)
	apptest.Equal(t, w.agents().Covered, []string{"codex"})
	w.setPrivacy(protocol.SetPrivacyParams{AgentsOff: []string{"codex"}})
	apptest.Equal(t, w.isOn(), false)
}

func TestAClaudeCodeTurnIsNotCalledCursors(t *testing.T) {
	w := newOpikWorld(t)
	c := w.claudeNow().Turn("Test it", claudetest.Shell("go test", "FAIL", 1))
	c.Subagent("Look around")
	w.sync(protocol.SyncParams{})

	trace := w.server.Traces()[0]
	spans := w.server.Spans(trace.ID)
	apptest.Equal(t, []any{trace.Name, slices.Contains(trace.Tags, "agent:claude-code")}, []any{"claude-code-chat", true})
	root := lists.Find(spans, func(span opiktest.Row) bool { return span.Name == "llm_turn" })
	const replies = 3 // the two calls, and the subagent's answer
	apptest.Equal(t, root.Provider, "anthropic")
	for name, want := range map[string]int{
		"prompt_tokens":               claudetest.FreshTokens + claudetest.CacheReadTokens + claudetest.CacheWriteTokens,
		"original_usage.input_tokens": claudetest.FreshTokens,
		"cache_read_input_tokens":     claudetest.CacheReadTokens,
		"cache_creation_input_tokens": claudetest.CacheWriteTokens,
	} {
		apptest.Equal(t, []any{name, int(root.Usage[name])}, []any{name, replies * want})
	}
	for _, row := range append(spans, trace) {
		row.ProjectName = "" // the default project has Cursor's name
		encoded, err := json.Marshal(row)
		apptest.Must(t, err)
		apptest.Says(t, strings.ToLower(string(encoded)), "!cursor", "!composer")
	}
}

func TestALostLedgerFindsTheThreadsOfEveryAgent(t *testing.T) {
	w := newOpikWorld(t)
	for range 4 {
		w.Chat("tax").Turn("In Cursor")
		w.Claude().Turn("In Claude Code")
	}
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Sent, 8)

	w.Env["BACKSTORY_HOME"] = w.Git.Path("another")
	w.app = w.open()
	result := w.sync(protocol.SyncParams{})
	apptest.Equal(t, []int{result.Sent, result.Updated, len(w.server.Traces())}, []int{0, 0, 8})
}
