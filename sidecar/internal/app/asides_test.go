package app_test

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/recall"
)

// chatsShown has each agent shown a text from a file, in each way that needs no call, and then give a reply.
func chatsShown(t *testing.T, w *apptest.World, path, text, reply string) map[string]string {
	claude := func(show func(*claudetest.Chat)) string {
		c := w.Claude()
		show(c)
		return c.Turn("Explain", claudetest.Say(reply)).ID
	}
	codex := codexHome(t, w).Paginated(w.Repo.Root, nil).Start().
		Completed("CommandExecution", codextest.Object{"id": "u", "source": "user_shell", "command": []string{"cat", path}, "aggregated_output": text}).End()
	return map[string]string{
		"Claude Code's shell": claude(func(c *claudetest.Chat) {
			c.User("<bash-input>cat " + path + "</bash-input>").User("<bash-stdout>" + text + "</bash-stdout><bash-stderr></bash-stderr>")
		}),
		"a selection": claude(func(c *claudetest.Chat) {
			c.User("<ide_selection>The user selected the lines 1 to 1 from " + path + ":\n" + text + "\n</ide_selection>")
		}),
		"a mention": claude(func(c *claudetest.Chat) {
			file := claudetest.Object{"type": "file", "filename": path, "content": claudetest.Object{"file": claudetest.Object{"content": text}}}
			c.Turn("Look").Line("attachment", claudetest.Object{"attachment": file})
		}),
		"Codex's shell": codex.Ask("Explain").Reply(reply).End().Save().ID,
	}
}

func TestASecretThatTheModelWasOnlyShownIsLearned(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	ids := chatsShown(t, w, "/srv/settings", "DB_PASSWORD=plum-Orbit-4471 # staging only", "I tried plum-Orbit-4471 there.")
	a := w.Open()
	for way, id := range ids {
		t.Run(way, func(t *testing.T) {
			exported, err := a.Export(t.Context(), protocol.ChatsParams{IDs: []string{id}})
			apptest.Must(t, err)
			apptest.Says(t, exported.Markdown, "I tried", "!plum-Orbit", "!staging only")
		})
	}
}

func TestAChatThatWasOnlyShownALocalOnlyRepositoryStays(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	private := w.Git.Repo("code/private")
	ids := chatsShown(t, w, private.Path("plan.md"), "The plan", "Seen.")
	moved := w.Claude().Turn("Here")
	moved.Folder = private.Root
	ids["a later prompt's folder"] = moved.Turn("There").ID
	open := w.Claude().Turn("Elsewhere")
	a := w.Open()
	_, err := a.SetPrivacy(t.Context(), protocol.SetPrivacyParams{Folder: private.Root, RepositoryLocalOnly: new(true)})
	apptest.Must(t, err)
	w.List(a)
	read := func(id string) string { return askOverMCP(t, w, (*recall.Recall).Chat, recall.ChatParams{ID: id}) }
	apptest.Says(t, read(open.ID), "Elsewhere")
	for way, id := range ids {
		t.Run(way, func(t *testing.T) { apptest.Says(t, read(id), "has no chat with that id") })
	}
}
