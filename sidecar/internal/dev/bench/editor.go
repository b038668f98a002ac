package main

import (
	"context"
	"io"
	"os/exec"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
)

// editor is the extension's side of a running sidecar.
type editor struct {
	process *exec.Cmd
	conn    *jsonrpc2.Conn
	folder  string
	changed chan struct{}
}

func (b bench) startEditor() *editor {
	e := &editor{process: b.command("serve"), folder: b.repo(0).Root, changed: make(chan struct{}, 1)}
	in, err := e.process.StdinPipe()
	check(err)
	out, err := e.process.StdoutPipe()
	check(err)
	check(e.process.Start())
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{out, in}
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), e)
	check(e.conn.Call(context.Background(), string(protocol.Initialize), protocol.InitializeParams{Folders: []string{e.folder}}, nil))
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if request.Method == string(protocol.ChatsChanged) && len(e.changed) == 0 {
		e.changed <- struct{}{}
	}
}

// until lists now, and again after each change, until the answer satisfies holds.
func (e *editor) until(holds func(protocol.ListResult) bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	for {
		var list protocol.ListResult
		check(e.conn.Call(ctx, string(protocol.ListChats), protocol.ListParams{Folder: e.folder}, &list))
		if holds(list) {
			return
		}
		select {
		case <-e.changed:
		case <-ctx.Done():
			check(ctx.Err())
		}
	}
}

// cpuOf lets the sidecar come to rest, and returns the CPU seconds that it then uses during work.
func (e *editor) cpuOf(work func()) float64 {
	time.Sleep(4 * time.Second)
	before := cpuSeconds(e.process.Process.Pid)
	work()
	return cpuSeconds(e.process.Process.Pid) - before
}

func (e *editor) close() {
	_ = e.conn.Close()
	check(e.process.Wait())
}
