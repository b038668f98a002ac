// E2eworld gives the extension's end-to-end tests the same agents' stores, repositories and stand-in servers that the Go
// tests use. It takes a home folder, and answers extension/e2e/rig/world.ts over JSON-RPC until its input ends.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/sourcegraph/jsonrpc2"
)

type stdio struct {
	io.ReadCloser
	io.Writer
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: e2eworld HOME")
	}
	w := newWorld(os.Args[1])
	methods := map[string]func(params) any{
		"env": w.env, "reachPresent": w.reachPresent, "repo": w.repo, "git": w.git,
		"silenceGitHub": w.silenceGitHub, "appendToComments": w.appendToComments,
		"chat": w.chat, "add": w.add, "stream": w.stream, "rewind": w.rewind, "claudeTurn": w.claudeTurn,
		"openPullRequest": w.openPullRequest, "comments": w.comments, "traces": w.traces, "throttleOpik": w.throttleOpik,
		"now": w.now, "setOpikDown": w.setOpikDown, "anotherOpik": w.anotherOpik, "reviewersToken": reviewersToken,
	}
	// The handler runs on the read loop, one request at a time, so the world needs no lock.
	handler := jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		return call(methods[request.Method], request)
	})
	stream := jsonrpc2.NewBufferedStream(stdio{os.Stdin, os.Stdout}, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, handler).DisconnectNotify()
	w.close()
}

// call turns a panic, which is how the world fails, into the request's error.
func call(method func(params) any, request *jsonrpc2.Request) (result any, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s: %v", request.Method, failure)
		}
	}()
	var p params
	if err := json.Unmarshal(*request.Params, &p); err != nil {
		return nil, err
	}
	return method(p), nil
}
