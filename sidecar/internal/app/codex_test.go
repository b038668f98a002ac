package app_test

import (
	"path/filepath"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

func codexHome(t *testing.T, w *apptest.World) *codextest.Home {
	return codextest.NewHome(t, filepath.Join(w.Git.Home, ".codex"), w.Git.Tick)
}

// codexWrites has a session add a function in a new file, and get an answer to its patch.
func codexWrites(s *codextest.Session, name, answer string) *codextest.Session {
	lines := lists.Map(apptest.Code(name), func(line string) string { return "+" + line })
	return s.Call(name, "apply_patch", codextest.Patch(append([]string{"*** Add File: " + name + ".go"}, lines...)...)).Output(name, answer)
}

func TestCodexIsListedAndExplainsItsLines(t *testing.T) {
	w := apptest.New(t)
	s := codexHome(t, w).Paginated(w.Repo.Root, nil)
	codexWrites(s.Ask("Add tax"), "tax", codextest.Patched).End()
	codexWrites(s.Ask("Add tips"), "tips", "patch rejected by user").End()
	s.Ask("Have fees added").Call("spawn", "spawn_agent", codextest.Object{})
	child := codexWrites(s.Fork(codextest.Object{"parent_thread_id": s.ID}).Ask("Add fees"), "fees", codextest.Patched).End().Save()
	s.Output("spawn", codextest.JSON(codextest.Object{"agent_id": child.ID})).End().Save()
	w.Repo.Git("switch", "-c", "money")
	for _, name := range []string{"tax", "tips", "fees"} {
		w.Repo.Append(name+".go", apptest.Code(name)...)
	}
	w.Repo.Commit("Add it all")

	a := w.Open()
	apptest.Equal(t, lists.Map(w.List(a), func(c protocol.Summary) [2]string { return [2]string{c.ID, c.Agent} }), [][2]string{{s.ID, "codex"}})
	for file, want := range map[string][]string{"tax.go": {"Add tax"}, "tips.go": nil, "fees.go": {"Have fees added"}} {
		why, err := a.Why(t.Context(), protocol.WhyParams{File: w.Repo.Path(file), Line: 2})
		apptest.Must(t, err)
		apptest.Equal(t, append([]string(nil), lists.Map(why.Writers, func(writer protocol.Writer) string { return writer.Prompt })...), want)
	}
}

func TestACodexChatIsFollowedThroughARenameARewindAndTheArchive(t *testing.T) {
	w := apptest.New(t)
	home := codexHome(t, w)
	s := home.Paginated(w.Repo.Root, nil).Turn("One")
	kept := len(s.Lines)
	s.Turn("Taken back").Save()
	apptest.Equal(t, apptest.Titles(w.List(w.Open())), []string{"One"})

	home.Rename(s.ID, "Tips")
	apptest.Equal(t, apptest.Titles(w.List(w.Open())), []string{"Tips"})

	s.Rewind(kept).Turn("Two").Save().Archive()
	s.Archive()
	listed := w.List(w.Open())[0]
	apptest.Equal(t, []any{listed.TurnCount, listed.Archived, listed.Removed}, []any{2, true, false})
	apptest.Equal(t, w.Show(w.Open(), s.ID).Turns[1].Prompt, "Two")
}

func TestWhatACodexForkCopiedCountsOnce(t *testing.T) {
	w := apptest.New(t)
	home := codexHome(t, w)
	for _, s := range []*codextest.Session{home.Legacy(w.Repo.Root, nil), home.Paginated(w.Repo.Root, nil)} {
		s.Turn("One").Turn("Two").Save().Fork(nil).Turn("Three").Save()
	}
	usage, err := w.Open().Usage(t.Context(), protocol.UsageParams{By: protocol.ByDay})
	apptest.Must(t, err)
	apptest.Equal(t, []int{usage.Total.Chats, usage.Total.Turns, usage.Total.Tokens.Input}, []int{4, 6, 600})
}
