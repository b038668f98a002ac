package recall_test

import (
	"context"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/recall"
)

// shelf is all that a Recall needs, with no index, git or agent behind it. Every chat holds every word.
type shelf []*chat.Chat

func (s shelf) ids() []string { return lists.Map(s, func(c *chat.Chat) string { return c.ID }) }

func (s shelf) ChatsInRepo(context.Context, int64) ([]string, error)   { return s.ids(), nil }
func (shelf) Family(_ context.Context, ids []string) ([]string, error) { return ids, nil }

func (shelf) Search(_ context.Context, _ index.Query, within []string, _ int) ([]index.Hit, error) {
	return lists.Map(within, func(id string) index.Hit { return index.Hit{ChatID: id, TurnID: "first"} }), nil
}

type catalog struct{ shelf }

func (catalog) Reread(_ context.Context, id string) (string, error) { return id, nil }

func (catalog) VersionInIndex(context.Context, string) (string, error)  { return "", nil }
func (catalog) VersionInStores(context.Context, string) (string, error) { return "", nil }

func (catalog) FetchedIn(context.Context, int64) ([]*chat.Chat, error) { return nil, nil }

func (catalog) FetchedOn(context.Context, *linker.Workspace, string) ([]*chat.Chat, error) {
	return nil, nil
}

func (catalog) Workspace(context.Context, string) (*linker.Workspace, error) {
	return &linker.Workspace{RepoID: 1, Root: "/code/app", Branch: "tax"}, nil
}

func (c catalog) BranchChats(context.Context, *linker.Workspace, string) (int64, []string, error) {
	return 1, c.ids(), nil
}

func (c catalog) Family(_ context.Context, id string) (chat.Family, error) {
	return lists.Filter(c.shelf, func(c *chat.Chat) bool { return c.ID == id }), nil
}

func open(t *testing.T, chats ...*chat.Chat) *recall.Recall {
	r := &recall.Recall{Store: shelf(chats), Links: shelf(chats), Catalog: catalog{chats}, Readings: recall.NewReadings(), Gate: outbound.Standalone("/home/dev")}
	apptest.Must(t, r.Open(t.Context(), "/code/app"))
	return r
}

func asking(id, prompt string, steps ...chat.Step) *chat.Chat {
	return &chat.Chat{ID: id, Turns: []chat.Turn{{ID: "first", Prompt: prompt, Steps: steps}}}
}

func TestAChatThatItsAgentLostIsGivenOnlyByName(t *testing.T) {
	lost := asking("lost", "Raise my salary")
	lost.Removed = true
	r := open(t, asking("tax", "Charge tax"), lost)

	page, err := r.List(t.Context(), recall.ListParams{})
	apptest.Must(t, err)
	apptest.Equal(t, lists.Map(page.Chats, func(c recall.ListedChat) string { return c.ID }), []string{"tax"})

	markdown, err := r.Chat(t.Context(), recall.ChatParams{ID: "lo"})
	apptest.Must(t, err)
	apptest.Equal(t, strings.Contains(markdown, "Raise my salary"), true)

	_, err = r.Chat(t.Context(), recall.ChatParams{ID: "elsewhere"})
	apptest.Equal(t, protocol.IsProblem(err, protocol.ProblemNotFound), true)
}

func TestASecretThatOnlyToolOutputLabelsIsNeitherListedNorFound(t *testing.T) {
	const secret = "mauve-walrus-4417"
	r := open(t, asking("login", "Why does "+secret+" fail?",
		chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolShell, Command: "env", Output: "DB_PASSWORD=" + secret}}))

	page, err := r.List(t.Context(), recall.ListParams{All: true})
	apptest.Must(t, err)
	apptest.Equal(t, page.Chats[0].FirstPrompt, "Why does "+outbound.Placeholder+" fail?")

	page, err = r.Search(t.Context(), recall.SearchParams{Query: "walrus"})
	apptest.Must(t, err)
	apptest.Equal(t, page.Chats, []recall.ListedChat{})
}

type countingCatalog struct {
	catalog
	loads *int
}

func (c countingCatalog) Family(ctx context.Context, id string) (chat.Family, error) {
	*c.loads++
	return c.catalog.Family(ctx, id)
}

func TestAChatIsLoadedOnceForAllItsPagesAndTurns(t *testing.T) {
	long := asking("long", strings.Repeat("A long prompt.\n", 5000))
	r, loads := open(t, long), 0
	r.Catalog = countingCatalog{catalog{shelf{long}}, &loads}
	for _, params := range []recall.ChatParams{{ID: "long"}, {ID: "long", Page: 2}, {ID: "long", Turn: 1, Page: 3}} {
		page, err := r.Chat(t.Context(), params)
		apptest.Must(t, err)
		apptest.Says(t, page, "A long prompt.")
	}
	apptest.Equal(t, loads, 1)
}
