package mcp_test

import (
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestALaterPageKnowsWhatChangedSinceTheFirst(t *testing.T) {
	const word = "Mauve-Walrus-4471"
	setPrivacy := func(t *testing.T, w *apptest.World, params protocol.SetPrivacyParams) {
		params.Folder = w.Repo.Path("")
		_, err := w.Open().SetPrivacy(t.Context(), params)
		apptest.Must(t, err)
	}
	tests := map[string]struct {
		change func(*testing.T, *apptest.World, *cursortest.Chat)
		want   string
	}{
		"a .env file": {func(_ *testing.T, w *apptest.World, _ *cursortest.Chat) {
			w.Repo.Write("api/.env", "DB_PASSWORD="+word)
		}, "Ends with [REDACTED]"},
		"a pattern": {func(t *testing.T, w *apptest.World, _ *cursortest.Chat) {
			setPrivacy(t, w, protocol.SetPrivacyParams{AddPatterns: []string{`Mauve\S+`}})
		}, "Ends with [REDACTED]"},
		"local-only": {func(t *testing.T, w *apptest.World, _ *cursortest.Chat) {
			setPrivacy(t, w, protocol.SetPrivacyParams{MachineLocalOnly: new(true)})
		}, "local-only"},
		"a new turn": {func(_ *testing.T, _ *apptest.World, c *cursortest.Chat) {
			c.Turn("Look", cursortest.Shell("env", "DB_PASSWORD="+word))
		}, "Ends with [REDACTED]"},
		"a new subagent": {func(_ *testing.T, _ *apptest.World, c *cursortest.Chat) {
			c.Subagent("helper").Turn("Use password=" + word)
		}, "Ends with [REDACTED]"},
		"an old message, rewritten in place": {func(_ *testing.T, w *apptest.World, c *cursortest.Chat) {
			w.Cursor.Exec(`UPDATE cursorDiskKV SET value = replace(value, 'hostname=Other-Server-0000', ?) WHERE key = ?`, "password="+word, c.BubbleKey(0))
		}, "Ends with [REDACTED]"},
		"a commit": {func(_ *testing.T, w *apptest.World, _ *cursortest.Chat) {
			w.Repo.Git("add", "-A")
			w.Repo.Git("commit", "-m", "Tax")
		}, " · commit "},
		"forget": {func(t *testing.T, w *apptest.World, c *cursortest.Chat) {
			_, err := w.Open().ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
			apptest.Must(t, err)
		}, "no chat with that id"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			w := apptest.New(t)
			c := w.Chat("long").Turn("Use hostname=Other-Server-0000", cursortest.Say(strings.Repeat("A long answer.\n", 2000))).
				Turn("Ends with "+word, apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
			a, second := connect(t, w, w.Repo.Path("")), args{"id": c.ID, "page": 2}
			a.ask("get_chat", args{"id": c.ID})
			if before := a.ask("get_chat", second); !strings.Contains(before, word) || strings.Contains(before, test.want) {
				t.Fatalf("before the change: %s", before)
			}
			test.change(t, w, c)
			after, _ := a.call("get_chat", second)
			apptest.Says(t, after, test.want)
		})
	}
}
