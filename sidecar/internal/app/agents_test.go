package app_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/recall"
)

// twoAgents has a chat of Cursor's and one of Claude Code's on the branch tax, each with a file.
func twoAgents(t *testing.T) (*apptest.World, *claudetest.Chat) {
	t.Parallel()
	w := apptest.New(t)
	w.Repo.Git("switch", "-c", "tax")
	w.Chat("Tax").Turn("Add tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
	claude := w.Claude()
	claude.Branch = "tax"
	w.Repo.Append("tip.go", apptest.Code("tip")...)
	claude.Turn("Add tips", claudetest.Write(w.Repo.Path("tip.go"), apptest.Code("tip")...))
	w.Repo.Commit("Tax and tips")
	return w, claude
}

func switchClaude(t *testing.T, a *app.App, on bool) {
	t.Helper()
	params := protocol.SetPrivacyParams{AgentsOff: []string{"claude-code"}}
	if on {
		params = protocol.SetPrivacyParams{AgentsOn: params.AgentsOff}
	}
	_, err := a.SetPrivacy(t.Context(), params)
	apptest.Must(t, err)
}

func askOverMCP[P, R any](t *testing.T, w *apptest.World, ask func(*recall.Recall, context.Context, P) (R, error), params P) string {
	service, err := app.NewService(w.Config())
	apptest.Must(t, err)
	defer service.Close()
	return fmt.Sprint(app.WithRecall(t.Context(), service, w.Repo.Root, ask, params))
}

func TestEveryViewNamesAChatsOwnAgent(t *testing.T) {
	w, claude := twoAgents(t)
	a := w.Open()
	link := w.Show(a, claude.ID).Branches[0]
	apptest.Equal(t, link.Evidence, []string{"agent", "edits"})
	apptest.Says(t, link.Explanation, "Claude Code recorded this branch for 1 prompt")
	apptest.Says(t, askOverMCP(t, w, (*recall.Recall).List, recall.ListParams{}), "claude-code", "cursor")

	claude.Do(claudetest.Tool("update_plan", claudetest.Object{"plan": []claudetest.Object{{"step": "Round the tips", "status": "pending"}}}, "", nil))
	apptest.Says(t, askOverMCP(t, w, (*recall.Recall).Resume, recall.ResumeParams{}), claude.ID+", Claude Code", "): Round the tips")

	claude.Delete()
	markdown, err := a.ShowMarkdown(t.Context(), protocol.ShowParams{ID: claude.ID[:8]})
	apptest.Must(t, err)
	apptest.Says(t, markdown, "- Agent: Claude Code", "Claude Code no longer has this chat", "from the cache", "!Cursor")
}

func TestToDosAreKnownByTheirShape(t *testing.T) {
	w, claude := twoAgents(t)
	claude.Do(claudetest.Tool("TaskCreate", claudetest.Object{"subject": "Round the tips"}, "Task #1 created", nil),
		claudetest.Tool("TaskCreate", claudetest.Object{"subject": "Split the bill"}, "Task #2 created", nil),
		claudetest.Tool("TaskUpdate", claudetest.Object{"taskId": "1", "status": "completed"}, "Updated", nil),
		claudetest.Failed("TaskUpdate", claudetest.Object{"taskId": "2", "status": "completed"}, "No such task"),
		claudetest.Tool("mcp__notes__save", claudetest.Object{"todos": []claudetest.Object{{"content": "Buy milk", "status": "pending"}}}, "Saved", nil))
	apptest.Says(t, askOverMCP(t, w, (*recall.Recall).Resume, recall.ResumeParams{}), "): Split the bill", "!Round the tips", "!Buy milk")
}

func TestAPlanThatAPromptHandsOverIsShownOnceAndNamesItsChat(t *testing.T) {
	const plan = "# Plan: Round the fees\n\nUse whole cents.\n"
	w := apptest.New(t)
	w.Repo.Git("switch", "-c", "fees")
	c := w.Claude().User("Implement the following plan:\n\n"+plan, claudetest.Object{"planContent": plan}).Do(claudetest.Say("Done."))
	w.Claude().Turn("Why does this fail:\n# build\n\nmake")
	a := w.Open()
	apptest.Equal(t, lists.Map(w.List(a), func(c protocol.Summary) string { return c.Title }), []string{"Why does this fail: # build make", "Round the fees"})
	apptest.Equal(t, w.Show(a, c.ID).Title, "Round the fees")

	markdown, err := a.ShowMarkdown(t.Context(), protocol.ShowParams{ID: c.ID})
	apptest.Must(t, err)
	texts := []string{markdown, askOverMCP(t, w, (*recall.Recall).Resume, recall.ResumeParams{})}
	for _, mode := range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
		preview, err := a.PreviewAttach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root, Mode: mode})
		apptest.Must(t, err)
		texts = append(texts, preview.Comments[0].Markdown)
	}
	apptest.Equal(t, lists.Map(texts, func(text string) int { return strings.Count(text, "Use whole cents") }), []int{1, 1, 1, 1})
}

func TestAPreviewTellsOfAChatThatItsAgentCleanedUp(t *testing.T) {
	w, claude := twoAgents(t)
	a := w.Open()
	w.List(a)
	claude.Delete()
	preview, err := a.PreviewAttach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Says(t, fmt.Sprint(preview.Comments), "!Claude Code")
	apptest.Says(t, fmt.Sprint(preview.Warnings), "Claude Code no longer has it; `backstory attach "+claude.ID[:8]+"`")
}

func TestOnlyAKnownExitStatusEarnsATick(t *testing.T) {
	w, claude := twoAgents(t)
	claude.Do(claudetest.Shell("go vet ./...", "", 0),
		claudetest.Tool("Bash", claudetest.Object{"command": "go test ./..."}, "Moved to the background.", claudetest.Object{"backgroundTaskId": "b1"}))
	preview, err := w.Open().PreviewAttach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Says(t, fmt.Sprint(preview.Comments), "✓ Passed: `go vet`\n", "no exit status of its own: `go test`", "!no failure recorded")
}

func TestAnAgentThatIsOffIsHiddenEverywhereAndComesBack(t *testing.T) {
	w, claude := twoAgents(t)
	a, ctx := w.Open(), t.Context()
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"Add tips", "Tax"})
	switchClaude(t, w.Open(), false)

	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"Tax"})
	all, err := a.ListAllChats(ctx, protocol.None{})
	apptest.Must(t, err)
	hits, err := a.SearchChats(ctx, protocol.SearchParams{Query: "tips"})
	apptest.Must(t, err)
	why, err := a.Why(ctx, protocol.WhyParams{File: w.Repo.Path("tip.go"), Line: 2})
	apptest.Must(t, err)
	turns, err := a.GetTurns(ctx, protocol.TurnsParams{ID: claude.ID, TurnIDs: claude.Prompts})
	apptest.Must(t, err)
	used, err := a.Usage(ctx, protocol.UsageParams{By: protocol.ByAgent})
	apptest.Must(t, err)
	apptest.Equal(t, []int{len(all.Chats), len(hits.Hits), len(why.Writers), len(turns.Turns), used.Total.Chats}, []int{1, 0, 0, 0, 1})

	preview, err := a.PreviewAttach(ctx, protocol.AttachParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Says(t, fmt.Sprint(preview), "Add tax", "!Add tips")
	apptest.Says(t, askOverMCP(t, w, (*recall.Recall).Resume, recall.ResumeParams{}), "Add tax", "!Add tips")
	apptest.Says(t, askOverMCP(t, w, (*recall.Recall).Chat, recall.ChatParams{ID: claude.ID}), "no chat with that id")
	_, shown := a.ShowChat(ctx, protocol.ShowParams{ID: claude.ID})
	_, exported := a.Export(ctx, protocol.ChatsParams{IDs: []string{claude.ID}})
	_, attached := a.PreviewAttach(ctx, protocol.AttachParams{Folder: w.Repo.Root, IDs: []string{claude.ID}})
	for _, err := range []error{shown, exported, attached} {
		apptest.Says(t, fmt.Sprint(err), "`backstory privacy agent claude-code on`")
	}
	report, err := a.Doctor(ctx, protocol.None{})
	apptest.Must(t, err)
	apptest.Says(t, report.Text, "Claude Code\n  Turned off", "Codex\n  None was found", "!.claude")

	claude.Turn("Round them")
	switchClaude(t, w.Open(), true)
	back := lists.Find(w.List(a), func(c protocol.Summary) bool { return c.ID == claude.ID })
	apptest.Equal(t, []any{back.TurnCount, back.Removed}, []any{2, false})
}

func TestAProcessThatIsRunningReadsNoMoreOfAnAgentThatAnotherTurnedOff(t *testing.T) {
	w, claude := twoAgents(t)
	a := w.Open()
	w.List(a)
	switchClaude(t, w.Open(), false)
	before, err := os.ReadFile(claude.Path)
	apptest.Must(t, err)
	claude.Turn("While it was off")
	unseen := w.Claude().Turn("Never read")
	_, err = a.GetOutline(t.Context(), protocol.OutlineParams{ID: claude.ID, Reread: true})
	apptest.Equal(t, protocol.IsProblem(err, protocol.ProblemNotFound), true)
	_, err = a.Index(t.Context(), protocol.None{})
	apptest.Must(t, err)

	// The archive would keep what was read in between.
	apptest.Must(t, os.WriteFile(claude.Path, before, 0o600))
	unseen.Delete()
	switchClaude(t, a, true)
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"Add tips", "Tax"})
	apptest.Equal(t, w.Show(a, claude.ID).TurnCount, 1)
}

func TestAnAgentsChatsCanBeErasedWhileItIsOff(t *testing.T) {
	w, claude := twoAgents(t)
	claude.Subagent("Look around")
	a := w.Open()
	w.List(a)
	switchClaude(t, a, false)
	erased, err := a.ForgetAgent(t.Context(), protocol.AgentParams{Agent: "claude-code"})
	apptest.Must(t, err)
	switchClaude(t, a, true)
	apptest.Equal(t, []any{erased.Chats, apptest.Titles(w.List(a))}, []any{1, []string{"Tax"}})
}

func TestUsageByAgentCountsTokensOnceAcrossSubagentsAndForks(t *testing.T) {
	w, claude := twoAgents(t)
	claude.Subagent("Look around")
	claude.Fork().Turn("Try another way")
	used, err := w.Open().Usage(t.Context(), protocol.UsageParams{Folder: w.Repo.Root, By: protocol.ByAgent})
	apptest.Must(t, err)
	apptest.Equal(t, lists.Map(used.Rows, func(row protocol.UsageRow) string { return *row.Name }), []string{"claude-code", "cursor"})
	const replies = 4 // the edit, the call of the subagent, its answer, and the fork's own
	apptest.Equal(t, used.Rows[0].Tokens, &protocol.Tokens{
		Input: replies * (claudetest.FreshTokens + claudetest.CacheReadTokens + claudetest.CacheWriteTokens), Output: replies * claudetest.OutputTokens,
		CacheRead: new(replies * claudetest.CacheReadTokens), CacheWrite: new(replies * claudetest.CacheWriteTokens),
	})
}
