package index

import (
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/source"
)

func TestAMissingTurnIsKeptUntilAnotherTakesItsPlace(t *testing.T) {
	for name, reads := range map[string][]string{
		"growth":                  {"a", "a b", "a b"},
		"lost end":                {"a b c", "a", "a b c"},
		"lost start":              {"a b c", "c d", "a b c d"},
		"lost middle":             {"a b c", "a c", "a b c"},
		"edited prompt":           {"a b c", "a x", "a x"},
		"edited first prompt":     {"a b", "x", "x"},
		"loss, then a new turn":   {"a b c", "a", "a x", "a x"},
		"a superseded turn is up": {"a b", "a x", "a b", "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t)
			for _, prompts := range reads[:len(reads)-1] {
				save(t, x, ideChat("c", strings.Fields(prompts)...))
			}
			want := strings.Fields(reads[len(reads)-1])
			equal(t, promptsOf(load(t, x, "c")), want)
			rows, err := x.Rows(t.Context(), []string{"c"})
			must(t, err)
			equal(t, rows[0].TurnCount, len(want))
		})
	}
}

func TestContentIsNeverReplacedByItsAbsence(t *testing.T) {
	x := newIndex(t)
	whole := ideChat("c", "prompt")
	edit := chat.Tool{Name: "edit_file_v2", Kind: chat.ToolEdit, Path: "a.go", Diff: "@@ -0,0 +1 @@\n+line\n", Output: "done"}
	whole.Turns[0].Steps = []chat.Step{reply("1", "first"), {ID: "2", Kind: chat.StepTool, Tool: &edit}, reply("3", "last")}
	save(t, x, whole)

	save(t, x, &chat.Chat{ID: "c", Source: chat.SourceIDE, Turns: []chat.Turn{{ID: "prompt", Steps: []chat.Step{
		{ID: "1", Kind: chat.StepError, Text: "could not be read", Placeholder: true},
		{ID: "2", Kind: chat.StepTool, Tool: &chat.Tool{Name: "edit_file_v2", Kind: chat.ToolEdit}},
	}}}})

	equal(t, load(t, x, "c"), whole)
}

func TestWithoutARewindANewTurnReplacesNothing(t *testing.T) {
	x := newIndex(t)
	c := ideChat("c", "a", "b")
	c.Turns[0].Steps = append(c.Turns[0].Steps, reply("2", "cut off"))
	save(t, x, c)
	truncated := source.Result{Chat: ideChat("c", "a", "later"), NotRewound: true}
	must(t, x.SaveReads(t.Context(), []Read{{Store: ideStore, ChatID: "c", At: time.Now(), Result: truncated}}))
	c.Turns = append(c.Turns, truncated.Chat.Turns[1])
	c.Turns[1].Removed = true
	equal(t, load(t, x, "c"), c)
}

func TestATurnThatLostItsEndKeepsItsOutcomesAndTokens(t *testing.T) {
	x := newIndex(t)
	turnOf := func(input int, steps ...chat.Step) *chat.Chat {
		return &chat.Chat{ID: "c", Source: chat.SourceCLI, Turns: []chat.Turn{{ID: "t", Tokens: &chat.Tokens{Input: input}, Steps: steps}}}
	}
	failed := chat.Tool{Name: "Edit", Kind: chat.ToolEdit, Status: chat.StatusError, Error: "No match", Diff: "@@ -0,0 +1 @@\n+line\n"}
	whole := turnOf(20, chat.Step{ID: "1", Kind: chat.StepTool, Tool: &failed, EndedAt: time.Unix(1e9, 0).UTC()}, reply("2", "It failed."))
	save(t, x, whole)
	save(t, x, turnOf(10, chat.Step{ID: "1", Kind: chat.StepTool, Tool: &chat.Tool{Name: "Edit", Kind: chat.ToolEdit, Status: chat.StatusLoading}}))
	equal(t, load(t, x, "c").Turns, whole.Turns)
}

func TestRecentTurnsAreSettledOnlyInAnAppendOnlyStore(t *testing.T) {
	x := newIndex(t)
	c := ideChat("c", "a", "b")
	c.Turns[0].Shape = "bookmark"
	save(t, x, c)
	for appendOnly, want := range map[bool]map[string]string{false: {}, true: {"a": "bookmark"}} {
		settled, err := x.SettledTurns(t.Context(), "c", source.Kind{AppendOnly: appendOnly})
		must(t, err)
		equal(t, settled, want)
	}
}

func TestARewindInsideATurnDropsTheStepsAfterIt(t *testing.T) {
	x := newIndex(t)
	c := ideChat("c", "a", "b")
	c.Turns[0].Steps = append(c.Turns[0].Steps, reply("2", "rewound"))
	save(t, x, c)
	save(t, x, ideChat("c", "a", "instead"))
	equal(t, load(t, x, "c"), ideChat("c", "a", "instead"))
}

func transcriptChat(source chat.Source, prompts ...string) *chat.Chat {
	c := ideChat("c", prompts...)
	c.Source = source
	for i := range c.Turns {
		c.Turns[i].ID = chat.PromptID(c.Turns[i].Prompt, 0)
		c.Turns[i].Steps = []chat.Step{reply(string(source), "from "+string(source))}
	}
	return c
}

func TestARicherSourceTakesOverAndTurnsKeepTheirIDs(t *testing.T) {
	x := newIndex(t)
	saveFrom(t, x, "transcripts", transcriptChat(chat.SourceTranscript, "a"))
	for range 2 {
		save(t, x, ideChat("c", "a", "b"))
		saveFrom(t, x, "transcripts", transcriptChat(chat.SourceTranscript, "a", "b"))
	}
	want := ideChat("c", "a", "b")
	want.Turns[0].ID = chat.PromptID("a", 0)
	equal(t, load(t, x, "c"), want)
}

func TestATranscriptAddsTheTurnsThatAShutDatabaseHides(t *testing.T) {
	x := newIndex(t)
	saveFrom(t, x, "store.db", transcriptChat(chat.SourceCLI, "a"))
	saveFrom(t, x, "transcripts", transcriptChat(chat.SourceTranscript, "a", "b"))
	c := load(t, x, "c")
	equal(t, []string{c.Turns[0].ClosingReply(), c.Turns[1].ClosingReply()}, []string{"from cli", "from transcript"})

	saveFrom(t, x, "store.db", transcriptChat(chat.SourceCLI, "a", "b"))
	equal(t, load(t, x, "c"), transcriptChat(chat.SourceCLI, "a", "b"))
}

func TestAReadOlderThanTheStoredOneIsDropped(t *testing.T) {
	x := newIndex(t)
	save(t, x, ideChat("c", "a", "new"))
	must(t, x.SaveReads(t.Context(), []Read{{Store: ideStore, ChatID: "c", At: time.Now().Add(-time.Minute), Result: source.Result{Chat: ideChat("c", "a", "old")}}}))
	equal(t, promptsOf(load(t, x, "c")), []string{"a", "new"})
}

func TestAClockSetBackDoesNotStopUpdates(t *testing.T) {
	x := newIndex(t)
	must(t, x.SaveReads(t.Context(), []Read{{Store: ideStore, ChatID: "c", At: time.Now().Add(time.Hour), Result: source.Result{Chat: ideChat("c", "a")}}}))
	save(t, x, ideChat("c", "a", "b"))
	equal(t, promptsOf(load(t, x, "c")), []string{"a", "b"})
}

func TestOnlyAChatsOwnStoreMarksItRemoved(t *testing.T) {
	x := newIndex(t)
	gone := func(store string) bool {
		must(t, x.SaveReads(t.Context(), []Read{{Store: store, ChatID: "c", At: time.Now(), Result: source.Result{Gone: true}}}))
		return load(t, x, "c").Removed
	}
	save(t, x, ideChat("c", "a"))
	equal(t, gone("transcripts"), false)
	equal(t, gone(ideStore), true)
	saveFrom(t, x, "transcripts", transcriptChat(chat.SourceTranscript, "a"))
	equal(t, load(t, x, "c").Removed, true)
	save(t, x, ideChat("c", "a"))
	equal(t, load(t, x, "c").Removed, false)
}

func TestSavingTheSameReadAgainChangesNothing(t *testing.T) {
	x := newIndex(t)
	revision := func() int64 {
		save(t, x, ideChat("c", "a", "b"))
		rows, err := x.Rows(t.Context(), []string{"c"})
		must(t, err)
		return rows[0].Revision
	}
	equal(t, revision(), revision())
}

func TestTheOldestChatOwnsATurnThatForksShare(t *testing.T) {
	x := newIndex(t)
	original, fork := ideChat("z", "a"), ideChat("fork", "a", "b")
	original.CreatedAt, fork.CreatedAt = time.Unix(100, 0), time.Unix(200, 0)
	original.Turns[0].RequestID, fork.Turns[0].RequestID, fork.Turns[1].RequestID = "r1", "r1", "r2"
	save(t, x, fork, original)
	turns := append(load(t, x, "z").Turns, load(t, x, "fork").Turns...)
	equal(t, []bool{turns[0].Copied, turns[1].Copied, turns[2].Copied}, []bool{false, true, false})
}

func TestResolve(t *testing.T) {
	x := newIndex(t)
	save(t, x, ideChat("abc", "a"), ideChat("abcd", "a"), ideChat("abx", "a"))
	for prefix, want := range map[string]string{"abc": "abc", "abx": "abx", "abcd": "abcd", "ab": "several chats", "q": "no chat", "": "empty"} {
		got, err := x.Resolve(t.Context(), prefix)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("Resolve(%q) = %q, %v; want %q", prefix, got, err, want)
		}
	}
}

func TestNoChatsHaveNoFamily(t *testing.T) {
	family, err := newIndex(t).Family(t.Context(), nil)
	must(t, err)
	equal(t, family, nil)
}

func TestAChatIsKnownToBeWholeFromTheReadThatLastAddedATurn(t *testing.T) {
	x, start := newIndex(t), time.Now().Add(-time.Hour)
	readAfter := func(minutes int, store string, c *chat.Chat) link.Moment {
		must(t, x.SaveReads(t.Context(), []Read{{Store: store, ChatID: "c", At: start.Add(time.Duration(minutes) * time.Minute), Result: source.Result{Chat: c}}}))
		chats, err := x.Links.ChatsToPlace(t.Context(), 1)
		must(t, err)
		return (chats["c"].Read - link.MomentOf(start)) / 60_000
	}
	renamed := transcriptChat(chat.SourceCLI, "a")
	renamed.Title = "Renamed"
	equal(t, readAfter(1, "store.db", transcriptChat(chat.SourceCLI, "a")), 1)
	equal(t, readAfter(2, "store.db", renamed), 1)
	equal(t, readAfter(3, "transcripts", transcriptChat(chat.SourceTranscript, "a", "b")), 3)
}
