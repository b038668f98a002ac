//go:build wine && linux

package wine

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

// machine is one Windows user's home folder. The user's name has a space, and a letter outside ASCII.
type machine struct {
	t      *testing.T
	git    *gittest.Sandbox
	repo   *gittest.Repo
	cursor *cursortest.Cursor
	opik   *opiktest.Server
	// home and root, the checkout's, are as Windows spells them. Commands run in folder, which starts as root.
	home, root, folder string
}

var users atomic.Int32

func newMachine(t *testing.T) *machine {
	t.Parallel()
	user := fmt.Sprintf("Zoë Smith%d", users.Add(1))
	m := &machine{t: t, home: `C:\Users\` + user, opik: opiktest.ForTest(t, opiktest.Options{})}
	m.git = gittest.NewIn(filepath.Join(profiles(t), user), func(err error) { t.Fatal(err) })
	m.repo = m.git.Repo("code/Shop")
	m.root = m.home + `\code\Shop`
	m.folder = m.root
	m.cursor = cursortest.ForTest(t, m.git.Home)
	m.cursor.Now, m.cursor.UserDir = m.git.Tick, m.git.Path("AppData/Roaming/Cursor/User")
	return m
}

// profiles is C:\Users, which Wine makes in lower case.
func profiles(t *testing.T) string {
	if err := os.Rename(wine.onC("users"), wine.onC("Users")); !os.IsNotExist(err) {
		apptest.Must(t, err)
	}
	return wine.onC("Users")
}

// lowerDrive spells a path as the editor does.
func lowerDrive(path string) string { return strings.ToLower(path[:1]) + path[1:] }

func (m *machine) chat(title string) *cursortest.Chat {
	return m.cursor.Chat(title, lowerDrive(m.root))
}

func (m *machine) claude(folder string) *claudetest.Chat {
	return claudetest.New(m.git.Path(".claude"), folder, m.git.Tick)
}

func (m *machine) codex(folder string) *codextest.Session {
	return codextest.NewHome(m.t, m.git.Path(".codex"), m.git.Tick).Paginated(folder, nil)
}

func crlf(lines ...string) string { return strings.Join(lines, "\r\n") + "\r\n" }

// edit adds a function to a file with CRLF, and returns Cursor's record of that.
func (m *machine) edit(name, function string) cursortest.Step {
	before := m.repo.Read(name)
	m.repo.Write(name, before+crlf(apptest.Code(function)...))
	return cursortest.Rewrite(lowerDrive(m.root)+`\`+strings.ReplaceAll(name, "/", `\`), before, m.repo.Read(name))
}

func (m *machine) command(args ...string) *exec.Cmd {
	command := wine.command("wine", append([]string{`C:\launch.exe`, m.home, m.folder, program}, args...)...)
	command.Env = append(command.Env, "OPIK_URL_OVERRIDE="+m.opik.URL)
	return command
}

// try may be called from any goroutine.
func (m *machine) try(args ...string) (stdout, stderr string, status int) {
	var out, problems strings.Builder
	command := m.command(args...)
	command.Stdout, command.Stderr = &out, &problems
	if err := command.Run(); command.ProcessState == nil {
		return "", err.Error(), -1
	}
	return out.String(), problems.String(), command.ProcessState.ExitCode()
}

func (m *machine) run(args ...string) string {
	m.t.Helper()
	stdout, stderr, status := m.try(args...)
	if status != 0 {
		m.t.Fatalf("backstory %q ended with %d:\n%s%s", args, status, stdout, stderr)
	}
	return stdout
}

func report[T any](m *machine, args ...string) (result T) {
	m.t.Helper()
	apptest.Must(m.t, json.Unmarshal([]byte(m.run(append(args, "--json")...)), &result))
	return result
}

// links gives, for each chat that a command lists, its branches and their evidence.
func (m *machine) links(args ...string) map[string]string {
	m.t.Helper()
	links := map[string]string{}
	for _, c := range report[[]protocol.Summary](m, args...) {
		links[c.Title] = strings.Join(lists.Map(c.Branches, func(branch protocol.BranchLink) string {
			return fmt.Sprint(branch.Name, branch.Evidence)
		}), " ")
	}
	return links
}

func (m *machine) titles(args ...string) []string {
	m.t.Helper()
	return apptest.Titles(report[[]protocol.Summary](m, args...))
}

func (m *machine) blame(args ...string) []string {
	m.t.Helper()
	return rangesOf(report[[]protocol.BlameRange](m, append([]string{"blame"}, args...)...))
}

func rangesOf(ranges []protocol.BlameRange) []string {
	return lists.Map(ranges, func(r protocol.BlameRange) string {
		return fmt.Sprintf("%d-%d %s %s", r.Start, r.End, r.Prompt, r.Match)
	})
}

func (m *machine) why(position string) []string {
	m.t.Helper()
	return lists.Map(report[[]protocol.Writer](m, "why", position), func(writer protocol.Writer) string { return writer.Prompt })
}
