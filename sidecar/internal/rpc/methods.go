package rpc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/app"
)

func (s *server) register() {
	s.registerSession()

	handle(s, protocol.ListChats, (*app.App).ListChats)
	handle(s, protocol.SearchChats, (*app.App).SearchChats)
	handle(s, protocol.ForgetChats, (*app.App).ForgetChats)
	handle(s, protocol.UndoForget, (*app.App).UndoForget)
	handle(s, protocol.ForgetAgent, (*app.App).ForgetAgent)
	handle(s, protocol.Doctor, func(a *app.App, ctx context.Context, params protocol.None) (protocol.DoctorResult, error) {
		report, err := a.Doctor(ctx, params)
		report.Text = advice.ForEditor(report.Text)
		return report, err
	})

	handle(s, protocol.Export, (*app.App).Export)
	handle(s, protocol.GetPrivacy, (*app.App).GetPrivacy)
	handle(s, protocol.SetPrivacy, (*app.App).SetPrivacy)
	handle(s, protocol.DetectOpik, (*app.App).DetectOpik)
	handle(s, protocol.VerifyOpik, (*app.App).VerifyOpik)
	handle(s, protocol.PlanSync, (*app.App).PlanSync)
	handle(s, protocol.Sync, (*app.App).Sync)
	handle(s, protocol.SetAutoSync, (*app.App).SetAutoSync)
	handle(s, protocol.ExcludeFromOpik, (*app.App).ExcludeFromOpik)
	handle(s, protocol.RemoveFromOpik, (*app.App).RemoveFromOpik)
	handle(s, protocol.DeleteFromOpik, (*app.App).DeleteFromOpik)
	handle(s, protocol.GetOpikThread, (*app.App).GetOpikThread)

	handle(s, protocol.ListRepositories, (*app.App).ListRepositories)
	handle(s, protocol.ListBranches, (*app.App).ListBranches)
	handle(s, protocol.ListLinkable, (*app.App).ListLinkable)
	handle(s, protocol.ListUnplaced, (*app.App).ListUnplaced)
	handle(s, protocol.Link, (*app.App).Link)
	handle(s, protocol.Unlink, (*app.App).Unlink)
	handle(s, protocol.SetLinks, (*app.App).SetLinks)
	handle(s, protocol.Why, (*app.App).Why)
	handle(s, protocol.Blame, (*app.App).Blame)

	handle(s, protocol.GetOutline, (*app.App).GetOutline)
	handle(s, protocol.GetTurns, (*app.App).GetTurns)
	handle(s, protocol.FindEdit, (*app.App).FindEdit)
	handle(s, protocol.MarkWords, (*app.App).MarkWords)

	handle(s, protocol.PreviewAttach, (*app.App).PreviewAttach)
	handle(s, protocol.ChooseAttach, (*app.App).ChooseAttach)
	handle(s, protocol.CheckPreview, (*app.App).CheckPreview)
	handle(s, protocol.PostAttach, (*app.App).PostAttach)
	handle(s, protocol.Detach, (*app.App).Detach)
	handle(s, protocol.Fetch, (*app.App).Fetch)
	handle(s, protocol.ListFetched, (*app.App).ListFetched)
	handle(s, protocol.ListPulls, (*app.App).ListPulls)
}

// handle serves a method with a use case.
func handle[P, R any](s *server, name protocol.Request[P, R], useCase func(*app.App, context.Context, P) (R, error)) {
	handleService(s, name, func(ctx context.Context, service *app.Service, params P) (R, error) {
		return app.Call(ctx, service, useCase, params)
	})
}

func handleService[P, R any](s *server, name protocol.Request[P, R], run func(context.Context, *app.Service, P) (R, error)) {
	handleRaw(s, name, func(ctx context.Context, params P) (result R, err error) {
		service := s.currentService()
		if service == nil {
			return result, &jsonrpc2.Error{Code: codeNotInitialized, Message: "send initialize first"}
		}
		return run(ctx, service, params)
	})
}

func handleRaw[P, R any](s *server, name protocol.Request[P, R], run func(context.Context, P) (R, error)) {
	s.methods[string(name)] = func(ctx context.Context, encoded json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(encoded, &params); err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: fmt.Sprintf("%s takes one object as its params: %v", name, err)}
		}
		return run(ctx, params)
	}
}
