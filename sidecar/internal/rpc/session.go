package rpc

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/app"
)

func takesEffectInOrder(method string) bool {
	return method == string(protocol.Initialize) || method == string(protocol.SetFolders) || method == string(protocol.Configure)
}

func (s *server) registerSession() {
	handleRaw(s, protocol.Initialize, s.initialize)
	handleService(s, protocol.SetFolders, func(_ context.Context, service *app.Service, params protocol.FoldersParams) (protocol.None, error) {
		service.SetFolders(params.Folders)
		return protocol.None{}, nil
	})
	handleService(s, protocol.Configure, func(ctx context.Context, service *app.Service, settings protocol.Settings) (protocol.None, error) {
		service.Reconfigure(ctx, settings)
		return protocol.None{}, nil
	})
	handleService(s, protocol.RemoveAllData, func(ctx context.Context, service *app.Service, _ protocol.None) (protocol.None, error) {
		return protocol.None{}, service.RemoveAllData(ctx)
	})
}

func (s *server) initialize(_ context.Context, params protocol.InitializeParams) (protocol.InitializeResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.service != nil {
		return protocol.InitializeResult{}, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "initialize was already sent"}
	}
	client := &editor{conn: s.conn, holdsSecrets: params.Settings != nil}
	config := s.config
	config.CursorDir = cmp.Or(params.CursorDir, config.CursorDir)
	config.Editor, config.Progress = client, client.progress
	config.Warn = func(problem protocol.Problem) { slog.Warn(advice.ForEditor(problem.Message)) }
	service, err := app.NewService(config)
	if err != nil {
		return protocol.InitializeResult{}, err
	}
	if params.Settings != nil {
		service.Configure(*params.Settings)
	}
	service.SetFolders(params.Folders)
	s.service = service
	s.background.Go(func() { service.Watch(s.lifetime) })
	if params.Heartbeat {
		s.background.Go(func() { client.beat(s.lifetime) })
	}
	return protocol.InitializeResult{Version: config.Version, DataDir: service.DataDir()}, nil
}
