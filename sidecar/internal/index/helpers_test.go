package index

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

const ideStore = "/cursor/state.vscdb"

func openForTest(t *testing.T, dir string, options Options) *Index {
	t.Helper()
	x, err := Open(t.Context(), dir, options)
	must(t, err)
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func newIndex(t *testing.T) *Index { return openForTest(t, t.TempDir(), Options{}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// ideChat makes a chat whose turns have their prompts as ids.
func ideChat(id string, prompts ...string) *chat.Chat {
	c := &chat.Chat{ID: id, Title: "about " + id, Source: chat.SourceIDE}
	for _, prompt := range prompts {
		c.Turns = append(c.Turns, chat.Turn{ID: prompt, Prompt: prompt, Steps: []chat.Step{reply("1", "answer to "+prompt)}})
	}
	return c
}

func reply(id, text string) chat.Step { return chat.Step{ID: id, Kind: chat.StepText, Text: text} }

func saveFrom(t *testing.T, x *Index, store string, chats ...*chat.Chat) {
	t.Helper()
	var reads []Read
	for _, c := range chats {
		reads = append(reads, Read{Store: store, ChatID: c.ID, At: time.Now(), Result: source.Result{Chat: c}})
	}
	must(t, x.SaveReads(t.Context(), reads))
}

func save(t *testing.T, x *Index, chats ...*chat.Chat) {
	t.Helper()
	saveFrom(t, x, ideStore, chats...)
}

func load(t *testing.T, x *Index, id string) *chat.Chat {
	t.Helper()
	c, err := x.Chat(t.Context(), id)
	must(t, err)
	return c
}

func promptsOf(c *chat.Chat) (prompts []string) {
	for _, turn := range c.Turns {
		prompts = append(prompts, turn.Prompt)
	}
	return prompts
}

func searchAll(t *testing.T, x *Index, query string) (ids []string) {
	t.Helper()
	all, err := x.AllChats(t.Context())
	must(t, err)
	hits, err := x.Search(t.Context(), ParseQuery(query), all, 0)
	must(t, err)
	for _, hit := range hits {
		ids = append(ids, hit.ChatID)
	}
	return ids
}
