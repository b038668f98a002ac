package blame_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ran(command, output string) *chat.Turn {
	return &chat.Turn{StartedAt: noon, Steps: []chat.Step{{Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolShell, Command: command, Output: output}}}}
}

func TestEditsThatACommandSpellsOut(t *testing.T) {
	// Chats are read side by side, so the parser may share nothing.
	var readers sync.WaitGroup
	for command, want := range map[string][]string{
		"cat > a.go <<'EOF'\none $x\ntwo\nEOF":                {"a.go +one $x +two"},
		"cat <<EOF >> 'my notes.md'\none\nEOF":                {"my notes.md +one"},
		"cd src && cat <<'EOF' | tee b.go\none\nEOF":          {"src/b.go +one"},
		"(cd src; echo one > a.go); printf 'two\\n' > b.go":   {"src/a.go +one", "b.go +two"},
		"sed -i '' 's/old/new/g' a.go b.go":                   {"a.go -old +new", "b.go -old +new"},
		"rm -f a.go && git rm b.go":                           {"a.go", "b.go"},
		"if true; then echo one > a.go; rm b.go; fi":          {"a.go +one"},
		"test -f a.go || echo -n one > a.go":                  {"a.go +one"},
		"{ echo -e 'one\\ntwo'; printf '%s\\n' 3 4; } > a.go": {"a.go +one +two +3 +4"},
		"bash -lc 'cd src; /bin/echo one > a.go'":             {"src/a.go +one"},
		"cat > a.sh <<EOF\none\nat=$(date)\nEOF":              {"a.sh +one +at="},
		"sed -Ei -e '2s|old|pkg/new|' -e 's/a\\/b/c/' a.go":   {"a.go -old +pkg/new", "a.go -a/b +c"},
		"git rm -n a.go":                   nil,
		"echo one > \"$FILE\"":             nil,
		"cd $DIR && echo one > a.go":       nil,
		"go test ./... > report.txt":       nil,
		"echo one > /dev/null; rm *.tmp":   nil,
		"sed -i 's/a.*b/c/' a.go":          nil,
		"cat > a.go <<'EOF'\nnever closed": nil,
	} {
		readers.Go(func() {
			var got []string
			for _, edit := range blame.EditsOf(ran(command, "")) {
				_, body, _ := strings.Cut(edit.Diff, " @@\n")
				got = append(got, strings.TrimSpace(edit.Path+" "+strings.ReplaceAll(body, "\n", " ")))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%q (-want +got):\n%s", command, diff)
			}
		})
	}
	readers.Wait()
}

func TestADeletionThatWasRefusedIsNoEdit(t *testing.T) {
	edits := blame.EditsOf(ran("rm old.py stale.py", "rm: cannot remove 'old.py': Permission denied"))
	if len(edits) != 1 || edits[0].Path != "stale.py" {
		t.Errorf("got %+v", edits)
	}
}

func TestCommitsThatATurnMade(t *testing.T) {
	const hash, soon = "1a2b3c4d5e6f", time.Minute
	for _, c := range []struct {
		command, output, subject string
		authored                 time.Duration
		made                     bool
	}{
		{"git commit --amend --no-edit", "[tax 1a2b3c4] Add tax\n", "Reworded", time.Hour, true},
		{`git commit -qm "Add tax"`, "", "Add tax", soon, true},
		{"git commit -m \"$(cat <<'EOF'\nAdd tax\n\nWhy.\nEOF\n)\"", "", "Add tax", soon, true},
		{`git commit -qm "Add tax"`, "", "Add tax", time.Hour, false},
		{`git commit -qm "Add tax"`, "", "Add tips", soon, false},
		{"git log -1", "[tax 1a2b3c4] Add tax\n", "Add tax", soon, false},
	} {
		made := false
		for _, committing := range blame.CommittingsOf(ran(c.command, c.output)) {
			made = made || committing.Made(hash, c.subject, noon.Add(c.authored))
		}
		if made != c.made {
			t.Errorf("%q made %q after %v: %v", c.command, c.subject, c.authored, made)
		}
	}
}

func TestACommandWritesInTheFolderThatItStartedIn(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"cwd":"/code/app/web"}`: "/code/app/web/a.go", `{"working_directory":"web"}`: "web/a.go", `{"workdir":"C:\\app"}`: "C:/app/a.go", `{"cwd":7}`: "a.go",
	} {
		turn := ran("echo one > a.go", "")
		turn.Steps[0].Tool.Arguments = arguments
		if got := blame.EditsOf(turn)[0].Path; got != want {
			t.Errorf("with %s got %s; want %s", arguments, got, want)
		}
	}
}
