package opiksync_test

import (
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

func (w *opikWorld) remove(chats ...*cursortest.Chat) (protocol.OpikRemoval, error) {
	return w.app.DeleteFromOpik(w.t.Context(), protocol.ChatsParams{IDs: lists.Map(chats, func(c *cursortest.Chat) string { return c.ID })})
}

func (w *opikWorld) setExcluded(c *cursortest.Chat, excluded bool) {
	w.t.Helper()
	_, err := w.app.ExcludeFromOpik(w.t.Context(), protocol.ExcludeParams{IDs: []string{c.ID}, Excluded: excluded})
	apptest.Must(w.t, err)
}

func projectsOf(places []protocol.OpikSettings) string {
	return strings.Join(lists.Map(places, func(place protocol.OpikSettings) string { return place.Project }), ", ")
}

// heldIn names the projects that a chat's row says it is in.
func (w *opikWorld) heldIn(c *cursortest.Chat) string { return projectsOf(w.Show(w.app, c.ID).InOpik) }

func wantWords(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error that says %q", err, word)
		}
	}
}

func TestRemovalGoesWhereverTheChatWent(t *testing.T) {
	for name, older := range map[string]bool{"the thread route": false, "the fallback": true} {
		t.Run(name, func(t *testing.T) {
			w := newOpikWorld(t)
			w.server.Change(func(o *opiktest.Options) { o.NoThreadCalls = older })
			c, kept := w.Chat("tax").Turn("Go"), w.Chat("kept").Turn("Go")
			w.sync(protocol.SyncParams{Project: "alpha"})
			w.sync(protocol.SyncParams{Project: "two words"})
			never := w.Chat("never").Turn("Go")
			apptest.Equal(t, []any{w.state(c), w.heldIn(c)}, []any{protocol.SyncState(""), "alpha, two words"})
			thread, err := w.app.GetOpikThread(t.Context(), protocol.ChatParams{ID: c.ID})
			apptest.Must(t, err)
			apptest.Equal(t, strings.Contains(thread.URL, "/traces?"), true)

			removal, err := w.remove(c, never)
			apptest.Must(t, err)
			apptest.Equal(t, []any{removal.Deleted, removal.Absent, projectsOf(removal.From)}, []any{[]string{c.ID}, []string{never.ID}, "alpha, two words"})
			apptest.Equal(t, []any{len(w.server.Traces()), len(w.server.Thread(kept.ID))}, []any{2, 2})
			apptest.Equal(t, []any{w.state(c), w.state(never), w.heldIn(c)}, []any{protocol.SyncExcluded, protocol.SyncExcluded, ""})
		})
	}
}

func TestRemovalFromAFormerServerSendsItNoKeyThatIsForAnother(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("Go")
	w.sync(protocol.SyncParams{})
	key := w.Env["OPIK_API_KEY"]
	other := opiktest.ForTest(t, opiktest.Options{Key: "the-other-key"})
	w.Env["OPIK_URL_OVERRIDE"], w.Env["OPIK_API_KEY"] = other.URL, "the-other-key"
	w.sync(protocol.SyncParams{Project: "beta"})
	w.server.TakeRequests()

	_, err := w.remove(c)
	wantProblemKind(t, err, protocol.ProblemOpikKey)
	wantWords(t, err, `1 chat is still in the project "cursor" of the workspace "default" at `+w.server.URL, `Deleting from the project "beta"`)
	headers := lists.Map(w.server.TakeRequests(), func(request opiktest.Request) string { return request.Header.Get("Authorization") })
	apptest.Equal(t, []any{headers, len(other.Traces()), w.heldIn(c)}, []any{[]string{""}, 0, "cursor"})

	w.writeOpikConfig("[opik]\nurl_override = " + w.server.URL + "\napi_key = " + key + "\n")
	_, err = w.remove(c)
	apptest.Must(t, err)
	apptest.Equal(t, []any{len(w.server.Traces()), w.heldIn(c)}, []any{0, ""})
	for _, request := range other.TakeRequests() {
		apptest.Equal(t, request.Header.Get("Authorization"), "the-other-key")
	}
}

func TestARowSaysThatAChatIsStillInOpik(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("Go")
	w.sync(protocol.SyncParams{})
	w.setExcluded(c, true)
	apptest.Equal(t, []any{w.state(c), w.heldIn(c)}, []any{protocol.SyncExcluded, "cursor"})

	w.server.SetFaults(opiktest.Fault{Match: "delete", Status: 400})
	_, err := w.remove(c)
	wantWords(t, err, `still in the project "cursor"`)
	apptest.Equal(t, []any{w.state(c), w.heldIn(c)}, []any{protocol.SyncExcluded, "cursor"})
	w.setExcluded(c, false)
	apptest.Equal(t, []any{w.state(c), w.heldIn(c)}, []any{protocol.SyncState(""), "cursor"})

	delete(w.Env, "OPIK_URL_OVERRIDE")
	delete(w.Env, "OPIK_API_KEY")
	w.server.Change(func(o *opiktest.Options) { o.Key = "" })
	_, err = w.remove(c)
	apptest.Must(t, err)
	apptest.Equal(t, []any{len(w.server.Traces()), w.heldIn(c)}, []any{0, ""})
}

func TestATraceWithoutItsSpansCountsAsInOpik(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("Go")
	w.server.SetFaults(opiktest.Fault{Match: "spans/batch", Status: 402})
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{IDs: []string{c.ID}, Project: "alpha"})
	wantProblemKind(t, err, protocol.ProblemOpikQuota)
	apptest.Equal(t, []any{len(w.server.Traces()), w.heldIn(c)}, []any{1, "alpha"})
	_, err = w.remove(c)
	apptest.Must(t, err)
	apptest.Equal(t, len(w.server.Traces()), 0)
}

func TestAProjectThatCannotBeCheckedIsNamed(t *testing.T) {
	w := newOpikWorld(t)
	sent := w.Chat("sent").Turn("Go")
	w.sync(protocol.SyncParams{Project: "alpha"})
	never := w.Chat("never").Turn("Go")
	w.server.SetFaults(slices.Repeat([]opiktest.Fault{{Match: "GET /traces", Status: 400}}, 2)...)

	removal, err := w.remove(sent)
	apptest.Must(t, err)
	apptest.Equal(t, []any{len(w.server.Traces()), len(removal.Warnings)}, []any{0, 1})
	_, err = w.remove(never)
	wantWords(t, err, `no record of sending to the project "cursor"`)
}
