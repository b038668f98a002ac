package mcp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/mcp"
	"backstory/sidecar/internal/recall"
)

type args = map[string]any

// agent is the SDK's client, on a server that runs until the test ends.
type agent struct {
	t       *testing.T
	session *sdk.ClientSession
}

func connect(t *testing.T, w *apptest.World, folder string) agent {
	return connectAs(t, w, mcp.Start{Folder: &folder}, sdk.NewClient(&sdk.Implementation{Name: "test"}, nil), nil)
}

func connectAs(t *testing.T, w *apptest.World, start mcp.Start, client *sdk.Client, options *sdk.ClientSessionOptions) agent {
	service, err := app.NewService(w.Config())
	apptest.Must(t, err)
	requests, send := io.Pipe()
	answers, answer := io.Pipe()
	ended := make(chan error)
	go func() { ended <- mcp.Serve(t.Context(), requests, answer, service, start, "test") }()
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: send}, options)
	apptest.Must(t, err)
	t.Cleanup(func() {
		_ = session.Close()
		<-ended
		apptest.Must(t, service.Close())
	})
	return agent{t, session}
}

func (a agent) call(name string, arguments args) (text string, failed bool) {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	apptest.Must(a.t, err)
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (a agent) ask(name string, arguments args) string {
	a.t.Helper()
	text, failed := a.call(name, arguments)
	if failed {
		a.t.Fatalf("%s %v failed: %s", name, arguments, text)
	}
	return text
}

func (a agent) refused(name string, arguments args, want string) {
	a.t.Helper()
	if text, failed := a.call(name, arguments); !failed || !strings.Contains(text, want) {
		a.t.Errorf("%s %v: got %q, want an error with %q", name, arguments, text, want)
	}
}

func (a agent) page(name string, arguments args) (page recall.Page) {
	a.t.Helper()
	apptest.Must(a.t, json.Unmarshal([]byte(a.ask(name, arguments)), &page))
	return page
}

func (a agent) titles(name string, arguments args) (titles []string) {
	a.t.Helper()
	for _, c := range a.page(name, arguments).Chats {
		titles = append(titles, c.Title)
	}
	return titles
}

func TestAnAgentRecallsABranch(t *testing.T) {
	w := apptest.New(t)
	w.Chat("on main").Turn("Explain the build")
	w.Repo.Git("switch", "-c", "tax")
	tax := w.Chat("tax").Turn("Plan the rates", cursortest.Think("private musing")).
		Turn("Charge tax per state", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...), cursortest.Shell("go test", "raw output"))
	a := connect(t, w, w.Repo.Path(""))

	tools, err := a.session.ListTools(t.Context(), nil)
	apptest.Must(t, err)
	var readOnly []string
	for _, tool := range tools.Tools {
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
	}
	apptest.Equal(t, readOnly, []string{"get_chat", "list_chats", "resume_branch", "search_chats", "why"})
	apptest.Equal(t, a.titles("list_chats", nil), []string{"tax"})
	apptest.Equal(t, a.titles("list_chats", args{"branch": "main"}), []string{"on main"})
	apptest.Equal(t, a.titles("list_chats", args{"all": true}), []string{"tax", "on main"})

	hit := a.page("search_chats", args{"query": "PER state"}).Chats[0]
	turn := a.ask("get_chat", args{"id": hit.ID, "turnId": hit.TurnID})
	short, long := a.ask("get_chat", args{"id": tax.ID}), a.ask("get_chat", args{"id": tax.ID, "details": true})
	for text, want := range map[string][3]bool{
		"Charge tax": {true, true, true}, "go test": {true, true, true}, "Plan the rates": {false, true, true},
		"private musing": {false, false, true}, "raw output": {false, false, true},
	} {
		if got := [3]bool{strings.Contains(turn, text), strings.Contains(short, text), strings.Contains(long, text)}; got != want {
			t.Errorf("%q is in the turn, the chat and its details: %v, want %v", text, got, want)
		}
	}

	writers := a.why(args{"file": "tax.go", "line": 2}).Writers
	apptest.Equal(t, writers, []protocol.Writer{{
		ChatID: tax.ID, TurnID: hit.TurnID, Turn: 1, Prompt: "Charge tax per state", Request: "Charge tax per state", Title: "tax",
		Agent: "cursor", Model: new("gpt-5"), StartedAt: new(w.Git.Now.UTC()), Branch: new("tax"), Match: protocol.MatchExact,
	}})

	tax.Turn("Round half up")
	apptest.Equal(t, a.titles("search_chats", args{"query": "half"}), []string{"tax"})
	a.refused("search_chats", args{"query": " "}, "at least one word")
	a.refused("get_chat", args{"id": tax.ID, "turnId": "other"}, "no turn")
}

func TestSecretsAreTakenOutBeforeAnyCut(t *testing.T) {
	const secret = "mauve-walrus-umbrella"
	w := apptest.New(t)
	w.Repo.Write(".env", "PAYMENTS_PASSWORD="+secret)
	// With no title, the prompt is cut to make one, and each limit falls inside a copy of the secret.
	prompt := "deploy " + strings.Repeat(secret+" ", 60) + w.Repo.Path("tax.go")
	c := w.Chat("").Turn(prompt, apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...), cursortest.Shell("env", secret))
	a := connect(t, w, w.Repo.Path(""))
	for name, arguments := range map[string]args{
		"list_chats": nil, "search_chats": {"query": "deploy"}, "get_chat": {"id": c.ID, "details": true}, "why": {"file": "tax.go", "line": 2},
	} {
		if text := a.ask(name, arguments); !strings.Contains(text, "deploy [REDACTED]") || strings.Contains(text, "mau") || strings.Contains(text, w.Env["HOME"]) {
			t.Errorf("%s: %s", name, text)
		}
	}
	apptest.Equal(t, a.titles("search_chats", args{"query": "mauve-wal"}), nil)
}

func TestOnlyThisRepositoryIsToldOf(t *testing.T) {
	w := apptest.New(t)
	other := w.Git.Repo("code/other")
	foreign := w.Cursor.Chat("foreign", other.Path("")).Turn("Round the corners", apptest.Edit(other, "a.go", apptest.Code("a")...))
	removed := w.Chat("removed").Turn("Round it down", apptest.Edit(w.Repo, "b.go", apptest.Code("b")...))
	w.Chat("kept").Turn("Round it up")
	local := w.Open()
	_, err := local.Index(t.Context(), protocol.None{})
	apptest.Must(t, err)
	removed.Delete()
	_, err = local.Index(t.Context(), protocol.None{})
	apptest.Must(t, err)

	a := connect(t, w, w.Repo.Path(""))
	apptest.Equal(t, a.titles("list_chats", args{"all": true}), []string{"kept"})
	apptest.Equal(t, a.titles("search_chats", args{"query": "round"}), []string{"kept"})
	apptest.Equal(t, a.why(args{"file": "b.go", "line": 2}).Writers, []protocol.Writer{})
	if text := a.ask("get_chat", args{"id": removed.ID}); !strings.Contains(text, "Round it down") {
		t.Errorf("a removed chat that is named: %s", text)
	}
	a.refused("get_chat", args{"id": foreign.ID}, "no chat with that id")
	a.refused("get_chat", args{"id": ""}, "no chat with that id")
	a.refused("why", args{"file": other.Path("a.go"), "line": 2}, "outside this repository")
	a.refused("why", args{"file": "../other/a.go", "line": 2}, "outside this repository")
	connect(t, w, w.Env["HOME"]).refused("list_chats", nil, "~ is not in a git repository")
}

func TestLocalOnlyHoldsFromTheNextCall(t *testing.T) {
	w := apptest.New(t)
	other := w.Git.Repo("code/other")
	c := w.Cursor.Chat("both", other.Path("")).Turn("Change both")
	a, local := connect(t, w, w.Repo.Path("")), w.Open()
	_, err := local.Link(t.Context(), protocol.LinkParams{Folder: w.Repo.Path(""), IDs: []string{c.ID}})
	apptest.Must(t, err)
	apptest.Equal(t, a.titles("list_chats", nil), []string{"both"})

	_, err = local.SetPrivacy(t.Context(), protocol.SetPrivacyParams{Folder: other.Path(""), RepositoryLocalOnly: new(true)})
	apptest.Must(t, err)
	apptest.Equal(t, a.titles("list_chats", nil), nil)
	a.refused("get_chat", args{"id": c.ID}, "no chat with that id")

	_, err = local.SetPrivacy(t.Context(), protocol.SetPrivacyParams{Folder: w.Repo.Path(""), RepositoryLocalOnly: new(true)})
	apptest.Must(t, err)
	for name, arguments := range map[string]args{"list_chats": nil, "search_chats": {"query": "both"}, "get_chat": {"id": c.ID}, "why": {"file": "a", "line": 1}} {
		a.refused(name, arguments, "the user must turn local-only off")
	}
}

func TestPagesLoseNothing(t *testing.T) {
	w := apptest.New(t)
	for i := range 22 {
		w.Chat(fmt.Sprint("chat ", i)).Turn("Tidy up")
	}
	long := w.Chat("long").Turn("Write a lot", cursortest.Say(strings.Repeat("税 a long answer.\n", 3000)))
	a := connect(t, w, w.Repo.Path(""))

	first, second := a.page("list_chats", nil), a.page("list_chats", args{"page": 2})
	apptest.Equal(t, []int{len(first.Chats), *first.NextPage, len(second.Chats)}, []int{20, 2, 3})
	apptest.Equal(t, second.NextPage, nil)
	apptest.Equal(t, len(a.page("search_chats", args{"query": "tidy", "page": 3}).Chats), 2)
	a.refused("list_chats", args{"page": 3}, "from 1 to 2")

	lines := 0
	for page, more := 1, true; more; page++ {
		text := a.ask("get_chat", args{"id": long.ID, "page": page})
		lines, more = lines+strings.Count(text, "税 a long answer.\n"), strings.Contains(text, fmt.Sprintf("with page %d", page+1))
		if len(text) > 25_000 {
			t.Errorf("page %d has %d bytes", page, len(text))
		}
	}
	apptest.Equal(t, lines, 3000)
}
