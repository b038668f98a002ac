package claudecode_test

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/textlines"
)

var say = claudetest.Say

func madeUp(text string, failed bool) object {
	return object{"isApiErrorMessage": failed, "message": object{"model": "<synthetic>", "content": text, "usage": object{"input_tokens": 9}}}
}

func TestOnlyWhatAPersonAskedIsAPrompt(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Caveat", object{"isMeta": true}).
		User("<command-name>/model</command-name><command-args>opus</command-args>").User("<local-command-stdout>Set</local-command-stdout>").
		Turn("Explain <command-name> and <task-notification>").
		User("<bash-input>ls</bash-input>").User("<bash-stdout>a</bash-stdout>").
		User("The story so far", object{"isCompactSummary": true}).
		User([]object{claudetest.Text("[Request interrupted by user]")}).
		User("<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>").
		User("The skill's text", object{"isMeta": true}).Do(say("Reviewed.")).
		User("<command-name>/exit</command-name>").Line("assistant", madeUp("No response requested.", false)).
		User("<task-notification><summary>The build ended</summary></task-notification>").Do(say("Built.")).
		User("Wake up", object{"origin": object{"kind": "schedule"}}).Do(say("Awake.")).
		User("From a program", object{"origin": object{"kind": "human"}, "promptSource": "sdk"})
	got := w.read(c.ID)
	equal(t, prompts(got), []string{"Explain <command-name> and <task-notification>", "/review 12", "The build ended", "Wake up", "From a program"})
	equal(t, lists.Map(got.Turns, func(turn chat.Turn) bool { return turn.Simulated }), []bool{false, false, true, true, false})
	equal(t, got.Turns[1].ClosingReply(), "Reviewed.")
}

func TestALocalCommandDuringATurnDoesNotTakeItsAnswer(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("Build", claudetest.Shell("make", "", 0))
	for _, text := range []string{"<command-name>/mcp</command-name>", "<local-command-stdout>Closed</local-command-stdout>"} {
		c.Line("system", object{"subtype": "local_command", "content": text})
	}
	equal(t, prompts(w.read(c.Do(say("Built.")).ID)), []string{"Build"})
}

func TestTheEditorsContextBecomesAttachments(t *testing.T) {
	w := newWorld(t)
	opened := "<ide_opened_file>The user opened the file /code/app/a.go in the IDE. It may matter.</ide_opened_file>"
	c := w.chat().User(opened).User([]object{
		claudetest.Text(opened), {"type": "image"},
		claudetest.Text("<ide_selection>The user selected the lines 3 to 5 from /code/app/b.go:\nkey\n</ide_selection>\nRound it"),
	})
	got := w.read(c.ID)
	equal(t, prompts(got), []string{"Round it"})
	equal(t, got.Turns[0].Attachments, []chat.Attachment{
		{Kind: chat.AttachedFile, Path: "/code/app/a.go"}, {Kind: chat.AttachedImage},
		{Kind: chat.AttachedSelection, Path: "/code/app/b.go", StartLine: 3, EndLine: 5},
	})
}

func queue(c *claudetest.Chat, prompt any, mode string) *claudetest.Chat {
	return c.Line("attachment", object{"attachment": object{"type": "queued_command", "commandMode": mode, "prompt": prompt}})
}

func TestAPromptTypedDuringATurnStartsOne(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Build")
	call := c.Call("Bash", object{"command": "make"})
	queue(queue(c, "ls", "bash"), []object{claudetest.Text("And test")}, "prompt").Result(call, "ok", false, object{"stdout": "ok"}).Do(say("Both done."))
	got := w.read(c.ID)
	equal(t, prompts(got), []string{"Build", "And test"})
	equal(t, got.Turns[0].Steps[0].Tool.Output, "ok")
}

func TestARewindDropsTheTurnsAfterItsPoint(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("One")
	afterOne := c.Last
	c.Turn("Two").Turn("Three").Last = afterOne
	c.User("Caveat", object{"isMeta": true}).User("<command-name>/model</command-name>").Turn("Two again")
	equal(t, prompts(w.read(c.ID)), []string{"One", "Two again"})

	c.Line("progress", object{"parentUuid": afterOne}).Turn("After a late line")
	c.Line("system", object{"subtype": "compact_boundary", "parentUuid": nil}).User("Summary", object{"isCompactSummary": true}).Turn("After compacting")
	equal(t, prompts(w.read(c.ID)), []string{"One", "Two again", "After a late line", "After compacting"})

	c.Last = ""
	equal(t, prompts(w.read(c.Turn("From the start").ID)), []string{"From the start"})
}

func TestARewindIsReportedAndCanBeTakenBack(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("One")
	afterOne := c.Last
	afterTwo := c.Turn("Two").Last
	equal(t, w.result(c.ID, nil).NotRewound, true)
	c.Last = afterOne
	equal(t, w.result(c.Turn("Otherwise").ID, nil).NotRewound, false)
	c.Last = afterTwo
	equal(t, prompts(w.read(c.Turn("Three").ID)), []string{"One", "Two", "Three"})
}

func TestLinesThatNameNoParentsAreNoRewinds(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("One", object{"uuid": nil}).User("One", object{"uuid": nil})
	got := w.read(c.ID)
	equal(t, []string{got.Turns[0].ID, got.Turns[1].ID}, []string{chat.PromptID("One", 0), chat.PromptID("One", 1)})
}

func TestAReplyIsCountedOnceWithItsWholeOutput(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Go", object{"permissionMode": "plan"}).
		Reply(object{"type": "thinking", "thinking": "Hm."}, object{"type": "thinking", "thinking": ""}, claudetest.Text("Yes.")).
		Line("assistant", madeUp("API Error: 529", true))
	c.Append(readFile(t, c.Path))
	got := w.read(c.ID)
	equal(t, len(got.Turns), 1)
	turn := got.Turns[0]
	equal(t, turn.Tokens, &chat.Tokens{Input: 240, Output: 50, CacheRead: new(200), CacheWrite: new(30)})
	equal(t, []string{turn.Model, turn.Mode}, []string{claudetest.Model, "plan"})
	equal(t, lists.Map(turn.Steps, func(step chat.Step) chat.StepKind { return step.Kind }), []chat.StepKind{chat.StepThinking, chat.StepText, chat.StepError})
}

func TestTitles(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("Go")
	for _, step := range []struct {
		line object
		want string
	}{
		{object{"type": "summary", "summary": "Another chat's", "leafUuid": "elsewhere"}, ""},
		{object{"type": "summary", "summary": "Summary", "leafUuid": c.Last}, "Summary"},
		{object{"type": "ai-title", "aiTitle": "Generated"}, "Generated"},
		{object{"type": "custom-title", "customTitle": "Mine"}, "Mine"},
		{object{"type": "ai-title", "aiTitle": "Later"}, "Mine"},
		{object{"type": "custom-title", "customTitle": "Renamed"}, "Renamed"},
	} {
		equal(t, w.read(c.Record(step.line).ID).Title, step.want)
	}
}

func TestAPromptHasTheBranchOfItsOwnLine(t *testing.T) {
	w := newWorld(t)
	c := w.chat()
	for _, at := range [][2]string{{folder, "main"}, {folder + "/src", "tax"}, {folder, "HEAD"}, {"/code/other", "theirs"}} {
		c.Folder, c.Branch = at[0], at[1]
		c.Turn("Go", claudetest.Shell("make", "", 0))
	}
	got := w.read(c.ID)
	equal(t, lists.Map(got.Turns, func(turn chat.Turn) string { return turn.RecordedBranch }), []string{"main", "tax", "", "theirs"})
	equal(t, lists.Map(got.Turns, func(turn chat.Turn) string { return turn.Folder }), []string{"", folder + "/src", "", "/code/other"})
	equal(t, lists.Map(tools(got), (*chat.Tool).WorkingFolder), []string{"", folder + "/src", "", "/code/other"})
	head, err := w.pass().Peek(t.Context(), c.ID)
	must(t, err)
	equal(t, head.Place, chat.Place{Folders: []string{folder}})
	equal(t, w.read(c.Record(object{"type": "relocated", "relocatedCwd": "/code/new"}).ID).Place.Folders, []string{"/code/new"})
}

func TestAForkIsYoungerThanWhatItCopied(t *testing.T) {
	w := newWorld(t)
	original := w.chat().Turn("One")
	fork := original.Fork()
	for range 2 {
		was, copied := w.read(original.ID), w.read(fork.ID)
		equal(t, copied.Turns[0].RequestID, was.Turns[0].RequestID)
		equal(t, copied.CreatedAt.After(was.CreatedAt), true)
		fork.Turn("Two")
	}
}

func TestAForkThatStartsInsideATurnCountsOnlyItsOwnReplies(t *testing.T) {
	w := newWorld(t)
	original := w.chat().User("The story so far", object{"isCompactSummary": true}).Do(say("Copied."))
	fork := original.Fork().Do(say("Its own."))
	for _, id := range []string{original.ID, fork.ID} {
		equal(t, w.read(id).Turns[0].Tokens.Output, claudetest.OutputTokens)
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("One").Append("{\"type\":\"user\",\x00\x00\n[1]\n\n").Record(object{"type": "hologram"}).
		Append(`{"deep":`+strings.Repeat("[", 600)+strings.Repeat("]", 600)+"}\n").
		Append(`{"long":"`+strings.Repeat("x", textlines.MaxBytes)+"\"}\n").
		Line("assistant", object{"message": 7, "timestamp": []int{}, "cwd": 1}).Turn("Two").Append(`{"type":"user","message":{"content":"Thr`)
	result := w.result(c.ID, nil)
	equal(t, prompts(result.Chat), []string{"One", "Two"})
	equal(t, result.Skips, map[string]int{
		"transcript line: malformed JSON": 1, "transcript line: not a JSON object": 1,
		"transcript line: JSON nested deeper than 512 levels": 1, "transcript line: longer than 64 MiB": 1,
	})
	equal(t, result.Unknown, []string{"record hologram"})
	equal(t, lists.Map(result.Chat.Turns[0].Steps, func(step chat.Step) bool { return step.Placeholder }), []bool{false, true, true})
}

func TestWhatWasAddedForTheModelIsNoPartOfAPromptOrAResult(t *testing.T) {
	w := newWorld(t)
	reminder := "<system-reminder>\nBe good\n</system-reminder>\n"
	c := w.chat().Turn("Read it "+reminder, claudetest.Tool("Read", object{}, "1→a\n"+reminder, nil), say("<thinking>Hm.</thinking>\nRead.")).
		User("<task-notification><result>Output</result></task-notification>").Do(say("Seen.")).
		User(`<teammate-message teammate_id="lead">Test it</teammate-message>`).Do(say("Tested."))
	got := w.read(c.ID)
	equal(t, prompts(got), []string{"Read it", "A background task has ended.", "Test it"})
	equal(t, []string{tools(got)[0].Output, got.Turns[0].Steps[1].Text, got.Turns[0].ClosingReply()}, []string{"1→a\n", "Hm.", "Read."})
	equal(t, got.Turns[0].Steps[1].Kind, chat.StepThinking)
}
