package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

func TestARepositoryThatIsMadeInAFolderOfProjectsIsAnnounced(t *testing.T) {
	world := apptest.New(t)
	web := world.Git.Repo("work/web")
	world.Cursor.Chat("on web", web.Root).Turn("Hello")
	projects := protocol.FolderParams{Folder: world.Git.Path("work")}
	w := openWindow(t, world, projects.Folder)
	apptest.Equal(t, request(w, protocol.ListRepositories, projects).Paths, []string{"web"})
	w.folder = web.Root
	w.sees(map[string]int{"on web": 1})

	world.Git.Repo("work/api")
	w.until(func(protocol.ListResult) bool {
		return slices.Equal(request(w, protocol.ListRepositories, projects).Paths, []string{"api", "web"})
	})
}

func TestTheHeartbeatGoesOnWhileNoRequestIsRead(t *testing.T) {
	s, release := newServer(apptest.New(t).Config()), make(chan struct{})
	handleRaw(s, protocol.Configure, func(context.Context, protocol.Settings) (protocol.None, error) {
		<-release
		return protocol.None{}, nil
	})
	w := connectTo(t, s)
	defer close(release)
	request(w, protocol.Initialize, protocol.InitializeParams{Heartbeat: true})
	_, err := w.conn.DispatchCall(t.Context(), string(protocol.Configure), protocol.Settings{})
	apptest.Must(t, err)
	select {
	case <-w.beats:
	case <-time.After(time.Minute):
		t.Fatal("no heartbeat came")
	}
}

func TestTheEditorIsNotToldOfFlags(t *testing.T) {
	world := apptest.New(t)
	w := openWindow(t, world, world.Repo.Root)
	apptest.Says(t, w.seesProblem(protocol.ProblemNoCursor).Problems[0].Message, "Backstory's settings", "!--cursor-dir")
	apptest.Says(t, request(w, protocol.Doctor, protocol.None{}).Text, "Backstory's settings", "!--cursor-dir")

	failure, _ := errors.AsType[*jsonrpc2.Error](w.conn.Call(t.Context(), string(protocol.GetOutline), protocol.ChatParams{ID: "gone"}, nil))
	apptest.Says(t, failure.Message+string(*failure.Data), "Search Chats", "!`", "!--all")
}

func TestOnlyMessagesAreReworded(t *testing.T) {
	const quoted = `see {"message":"` + "`git fetch`" + `"}`
	type result struct {
		Title    string   `json:"title"`
		Reason   *string  `json:"reason"`
		Warnings []string `json:"warnings"`
	}
	encoded, err := json.Marshal([]result{{Title: quoted, Warnings: []string{"<a>", quoted}}, {Reason: new("`git fsck`")}})
	apptest.Must(t, err)
	var got []result
	apptest.Must(t, json.Unmarshal(inEditorsWords(encoded), &got))
	apptest.Equal(t, got, []result{{Title: quoted, Warnings: []string{"<a>", `see {"message":"“git fetch”"}`}}, {Reason: new("“git fsck”")}})
}
