package opiksync_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/opiksync"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/source"
)

// archived is a catalog with no agent or git behind it.
type archived struct{ *catalog.Catalog }

func (archived) CatchUp(context.Context) error                       { return nil }
func (archived) Reread(_ context.Context, id string) (string, error) { return id, nil }

func TestASyncerAloneSendsEachTurnOnceThroughItsGate(t *testing.T) {
	x, err := index.Open(t.Context(), t.TempDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	tax := &chat.Chat{ID: "tax", Source: chat.SourceIDE, Turns: []chat.Turn{{ID: "first", Prompt: "Try heron-lantern", StartedAt: time.Now()}}}
	apptest.Must(t, x.SaveReads(t.Context(), []index.Read{{ChatID: tax.ID, At: time.Now(), Result: source.Result{Chat: tax}}}))
	server, home := opiktest.ForTest(t, opiktest.Options{}), t.TempDir()
	syncer := opiksync.Syncer{
		Store: x, Links: x.Links, Catalog: archived{&catalog.Catalog{Index: x}}, Gate: outbound.Standalone(home, "heron-lantern"),
		Sources: func(context.Context) opik.Sources {
			return opik.Sources{Explicit: protocol.OpikSettings{URL: server.URL}, Home: home, Getenv: func(string) string { return "" }}
		},
		HTTP: func() (*http.Client, error) { return http.DefaultClient, nil },
		Now:  time.Now, Progress: func(int, int) {}, Notify: func() {},
	}

	for _, wantSent := range []int{1, 0} {
		result, err := syncer.Sync(t.Context(), protocol.SyncParams{IDs: []string{tax.ID}})
		apptest.Must(t, err)
		apptest.Equal(t, result.Sent, wantSent)
		apptest.Equal(t, server.Prompts(tax.ID), []string{"Try " + outbound.Placeholder})
	}
}
