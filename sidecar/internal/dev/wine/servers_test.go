//go:build wine && linux

package wine

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

// editor is the extension's side of a running sidecar.
type editor struct {
	t       *testing.T
	process *exec.Cmd
	conn    *jsonrpc2.Conn
	folder  string
	changed chan struct{}
}

func (m *machine) openEditor(folder string) *editor {
	m.folder = m.home
	e := &editor{t: m.t, process: m.command("serve"), folder: folder, changed: make(chan struct{}, 1)}
	m.folder = m.root
	in, err := e.process.StdinPipe()
	apptest.Must(m.t, err)
	out, err := e.process.StdoutPipe()
	apptest.Must(m.t, err)
	apptest.Must(m.t, e.process.Start())
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	e.conn = jsonrpc2.NewConn(wine.ctx, jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), e)
	e.call(string(protocol.Initialize), protocol.InitializeParams{Folders: []string{folder}}, nil)
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if request.Method == string(protocol.ChatsChanged) && len(e.changed) == 0 {
		e.changed <- struct{}{}
	}
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	apptest.Must(e.t, e.conn.Call(wine.ctx, method, params, result))
}

// await lists now, and again only after each chats/changed, until the branch has so many turns.
func (e *editor) await(branch string, turns int) protocol.ListResult {
	e.t.Helper()
	for {
		var list protocol.ListResult
		e.call(string(protocol.ListChats), protocol.ListParams{Folder: e.folder}, &list)
		left := turns
		for _, c := range list.Chats {
			left -= c.TurnCount
		}
		if !list.Indexing && list.Branch != nil && *list.Branch == branch && left == 0 {
			return list
		}
		select {
		case <-e.changed:
		case <-e.conn.DisconnectNotify():
			e.t.Fatalf("waiting for %d turns on %s, with %s", turns, branch, cursortest.JSON(list))
		}
	}
}

// close closes stdin, which must end the sidecar.
func (e *editor) close() {
	e.t.Helper()
	_ = e.conn.Close()
	apptest.Must(e.t, e.process.Wait())
}

func TestTwoWindowsFollowChatsAndCheckouts(t *testing.T) {
	m := newMachine(t)
	c := m.taxBranch()
	claude := m.claude(m.root).Turn("Review it")
	first, second := m.openEditor(cursortest.FileURI(lowerDrive(m.root))), m.openEditor(m.root)
	list := first.await("tax", 2)
	apptest.Equal(t, *list.Repo, m.root)
	apptest.Equal(t, apptest.Titles(list.Chats), []string{"Review it", "Tax"})

	c.Turn("Round it", m.edit("src/tax.go", "round"))
	first.await("tax", 3)
	claude.Turn("Again")
	first.await("tax", 4)
	second.await("tax", 4)
	var blamed protocol.BlameResult
	second.call(string(protocol.Blame), protocol.BlameParams{File: cursortest.FileURI(lowerDrive(m.root) + `\src\tax.go`)}, &blamed)
	apptest.Equal(t, blamed.Path, "src/tax.go")
	apptest.Equal(t, len(blamed.Ranges), 2)
	apptest.Equal(t, rangesOf(blamed.Ranges)[1], "5-8 Round it exact")

	m.run("forget", claude.ID)
	second.await("tax", 2)
	m.repo.Commit("Round")
	m.repo.Git("switch", "main")
	first.await("main", 0)
	first.close()
	second.close()
}

// Windows deletes no file that is open, so each window must let go of it.
func TestAllDataIsRemovedWhileAnotherWindowIsOpen(t *testing.T) {
	m := newMachine(t)
	m.taxBranch()
	first, second := m.openEditor(m.root), m.openEditor(m.root)
	first.await("tax", 1)
	second.await("tax", 1)
	// Wine 8 lacks the call that os.RemoveAll makes, so there the empty lock files stay.
	if err := first.conn.Call(wine.ctx, string(protocol.RemoveAllData), protocol.None{}, nil); err != nil {
		apptest.Says(t, err.Error(), "Invalid function")
	}
	left, _ := filepath.Glob(m.git.Path("AppData/Local/Backstory/*.db*"))
	apptest.Equal(t, left, nil)
	first.close()
	second.close()
}

func TestAnAgentAsksOverMCP(t *testing.T) {
	m := newMachine(t)
	c := m.taxBranch()
	m.folder = m.home
	server := m.command("mcp")
	server.Env = append(server.Env, "WORKSPACE_FOLDER_PATHS="+lowerDrive(m.root)+`;d:\gone`)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(wine.ctx, &sdk.CommandTransport{Command: server}, nil)
	apptest.Must(t, err)
	defer session.Close()
	for _, call := range []*sdk.CallToolParams{
		{Name: "list_chats", Arguments: map[string]any{}},
		{Name: "search_chats", Arguments: map[string]any{"query": lowerDrive(m.root) + `\src\tax.go`}},
		{Name: "get_chat", Arguments: map[string]any{"id": c.ID, "details": true}},
		{Name: "why", Arguments: map[string]any{"file": `src\tax.go`, "line": 2}},
		{Name: "why", Arguments: map[string]any{"file": lowerDrive(m.root) + `\src\tax.go`, "line": 2}},
		{Name: "why", Arguments: map[string]any{"file": strings.ToLower(m.root) + `\src\tax.go`, "line": 2}},
		{Name: "resume_branch", Arguments: map[string]any{}},
	} {
		result, err := session.CallTool(wine.ctx, call)
		apptest.Must(t, err)
		answer := cursortest.JSON(lists.Map(result.Content, func(content sdk.Content) string { return content.(*sdk.TextContent).Text }))
		if result.IsError {
			t.Fatalf("%s: %s", call.Name, answer)
		}
		apptest.Says(t, answer, append([]string{"Add tax"}, nothingPrivate...)...)
	}
}
