package codex_test

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// hunks gives those of each edit that was applied.
func hunks(turn chat.Turn) []string {
	return lists.Map(turn.Edits(), func(edit *chat.Tool) string { return edit.Diff[max(strings.Index(edit.Diff, "@@"), 0):] })
}

func TestAPatchHasAStepForEachFile(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Go").Call("p", "apply_patch",
		patch("*** Update File: old.go", "*** Move to: new.go", "@@ func f", "-\ta", "+\tb", "*** Delete File: gone.go", "*** Add File: added.go", "+x"))
	asked := w.read(s).Turns[0]
	equal(t, hunks(asked), []string{"@@ -0,0 +1,1 @@\n+x\n", "", "@@ -1,1 +1,1 @@\n-\ta\n+\tb\n"})

	s.Event("patch_apply_end", object{"call_id": "p", "success": true, "changes": object{
		app + "/old.go":   object{"type": "update", "unified_diff": "@@ -7 +7 @@\n-\ta\n+\tb\n", "move_path": app + "/new.go"},
		app + "/gone.go":  object{"type": "delete", "content": "y\n"},
		app + "/added.go": object{"add": object{"content": "x\n"}},
	}})
	turn := w.read(s.Output("p", codextest.Patched)).Turns[0]
	equal(t, story(turn), []string{"edit: /code/app/added.go completed", "delete: /code/app/gone.go completed", "edit: /code/app/new.go completed"})
	equal(t, hunks(turn), []string{"@@ -0,0 +1,1 @@\n+x\n", "@@ -1,1 +0,0 @@\n-y\n", "@@ -7,1 +7,1 @@\n-\ta\n+\tb\n"})
	equal(t, turn.Steps[2].Tool.Arguments, `{"moved_from":"/code/app/old.go"}`)
	equal(t, story(*chat.MergeTurn(&asked, &turn, false)), story(turn))
}

func TestAnEventDoesNotLoseWhatThePatchSays(t *testing.T) {
	last := object{app + "/a.go": object{"type": "update", "unified_diff": "@@ -9 +9 @@\n-c\n+d\n"}}
	for _, changes := range []any{last, nil, "odd", object{app + "/a.go": 7}} {
		w := newWorld(t)
		s := w.Legacy(app, nil).Ask("Go").Call("p", "apply_patch", patch("*** Update File: a.go", "-a", "+b", "*** Update File: a.go", "-c", "+d"))
		s.Event("patch_apply_end", object{"call_id": "p", "changes": changes, "success": "yes", "stdout": 1}).Output("p", codextest.Patched)
		equal(t, hunks(w.read(s).Turns[0]), []string{"@@ -1,1 +1,1 @@\n-a\n+b\n", "@@ -1,1 +1,1 @@\n-c\n+d\n"})
	}
}

func TestOnlyAPatchThatWentThroughIsApplied(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*session)
		want string
	}{
		"unfit":       {func(s *session) { s.Output("p", "apply_patch verification failed: no such line") }, "error"},
		"old failure": {func(s *session) { s.Output("p", `{"output":"no","metadata":{"exit_code":1}}`) }, "error"},
		"rejected":    {func(s *session) { s.Output("p", "patch rejected by user") }, "rejected"},
		"forbidden":   {func(s *session) { s.Output("p", "patch rejected: writing outside of the project") }, "cancelled"},
		"aborted":     {func(s *session) { s.Output("p", "aborted") }, "cancelled"},
		"declined":    {func(s *session) { s.Completed("FileChange", object{"id": "p", "status": "declined"}).Output("p", "no") }, "rejected"},
		"failed":      {func(s *session) { s.Event("patch_apply_end", object{"call_id": "p", "success": false}) }, "error"},
		"interrupted": {func(s *session) { s.Abort() }, "cancelled"},
		"crashed":     {func(s *session) { s.Ask("Again") }, "cancelled"},
		"output lost": {func(s *session) { s.Reply("Done.").End() }, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.Legacy(app, nil).Ask("Go").Call("p", "apply_patch", patch("*** Add File: a.go", "+a"))
			c.then(s)
			turn := w.read(s).Turns[0]
			equal(t, story(turn)[0], "edit: /code/app/a.go "+c.want)
			equal(t, len(turn.Edits()) > 0, c.want == "unknown")
		})
	}
}

func TestAPatchThroughTheShell(t *testing.T) {
	text := patch("*** Add File: a.go", "+\t$x 'y'")
	document := "apply_patch <<'EOF'\n" + text + "\nEOF\n"
	for _, c := range []struct {
		command any
		output  string
		want    []string
	}{
		{[]string{"apply_patch", text}, codextest.Patched, []string{"edit: /code/app/a.go completed"}},
		{[]string{"bash", "-lc", "cd web && apply_patch <<EOF\n" + text + "\nEOF"}, codextest.Patched, []string{"edit: /code/app/web/a.go completed"}},
		{"cat <<'EOF' | apply_patch\n" + text + "\nEOF", exited(1, "Invalid patch"), []string{"edit: /code/app/a.go error"}},
		{document + "false", exited(1, "Success. Updated the following files:"), []string{"edit: /code/app/a.go completed", "shell: " + document + "false error 1"}},
		{document + "true", exited(0, "Failed to find expected lines"), []string{"edit: /code/app/a.go error", "shell: " + document + "true completed 0"}},
		{"cat <<'EOF'\n" + text + "\nEOF", exited(0, ""), []string{"shell: cat <<'EOF'\n" + text + "\nEOF completed 0"}},
	} {
		w := newWorld(t)
		turn := w.read(w.Legacy(app, nil).Ask("Go").Call("a", "shell", object{"command": c.command}).Output("a", c.output)).Turns[0]
		equal(t, story(turn), c.want)
		for _, got := range hunks(turn) {
			equal(t, got, "@@ -0,0 +1,1 @@\n+\t$x 'y'\n")
		}
	}
}

func TestAChainOfCdStopsGrowing(t *testing.T) {
	w := newWorld(t)
	command := strings.Repeat("cd web; ", 5000) + "apply_patch <<'EOF'\n" + patch("*** Add File: a.go", "+x") + "\nEOF"
	turn := w.read(w.Legacy(app, nil).Ask("Go").Call("a", "shell", object{"command": command}).Output("a", codextest.Patched)).Turns[0]
	equal(t, len(turn.Edits()[0].Path) <= location.LongestFollowed+len("/a.go"), true)
	equal(t, turn.Steps[len(turn.Steps)-1].Tool.Command, command)
}
