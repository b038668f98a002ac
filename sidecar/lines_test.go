package main

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/lists"
)

// shell runs the program in a world's checkout, or in another folder.
type shell struct {
	*apptest.World
	t      *testing.T
	folder string
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	w := apptest.New(t)
	return &shell{World: w, t: t, folder: w.Repo.Root}
}

func (s *shell) run(status int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errOut strings.Builder
	command := commandIn(s.t, s.World, "backstory", args...)
	command.Dir, command.Stdout, command.Stderr = s.folder, &out, &errOut
	for name, value := range s.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		s.t.Fatalf("%q: %v, want exit status %d\n%s%s", args, err, status, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func (s *shell) output(args ...string) string {
	s.t.Helper()
	stdout, _ := s.run(0, args...)
	return stdout
}

func decoded[T any](s *shell, args ...string) (value T) {
	s.t.Helper()
	apptest.Must(s.t, json.Unmarshal([]byte(s.output(append(args, "--json")...)), &value))
	return value
}

// spans are the first and last lines of the ranges that blame gives.
func (s *shell) spans(args ...string) [][2]int {
	s.t.Helper()
	ranges := decoded[[]protocol.BlameRange](s, append([]string{"blame"}, args...)...)
	return lists.Map(ranges, func(r protocol.BlameRange) [2]int { return [2]int{r.Start, r.End} })
}

func holds(t *testing.T, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) {
		t.Errorf("%q is missing from:\n%s", phrase, text)
	}
}

// taxStory leaves tax.go with four committed lines of a turn that said yes, one of them changed since, a line that
// matches no chat, and four uncommitted lines of the next turn.
func taxStory(s *shell) (c *cursortest.Chat, commit string) {
	s.Repo.Git("switch", "-c", "tax")
	c = s.Chat("Fix rounding").Turn("Invoices are\na cent short", cursortest.Say("It truncates. Shall I round half up?")).
		Turn("yes", apptest.Edit(s.Repo, "tax.go", apptest.Code("tax")...))
	commit = s.Repo.Commit("Round half up (#42)")
	s.Repo.Write("tax.go", strings.Replace(s.Repo.Read("tax.go"), "cart.Region", "cart.Country", 1)+"var typed = 1\n")
	c.Turn("Add tips", apptest.Edit(s.Repo, "tax.go", "const (", "\tusualTipPercent = 15", "\tlargestTipCents = 50_000", ")"))
	return c, commit
}

func TestBlamePrintsEachLineBesideItsTurn(t *testing.T) {
	s := newShell(t)
	c, commit := taxStory(s)
	stdout, stderr := s.run(0, "blame", "tax.go")
	apptest.Equal(t, stderr, "")
	apptest.Equal(t, strings.NewReplacer(c.ID[:8], "5f0c2a91", commit[:10], "99a892e1e7").Replace(stdout), `5f0c2a91 2  1  func tax(cart *Cart) (Amount, error) {
5f0c2a91 2~ 2      amount := lookUpRate(cart.Country, "tax")
5f0c2a91 2  3      return amount.Scale(factorOf_tax), nil
5f0c2a91 2  4  }
            5  var typed = 1
5f0c2a91 3  6  const (
5f0c2a91 3  7      usualTipPercent = 15
5f0c2a91 3  8      largestTipCents = 50_000
5f0c2a91 3  9  )

5f0c2a91 2  Chat     Fix rounding
            Agent    Cursor
            Request  Invoices are a cent short
            Commit   99a892e1e7 in pull request #42
5f0c2a91 3  Chat     Fix rounding
            Agent    Cursor
            Request  Add tips
            Commit   uncommitted

~ marks a line that was changed a little since.
No chat matches the 1 line with an empty margin.
`+"`backstory show ID --turn N` prints a turn.\n")

	apptest.Equal(t, s.spans("tax.go"), [][2]int{{1, 1}, {2, 2}, {3, 4}, {6, 9}})
	apptest.Equal(t, s.spans("tax.go", "--rev", "HEAD"), [][2]int{{1, 4}})
	holds(t, s.output("blame", "tax.go", "--rev", "tax"), "2  2      amount := lookUpRate(cart.Region")
	apptest.Equal(t, s.output("blame", "README.md"), " 1  # app\n\nNo chat matches any line.\n")
	apptest.Equal(t, s.output("blame", "README.md", "--json"), "[]\n")
}

func TestBlameKeepsItsColumnsWhateverTheText(t *testing.T) {
	s := newShell(t)
	s.Repo.Write("a.go", "a\tb\x1b[2J\rc\u202e\u009b\xff\n")
	c := s.Chat("Wipe\x1b[2J\tit")
	for range 9 {
		c.Turn("Think")
	}
	c.Turn("Paint\x1b[31m\r\nit", apptest.Edit(s.Repo, "a.go", apptest.Code("a")...))
	s.Chat("Second").Turn("More", apptest.Edit(s.Repo, "a.go", apptest.Code("b")...))
	s.Repo.Write("a.go", s.Repo.Read("a.go")+"no end of line")

	stdout := s.output("blame", "a.go")
	lines := strings.Split(stdout, "\n")
	apptest.Equal(t, lines[0], "              1  a   b␛[2J␍c\ufffd\ufffd\ufffd")
	apptest.Equal(t, []string{lines[4][8:], lines[8][8:], lines[9][8:]}, []string{" 10   5  }", "  1   9  }", "     10  no end of line"})
	apptest.Equal(t, strings.ContainsAny(stdout+s.output("why", "a.go:2"), "\x1b\r\t"), false)
}

func TestBlameWritesAgentTrace(t *testing.T) {
	s := newShell(t)
	c, commit := taxStory(s)
	for i, bubble := range c.Bubbles {
		if bubble["text"] == "Add tips" {
			bubble["modelInfo"] = cursortest.Object{"modelName": "default"}
			c.SaveBubble(i)
		}
	}

	check := func(want string, args ...string) {
		t.Helper()
		var got, wanted map[string]any
		apptest.Must(t, json.Unmarshal([]byte(s.output(append([]string{"blame", "--format", "agent-trace"}, args...)...)), &got))
		apptest.Must(t, json.Unmarshal([]byte(`{"version": "0.1.0", "tool": {"name": "backstory", "version": "dev"}, `+want+`}`), &wanted))
		apptest.Must(t, uuid.Validate(got["id"].(string)))
		_, err := time.Parse(time.RFC3339, got["timestamp"].(string))
		apptest.Must(t, err)
		wanted["id"], wanted["timestamp"] = got["id"], got["timestamp"]
		apptest.Equal(t, got, wanted)
	}
	check(`"files": [{"path": "tax.go", "conversations": [
		{"contributor": {"type": "ai", "model_id": "gpt-5"}, "ranges": [{"start_line": 1, "end_line": 1}, {"start_line": 3, "end_line": 4}]},
		{"contributor": {"type": "mixed", "model_id": "gpt-5"}, "ranges": [{"start_line": 2, "end_line": 2}]},
		{"contributor": {"type": "ai"}, "ranges": [{"start_line": 6, "end_line": 9}]}]}]`, "tax.go")
	vcs := `"vcs": {"type": "git", "revision": "` + commit + `"}, `
	check(vcs+`"files": [{"path": "tax.go", "conversations": [
		{"contributor": {"type": "ai", "model_id": "gpt-5"}, "ranges": [{"start_line": 1, "end_line": 4}]}]}]`, "tax.go", "--rev", "tax")
	check(vcs+`"files": [{"path": "README.md", "conversations": []}]`, "README.md", "--json")
}

func TestWhyAnswersWithTheRequest(t *testing.T) {
	s := newShell(t)
	c, commit := taxStory(s)
	stdout := regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d \S+, 2 weeks ago`).ReplaceAllString(s.output("why", "tax.go:1-6"), "TIME")
	apptest.Equal(t, strings.NewReplacer(c.ID[:8], "5f0c2a91", commit[:10], "99a892e1e7").Replace(stdout), `Fix rounding, turn 3
  Request  Add tips
  Agent    Cursor
  Model    gpt-5
  When     TIME
  Branch   tax
  Commit   uncommitted
  Since    unchanged, but for any spacing, quotes, commas or round brackets
  More     backstory show 5f0c2a91 --turn 3

Fix rounding, turn 2
  Request   Invoices are a cent short
  Proposal  It truncates. Shall I round half up?
  Answer    yes
  Agent     Cursor
  Model     gpt-5
  When      TIME
  Branch    tax
  Commit    99a892e1e7 in pull request #42
  Since     some of its lines were changed a little
  More      backstory show 5f0c2a91 --turn 2
`)
	for _, position := range []string{"tax.go:2", "tax.go:2:", "tax.go:2:7", "tax.go:2:7:", "tax.go:2-2"} {
		holds(t, s.output("why", position), "Since     changed a little\n")
	}
	apptest.Equal(t, s.output("why", "tax.go:5"), "No chat matches this line.\n")
}

func TestWhyNamesThePullRequestThatWasFoundForTheBranch(t *testing.T) {
	s := newShell(t)
	forge := forgetest.Start(t, protocol.ForgeGitHub)
	maps.Copy(s.Env, forge.Env())
	s.Repo.Git("remote", "add", "origin", forge.AddRepo(forgetest.Repo{Name: "acme/app"}))
	number := forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
	s.Repo.Git("switch", "-c", "tax")
	c := s.Chat("Tax").Turn("Charge tax", apptest.Edit(s.Repo, "tax.go", apptest.Code("tax")...))
	s.Repo.Commit("Charge tax, as (#7) asks")
	c.Turn("Add tips", apptest.Edit(s.Repo, "tax.go", apptest.Code("tip")...))
	pulls := func() []*int {
		return lists.Map(decoded[[]protocol.Writer](s, "why", "tax.go:1-8"), func(writer protocol.Writer) *int { return writer.PullRequest })
	}
	apptest.Equal(t, pulls(), []*int{nil, nil})
	s.run(0, "attach", "--yes")
	apptest.Equal(t, pulls(), []*int{nil, &number})
}

func TestShowPrintsTheTurnThatWhyNames(t *testing.T) {
	s := newShell(t)
	c, _ := taxStory(s)
	turn := s.output("show", c.ID[:8], "--turn", "2")
	apptest.Equal(t, regexp.MustCompile(`(?m)^(#|>).*`).FindAllString(turn, -1), []string{"## Prompt 2", "> yes"})
	holds(t, s.output("show", c.ID), turn)

	whole, one := decoded[protocol.Chat](s, "show", c.ID), decoded[protocol.Chat](s, "show", c.ID, "--turn", "3")
	whole.Turns = whole.Turns[2:]
	apptest.Equal(t, one, whole)

	_, stderr := s.run(1, "show", c.ID, "--turn", "4")
	holds(t, stderr, "no turn 4; it has 3 turns")
	_, stderr = s.run(2, "show", c.ID, "--turn", "0")
	holds(t, stderr, "counts from 1")
}

func TestBadInputIsNamedBeforeAnyChatIsRead(t *testing.T) {
	s := newShell(t)
	s.Repo.Write("logo.png", "\x89PNG\x00\x00")
	s.Repo.Write("wide.txt", "\xff\xfea\x00\n\x00")
	s.Repo.Write("src/empty.go", "")
	s.Repo.Write("../loose.go", "package loose\n")
	s.Repo.Commit("Add odd files")
	s.Repo.Write("new.go", "package app\n")
	s.Repo.Write("huge.log", "")
	apptest.Must(t, os.Truncate(s.Repo.Path("huge.log"), gitlink.MaxFileSize+1))

	for status, causes := range map[int]map[string]string{
		1: {
			"blame logo.png":                 "logo.png is binary",
			"blame logo.png --rev HEAD":      "logo.png in HEAD is binary",
			"why wide.txt:1":                 "UTF-16",
			"blame huge.log":                 "over the limit of 16 MiB",
			"blame gone.go":                  "there is no file",
			"why new.go/a.go:1":              "there is no file",
			"blame src":                      "src is a folder",
			"blame .":                        "app is a folder",
			"blame src --rev HEAD":           "there is no file src in HEAD",
			"why new.go:2":                   "has no line 2; it has 1",
			"why new.go:1-9":                 "has no line 9; it has 1",
			"why src/empty.go:1":             "has no line 1; it has 0",
			"blame README.md --rev nonsense": `no revision "nonsense"`,
			"blame README.md --rev HEAD~9":   `no revision "HEAD~9"`,
			"blame README.md --rev=--all":    `no revision "--all"`,
			"blame new.go --rev HEAD":        "there is no file new.go in HEAD",
			"blame ../loose.go":              "not in a git repository",
		},
		2: {
			"blame":                     "accepts 1 arg",
			"blame new.go --rev=":       "--rev is empty",
			"blame new.go --format csv": `no format "csv"`,
			"why new.go:3-2":            "ends before it begins",
			"why new.go:0":              "lines count from 1",
			"why new.go:1-":             "not a file and a line",
		},
	} {
		for command, cause := range causes {
			stdout, stderr := s.run(status, strings.Fields(command)...)
			// This world has no chats, which any reading of them would warn of first.
			if first, _, _ := strings.Cut(stderr, "\n"); stdout != "" || !strings.Contains(first, cause) {
				t.Errorf("%s printed %q and %q, want only an error with %q", command, stdout, stderr, cause)
			}
		}
	}

	stdout, stderr := s.run(0, "blame", "src/empty.go")
	apptest.Equal(t, stdout, "")
	holds(t, stderr, "No chats of Cursor, Claude Code or Codex were found")
	holds(t, stderr, "src/empty.go is empty")
	apptest.Equal(t, s.output("blame", "src/empty.go", "--json"), "[]\n")
}

func TestAFileNeedNotBePlainASCII(t *testing.T) {
	s := newShell(t)
	const name = "税 é/größe:1.go"
	if os.PathSeparator != '/' {
		t.Skip("a name cannot hold a colon here")
	}
	s.Chat("Tax").Turn("消費税を足して", apptest.Edit(s.Repo, name, apptest.Code("消費税")...))
	s.Repo.Write(name, "\ufeff"+strings.ReplaceAll(s.Repo.Read(name), "\n", "\r\n"))
	s.Repo.Commit("Charge tax")

	holds(t, s.output("blame", name), " 1  1  func 消費税(cart *Cart) (Amount, error) {\n")
	apptest.Equal(t, s.spans(name), [][2]int{{1, 4}})
	holds(t, s.output("why", name+":1"), "Request  消費税を足して\n")

	// A revision has files whose folder is gone.
	s.Repo.Remove("税 é")
	s.Repo.Commit("Drop tax")
	apptest.Equal(t, s.spans(name, "--rev", "HEAD~1"), [][2]int{{1, 4}})
}

func TestARepositoryWithNoCommitIsAnswered(t *testing.T) {
	s := newShell(t)
	fresh := s.Git.Init("code/fresh")
	s.folder = fresh.Root
	s.Cursor.Chat("Start", fresh.Root).Turn("Charge tax", apptest.Edit(fresh, "tax.go", apptest.Code("tax")...))

	apptest.Equal(t, s.spans("tax.go"), [][2]int{{1, 4}})
	for _, args := range [][]string{{"why", "tax.go:2"}, {"blame", "tax.go"}} {
		stdout, stderr := s.run(0, args...)
		holds(t, stdout, "Charge tax")
		holds(t, stderr, "tax.go is untracked")
	}
	_, stderr := s.run(1, "blame", "tax.go", "--rev", "HEAD")
	holds(t, stderr, `no revision "HEAD"`)
}

func TestAShallowCloneIsAnsweredWithAWarning(t *testing.T) {
	s := newShell(t)
	s.Repo.Git("remote", "add", "origin", "https://example.invalid/acme/app.git")
	s.Chat("Tax").Turn("Charge tax", apptest.Edit(s.Repo, "tax.go", apptest.Code("tax")...))
	s.Repo.Commit("Charge tax")
	s.Repo.Commit("Release")
	clone := s.Repo.Clone("code/shallow", "--depth", "1")
	clone.Git("remote", "set-url", "origin", "https://example.invalid/acme/app.git")
	s.folder = clone.Root
	s.Cursor.Chat("Tips", clone.Root).Turn("Add tips", apptest.Edit(clone, "tax.go", apptest.Code("tip")...))
	clone.Commit("Add tips")

	// The second answer must not forget what the first one lacked.
	for _, args := range [][]string{{"blame", "tax.go"}, {"blame", "tax.go", "--json"}, {"why", "tax.go:1-8"}} {
		stdout, stderr := s.run(0, args...)
		holds(t, stdout, "Add tips")
		holds(t, stderr, "shallow")
	}
	apptest.Equal(t, s.spans("tax.go"), [][2]int{{5, 8}})
}
