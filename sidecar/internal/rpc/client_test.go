package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

// window is the extension's side of a server in this process.
type window struct {
	t       *testing.T
	conn    *jsonrpc2.Conn
	folder  string
	changed chan struct{}
	beats   chan struct{}
	ended   chan struct{}
	// remote answers editor/readFile. Set it before initialize.
	remote func(uri string) protocol.FileResult
	// remoteListing answers editor/readDirectory.
	remoteListing protocol.DirectoryResult
}

func connectTo(t *testing.T, s *server) *window {
	ours, theirs := net.Pipe()
	w := &window{t: t, changed: make(chan struct{}, 1), beats: make(chan struct{}, 1), ended: make(chan struct{})}
	go func() {
		defer close(w.ended)
		_ = s.serve(context.Background(), theirs, theirs)
	}()
	w.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(ours, jsonrpc2.VSCodeObjectCodec{}), w)
	t.Cleanup(w.close)
	return w
}

func openWindow(t *testing.T, world *apptest.World, folder string) *window {
	w := connectTo(t, newServer(world.Config()))
	w.folder = folder
	request(w, protocol.Initialize, protocol.InitializeParams{Folders: []string{folder}})
	return w
}

func (w *window) Handle(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	var file protocol.FileParams
	if message.Method == string(protocol.ReadFile) && w.remote != nil && json.Unmarshal(*message.Params, &file) == nil {
		// A pipe has no buffer, so a reply from the read loop could wait for ever.
		go func() { _ = conn.Reply(ctx, message.ID, w.remote(file.URI)) }()
	}
	if message.Method == string(protocol.ReadDirectory) {
		go func() { _ = conn.Reply(ctx, message.ID, w.remoteListing) }()
	}
	if message.Method == string(protocol.ChatsChanged) && len(w.changed) == 0 {
		w.changed <- struct{}{}
	}
	if message.Method == string(protocol.Heartbeat) && len(w.beats) == 0 {
		w.beats <- struct{}{}
	}
}

func (w *window) close() {
	_ = w.conn.Close()
	<-w.ended
}

func request[P, R any](w *window, name protocol.Request[P, R], params P) (result R) {
	w.t.Helper()
	apptest.Must(w.t, w.conn.Call(w.t.Context(), string(name), params, &result))
	return result
}

// failureCode makes a call that must fail.
func (w *window) failureCode(name string, params any) int64 {
	w.t.Helper()
	failure, ok := errors.AsType[*jsonrpc2.Error](w.conn.Call(w.t.Context(), name, params, nil))
	if !ok {
		w.t.Fatalf("%s did not fail", name)
	}
	return failure.Code
}

// until lists now, and again after each chats/changed, until the answer satisfies holds.
func (w *window) until(holds func(protocol.ListResult) bool) protocol.ListResult {
	w.t.Helper()
	for deadline := time.After(time.Minute); ; {
		list := request(w, protocol.ListChats, protocol.ListParams{Folder: w.folder})
		if holds(list) {
			return list
		}
		select {
		case <-w.changed:
		case <-deadline:
			w.t.Fatalf("no change led to the expected list; the last was %+v", list)
		}
	}
}

// sees waits for a whole list with these titles and numbers of turns.
func (w *window) sees(want map[string]int) protocol.ListResult {
	w.t.Helper()
	return w.until(func(list protocol.ListResult) bool {
		got := map[string]int{}
		for _, summary := range list.Chats {
			got[summary.Title] = summary.TurnCount
		}
		return !list.Indexing && maps.Equal(got, want)
	})
}

func (w *window) seesProblem(kind protocol.ProblemKind) protocol.ListResult {
	w.t.Helper()
	return w.until(func(list protocol.ListResult) bool { return len(list.Problems) > 0 && list.Problems[0].Kind == kind })
}
