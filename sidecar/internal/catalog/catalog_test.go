package catalog_test

import (
	"context"
	"fmt"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

// notebook is the least that an agent must offer: a reader, its one store and a pass, for one chat in memory.
type notebook struct{ chat chat.Chat }

func (n *notebook) Stores() []source.Store                    { return []source.Store{n} }
func (*notebook) WatchDirs() []string                         { return nil }
func (*notebook) Deleted(string, string) bool                 { return false }
func (*notebook) ID() string                                  { return "/notebook" }
func (*notebook) Kind() source.Kind                           { return source.Kind{Name: "notebook", ReaderVersion: 1} }
func (*notebook) Description() string                         { return "in memory" }
func (n *notebook) Version() string                           { return fmt.Sprint(len(n.chat.Turns)) }
func (n *notebook) Open(context.Context) (source.Pass, error) { return n, nil }
func (*notebook) Close() error                                { return nil }

func (n *notebook) List(context.Context) ([]source.Entry, error) {
	return []source.Entry{{ID: n.chat.ID, Stamp: n.Version()}}, nil
}

func (*notebook) Touched(context.Context, string) ([]source.Entry, string, bool, error) {
	return nil, "", false, nil
}

func (n *notebook) Fingerprint(context.Context, string) (string, error) { return n.Version(), nil }

func (n *notebook) Peek(context.Context, string) (*chat.Chat, error) { return new(n.chat), nil }

func (n *notebook) Read(context.Context, string, map[string]string) (source.Result, error) {
	return source.Result{Chat: new(n.chat)}, nil
}

func TestASecondAgentsChatsAreReadAndLinkedBesideCursors(t *testing.T) {
	w := apptest.New(t)
	w.Repo.Git("switch", "-c", "tax")
	inCursor := w.Chat("Tax").Turn("Charge tax")
	agent := &notebook{chat.Chat{ID: "noted", Source: chat.SourceCLI, Place: chat.Place{Folders: []string{w.Repo.Root}}}}
	ask := func(prompt string) {
		agent.chat.UpdatedAt = w.Git.Tick()
		agent.chat.Turns = append(agent.chat.Turns, chat.Turn{ID: prompt, Prompt: prompt, StartedAt: agent.chat.UpdatedAt})
	}
	readers := source.Readers{cursor.NewReader(cursor.Env{UserDir: w.Cursor.UserDir, Home: w.Git.Home, Getenv: w.Config().Getenv}), agent}
	x, err := index.Open(t.Context(), w.DataDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	chats := catalog.Catalog{
		Index: x, Readers: readers, Ingester: ingest.NewIngester(x, readers), Progress: func(int, int) {},
		Linker: linker.New(x, linker.Options{Readers: readers, Git: func() string { return "" }}),
		Warn:   func(problem protocol.Problem) { t.Error(problem.Message) },
	}
	onBranch := func() []string {
		workspace, err := chats.Workspace(t.Context(), w.Repo.Root)
		apptest.Must(t, err)
		_, ids, err := chats.BranchChats(t.Context(), workspace, "")
		apptest.Must(t, err)
		return ids
	}

	ask("Round it")
	apptest.Equal(t, onBranch(), []string{"noted", inCursor.ID})

	w.Repo.Git("switch", "-c", "tips")
	ask("Add tips")
	apptest.Equal(t, onBranch(), []string{"noted"})
	whole, err := chats.Chat(t.Context(), "noted")
	apptest.Must(t, err)
	apptest.Equal(t, lists.Map(whole.Turns, func(turn chat.Turn) string { return turn.Links.Branch }), []string{"tax", "tips"})
}
