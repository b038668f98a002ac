package check

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
)

// chatOf makes one turn, whose steps are numbered after the chat's id. A step is a command, which may start with
// "hidden " and end with " -> 1". One that starts with "edit 7" changes file 7.
func chatOf(id string, steps ...string) *chat.Chat {
	turn := chat.Turn{ID: "turn"}
	for i, text := range steps {
		step := chat.Step{ID: id + strconv.Itoa(i)}
		text, hidden := strings.CutPrefix(text, "hidden ")
		if hidden {
			step.ID = "hidden"
		}
		if text, failed := strings.CutSuffix(text, " -> 1"); failed {
			step.Tool = exited(text, 1)
		} else {
			step.Tool = exited(text, 0)
		}
		turn.Steps = append(turn.Steps, step)
	}
	return &chat.Chat{ID: id, Turns: []chat.Turn{turn}, Links: chat.Links{Repo: "/repo"}}
}

func oneTurn(steps ...string) []chat.Work { return chat.Family{chatOf("", steps...)}.Work() }

func review(work []chat.Work) Report {
	return Review(Evidence{
		Work:  work,
		Shown: func(step Step) bool { return step.StepID != "hidden" },
		Edited: func(_ *chat.Chat, step *chat.Step) []int {
			var file int
			if _, err := fmt.Sscanf(step.Tool.Command, "edit %d", &file); err != nil {
				return nil
			}
			return []int{file}
		},
		Folder: func(_ *chat.Chat, folder string) (string, bool) {
			return strings.TrimPrefix(folder, "/repo/"), !strings.HasPrefix(folder, "/other")
		},
	})
}

func summary(report Report) string {
	var parts []string
	marked := func(mark string, is bool) string { return map[bool]string{true: mark}[is] }
	for i, findings := range [][]Finding{report.Failed, report.Passed, report.Outdated, report.Unknown} {
		for _, f := range findings {
			parts = append(parts, []string{"failed", "passed", "outdated", "unknown"}[i]+" "+f.StepID+marked(" hidden", f.Hidden)+marked(" again", f.RanAgain))
		}
	}
	for _, file := range report.EditedAfter {
		parts = append(parts, fmt.Sprint("file ", file))
	}
	return strings.Join(parts, ", ")
}

func TestReview(t *testing.T) {
	for steps, want := range map[string]string{
		"edit 1":                             "",
		"make -> 1 / edit 1 / make":          "passed 2",
		"make / make -> 1":                   "failed 1",
		"make -> 1 / jest -> 1 / make -> 1":  "failed 2, failed 1",
		"make -> 1 / make | tail":            "failed 0 again",
		"make / make | tail":                 "passed 0",
		"make | tail / make | head":          "unknown 1",
		"make / edit 2 / edit 1 / edit 2":    "outdated 0, file 2, file 1",
		"make / edit 1 / make | tail":        "outdated 0",
		"make / edit 1 && jest":              "passed 1, outdated 0",
		"tsc / jest / tsc && jest -> 1":      "failed 2",
		"tsc && jest -> 1 / tsc":             "failed 0, passed 1",
		"tsc && jest -> 1 / jest / tsc":      "passed 2, passed 1",
		"tsc && jest -> 1 / tsc / jest -> 1": "failed 2, passed 1",
		"npm ci && jest -> 1 / jest":         "passed 1",

		"make -> 1 / git stash -u && make && git stash pop":  "failed 0",
		"make / git stash / make -> 1 / git stash pop":       "passed 0",
		"git stash && git stash pop && make":                 "passed 0",
		"make -> 1 / git checkout main && make":              "failed 0",
		"git switch main / edit 1 / make":                    "passed 2",
		"git switch main / git switch -c tax / make":         "passed 2",
		"make -> 1 / cd /other && make / make -C /other":     "failed 0",
		"make / sed -i s/a/b/ a.go":                          "outdated 0, file -1",
		"make && git apply fix.diff":                         "outdated 0, file -1",
		"make / git checkout -- a.go / git restore NOTES.md": "outdated 0, file -1",
		"make / sed -i s/a/b/ NOTES.md / sed -n 1p a.go":     "passed 0",
		"make / git -C /other reset --hard / git stash list": "passed 0",
		"edit 1 && make && cat >a <<E\nx\nE":                 "outdated 0, file 1",
		"edit 1 && echo x >>a && make":                       "passed 0",

		"hidden make / hidden jest -> 1 / edit 1": "",
		"make / hidden edit 1":                    "outdated 0, file 1",
		"make / hidden edit 1 / edit 1":           "outdated 0, file 1",
		"make / edit 1 / hidden make":             "outdated 0, file 1",
		"make / hidden make -> 1":                 "failed 0 hidden",
		"jest a / hidden jest b -> 1":             "failed 0 hidden",
		"make -> 1 / hidden make":                 "failed 0 again",
		"make -> 1 / hidden make -> 1":            "failed 0",
		"hidden make -> 1 / make":                 "passed 1",
	} {
		if got := summary(review(oneTurn(strings.Split(steps, " / ")...))); got != want {
			t.Errorf("%s: got %q, want %q", steps, got, want)
		}
	}
}

func TestWhatClearsAFailure(t *testing.T) {
	for _, test := range []struct {
		failure, pass string
		clears        bool
	}{
		{"go test -v -count=1 ./a", "go test ./a/ -timeout 9s", true},
		{"go test -run X ./a/b", "go test ./...", true},
		{"go test -run X ./a/b", "go test -race -tags=e2e ./a/...", true},
		{"go test", "go test ./...", true},
		{"cd /repo/a && go test", "cd a; go test", true},
		{"pytest tests/a.py::test_b -k c", "uv run pytest -q", true},
		{"pytest tests/a.py::test_b", "pytest tests/a.py", true},
		{"npm run test -- a.test.js", "npm test", true},
		{"mise run test -- -run X", "mise run test", true},
		{"go test ./...", "go test ./a", false},
		{"go test ./...", "go test -run X ./...", false},
		{"go test ./...", "go test -short ./...", false},
		{"go test ./a/b", "go test ./a", false},
		{"go test ./a", "go test", false},
		{"go test ./a ./b", "go test ./a", false},
		{"go test ../a", "go test ./...", false},
		{"go test -race ./a", "go test ./...", false},
		{"go test -tags e2e ./a", "go test ./...", false},
		{"pytest", "pytest tests/a.py", false},
		{"cd web && npm test", "npm test", false},
		{"pnpm --filter a exec jest", "pnpm --filter b exec jest", false},
		{"make -C a test", "make test", false},
		{"INTEGRATION=1 go test ./...", "go test ./...", false},
		{"GOCACHE=/tmp go test ./...", "go test ./...", true},
		{"./test.sh slow", "./test.sh", false},
	} {
		want := map[bool]string{true: "passed 1", false: "failed 0"}[test.clears]
		if got := summary(review(oneTurn(test.failure+" -> 1", test.pass))); got != want {
			t.Errorf("%s, then %s: got %q, want %q", test.failure, test.pass, got, want)
		}
	}
}

func TestAFindingNamesItsRun(t *testing.T) {
	failed := review(oneTurn("jest", "tsc; jest -> 1")).Failed
	if len(failed) != 1 || failed[0].Nth != 1 || failed[0].Of != 2 || *failed[0].ExitCode != 1 {
		t.Errorf("got %+v", failed)
	}
}

func TestARunThatChecksNothingEarnsNoTick(t *testing.T) {
	for _, command := range []string{
		"mvn test -DskipTests", "./gradlew test -x test", "pytest -V", "mypy -V", "eslint -v", "make -sn test", "make -ik test",
		"go test -run '^$'", "docker run -dit image npm test",
	} {
		if passed := review(oneTurn(command)).Passed; len(passed) > 0 {
			t.Errorf("%s passed", command)
		}
	}
}

func minute(n int) time.Time { return time.Date(2025, 1, 1, 0, n, 0, 0, time.UTC) }

func TestOrderAcrossChats(t *testing.T) {
	for name, test := range map[string]struct {
		date func(a, b *chat.Chat)
		want string
	}{
		"by step": {func(a, b *chat.Chat) {
			a.Turns[0].Steps[0].StartedAt, b.Turns[0].Steps[0].StartedAt, a.Turns[0].Steps[1].StartedAt = minute(1), minute(2), minute(3)
		}, "passed a1"},
		"by turn": {func(a, b *chat.Chat) { a.Turns[0].StartedAt, b.Turns[0].StartedAt = minute(2), minute(1) }, "passed a1"},
		"by chat": {func(a, b *chat.Chat) { a.CreatedAt, b.CreatedAt = minute(1), minute(2) }, "outdated a1, file 1"},
		"a chat's own order wins": {func(a, b *chat.Chat) {
			a.Turns[0].Steps[0].StartedAt, b.Turns[0].Steps[0].StartedAt, a.Turns[0].Steps[1].StartedAt = minute(3), minute(2), minute(1)
		}, "passed a1"},
	} {
		a, b := chatOf("a", "make -> 1", "make"), chatOf("b", "edit 1")
		test.date(a, b)
		if got := summary(review([]chat.Work{{Chat: a}, {Chat: b}})); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestASubagentFollowsItsCall(t *testing.T) {
	parent, subagent := chatOf("p", "edit 1", "delegate", "edit 2"), chatOf("s", "make")
	parent.CreatedAt, subagent.Turns[0].StartedAt = minute(1), minute(5)
	report := review([]chat.Work{{Chat: parent, Subagents: []chat.Work{{Chat: subagent, Call: 1}}}})
	if got, want := summary(report), "outdated s0, file 2"; got != want || report.Outdated[0].OwnerChatID != "p" {
		t.Errorf("got %q in %+v, want %q", got, report, want)
	}
}

func BenchmarkReview(b *testing.B) {
	var steps []string
	for i := range 5000 {
		steps = append(steps, fmt.Sprintf("go test ./a%d -> 1", i), fmt.Sprintf("go test ./b%d", i))
	}
	for work := oneTurn(steps...); b.Loop(); {
		review(work)
	}
}
