// Package rpc is the front end for the extension: JSON-RPC on a pair of streams.
package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/app"
)

// Error codes beyond JSON-RPC's own, as in LSP.
const (
	codeNotInitialized = -32002
	codeCancelled      = -32800
	codeFailed         = -32803
)

// gracePeriod is how long work may go on after the input has ended, and again after it is cancelled.
const gracePeriod = time.Second

type method func(ctx context.Context, params json.RawMessage) (any, error)

type server struct {
	config  app.Config
	methods map[string]method
	// lifetime ends with the connection.
	lifetime context.Context
	conn     *jsonrpc2.Conn
	ready    chan struct{} // closed once conn is set

	requests, background sync.WaitGroup
	// lastTick is closed when the latest attach/choose has been answered. Only the read loop uses it.
	lastTick chan struct{}

	mu      sync.Mutex
	service *app.Service
	cancels map[jsonrpc2.ID]context.CancelFunc
}

// Serve answers requests until in or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, config app.Config) error {
	return newServer(config).serve(ctx, in, out)
}

func newServer(config app.Config) *server {
	s := &server{config: config, methods: map[string]method{}, cancels: map[jsonrpc2.ID]context.CancelFunc{}, ready: make(chan struct{})}
	s.register()
	return s
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.lifetime = ctx
	frames := &stream{in: bufio.NewReader(in), out: out, atEnd: func() { waitBriefly(&s.requests) }}
	s.conn = jsonrpc2.NewConn(ctx, frames, s)
	close(s.ready)
	select {
	case <-s.conn.DisconnectNotify():
	case <-ctx.Done():
	}
	cancel()
	// Work that does not stop in time is left to die with the process, which the index survives.
	if service := s.currentService(); service != nil && waitBriefly(&s.background) {
		_ = service.Close()
	}
	return frames.err()
}

func waitBriefly(group *sync.WaitGroup) (ended bool) {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
		return true
	case <-time.After(gracePeriod):
		return false
	}
}

func (s *server) currentService() *app.Service {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.service
}

// Handle runs on the read loop. So it only starts a request, apart from those that set the session up,
// which take no time and must take effect in order.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	<-s.ready
	switch {
	case request.Method == "$/cancelRequest":
		s.cancel(request)
	case request.Notif:
	case takesEffectInOrder(request.Method):
		s.answer(ctx, request)
	default:
		ctx, cancel := context.WithCancel(ctx)
		s.mu.Lock()
		s.cancels[request.ID] = cancel
		s.mu.Unlock()
		answer := func() {
			defer s.release(request.ID)
			s.answer(ctx, request)
		}
		if request.Method == string(protocol.ChooseAttach) {
			answer = s.afterEarlierTicks(answer)
		}
		s.requests.Go(answer)
	}
}

// afterEarlierTicks keeps ticks in the order of their clicks, so that the editor can send each without waiting.
// They cannot run on the read loop, since finding a folder on another machine needs the editor's answers.
func (s *server) afterEarlierTicks(answer func()) func() {
	earlier, saved := s.lastTick, make(chan struct{})
	s.lastTick = saved
	return func() {
		defer close(saved)
		if earlier != nil {
			<-earlier
		}
		answer()
	}
}

func (s *server) cancel(request *jsonrpc2.Request) {
	var params struct {
		ID jsonrpc2.ID `json:"id"`
	}
	if request.Params != nil && json.Unmarshal(*request.Params, &params) == nil {
		s.release(params.ID)
	}
}

func (s *server) release(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel, ok := s.cancels[id]; ok {
		cancel()
		delete(s.cancels, id)
	}
}

func (s *server) answer(ctx context.Context, request *jsonrpc2.Request) {
	result, err := s.call(ctx, request)
	response := &jsonrpc2.Response{ID: request.ID, Result: &result}
	if err != nil {
		response = &jsonrpc2.Response{ID: request.ID, Error: wireError(ctx, err)}
	}
	_ = s.conn.SendResponse(context.WithoutCancel(ctx), response) // fails only when the editor is gone
}

func (s *server) call(ctx context.Context, request *jsonrpc2.Request) (encoded json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "method", request.Method, "cause", cause, "stack", string(debug.Stack()))
			err = &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: fmt.Sprintf("%s failed because of a bug in Backstory (%v); please report it", request.Method, cause)}
		}
	}()
	run, ok := s.methods[request.Method]
	if !ok {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf("there is no method %q", request.Method)}
	}
	params := json.RawMessage("{}")
	if request.Params != nil {
		params = *request.Params
	}
	result, err := run(ctx, params)
	if err != nil {
		return nil, err
	}
	encoded, err = json.Marshal(result)
	if encoded = inEditorsWords(encoded); len(encoded) > protocol.MaxMessageBytes-envelopeBytes {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "the answer to %s would pass the limit of 16 MiB; ask for fewer chats, or use the command line", request.Method)
	}
	return encoded, err
}

const envelopeBytes = 1024

func wireError(ctx context.Context, err error) *jsonrpc2.Error {
	if ours, ok := err.(*jsonrpc2.Error); ok { //nolint:errorlint // one that is wrapped came from the editor
		return ours
	}
	if ctx.Err() != nil {
		return &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"}
	}
	problem := protocol.AsProblem(err)
	problem.Message = advice.ForEditor(problem.Message)
	failure := &jsonrpc2.Error{Code: codeFailed, Message: problem.Message}
	failure.SetError(problem)
	return failure
}
