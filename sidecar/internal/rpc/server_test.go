package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
)

func TestASlowRequestBlocksNoOtherAndCanBeCancelled(t *testing.T) {
	s := newServer(app.Config{})
	handleRaw(s, protocol.Request[protocol.None, int]("slow"), func(ctx context.Context, _ protocol.None) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	})
	w := connectTo(t, s)
	slow, err := w.conn.DispatchCall(t.Context(), "slow", nil, jsonrpc2.PickID(jsonrpc2.ID{Num: 77}))
	apptest.Must(t, err)
	apptest.Equal(t, w.failureCode("no/such", nil), jsonrpc2.CodeMethodNotFound)

	apptest.Must(t, w.conn.Notify(t.Context(), "$/cancelRequest", map[string]int{"id": 77}))
	failure, _ := errors.AsType[*jsonrpc2.Error](slow.Wait(t.Context(), nil))
	apptest.Equal(t, failure.Code, codeCancelled)
}

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	s := newServer(apptest.New(t).Config())
	handleRaw(s, protocol.Request[protocol.None, int]("panic"), func(context.Context, protocol.None) (int, error) { panic("a bug") })
	w := connectTo(t, s)
	apptest.Equal(t, w.failureCode("panic", nil), jsonrpc2.CodeInternalError)
	apptest.Equal(t, request(w, protocol.Initialize, protocol.InitializeParams{}).Version, "test")
}

func TestWrongRequestsGetTheirOwnCodes(t *testing.T) {
	w := connectTo(t, newServer(apptest.New(t).Config()))
	apptest.Equal(t, w.failureCode(string(protocol.ListChats), nil), codeNotInitialized)
	request(w, protocol.Initialize, protocol.InitializeParams{})
	apptest.Equal(t, w.failureCode(string(protocol.Initialize), nil), jsonrpc2.CodeInvalidRequest)
	apptest.Equal(t, w.failureCode(string(protocol.ListChats), []string{"folder"}), jsonrpc2.CodeInvalidParams)
	apptest.Equal(t, w.failureCode(string(protocol.GetOutline), protocol.OutlineParams{ID: "unknown"}), codeFailed)
}

func TestABadMessageIsRefusedAndTheNextIsAnswered(t *testing.T) {
	oversized := `{"jsonrpc":"2.0","id":5,"method":"chats/list","params":{"folder":"` + strings.Repeat("x", protocol.MaxMessageBytes) + `"}}`
	for body, want := range map[string]string{
		oversized: `limit is 16 MiB"},"id":5`, `{"id":`: "not valid JSON", `[]`: "not a JSON-RPC request", `{"id":1}`: "not a JSON-RPC request",
	} {
		var in, out bytes.Buffer
		for _, message := range []string{body, `{"jsonrpc":"2.0","id":6,"method":"no/such"}`} {
			fmt.Fprintf(&in, "content-length: %d\r\n\r\n%s", len(message), message)
		}
		apptest.Must(t, Serve(t.Context(), &in, &out, app.Config{}))
		if !strings.Contains(out.String(), want) || !strings.Contains(out.String(), "there is no method") {
			t.Errorf("after %.30s the answers were %s", body, out.String())
		}
	}
}

func TestInputWithoutFramesEndsTheServerWithTheCause(t *testing.T) {
	err := Serve(t.Context(), strings.NewReader("hello\r\n\r\n"), new(bytes.Buffer), app.Config{})
	if err == nil || !strings.Contains(err.Error(), "Content-Length") {
		t.Errorf("got %v", err)
	}
}
