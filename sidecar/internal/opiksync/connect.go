package opiksync

import (
	"cmp"
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/opik"
)

// inUse is the destination in use, found without waiting for the editor's key. It is zero if the settings are bad.
func (s *Syncer) inUse(ctx context.Context) opik.Config {
	sources := s.Sources(ctx)
	sources.SavedKeys = nil
	config, err := opik.Resolve(sources)
	if err != nil {
		return opik.Config{}
	}
	return config
}

// connectedOpik fails unless the user has named a server or a key.
func connectedOpik(sources opik.Sources) (opik.Config, error) {
	config, err := opik.Resolve(sources)
	if err == nil && !config.Configured {
		err = protocol.NewProblem(protocol.ProblemOpikNotConnected,
			"Opik is not connected. "+advice.ConnectOpik+".")
	}
	return config, err
}

// connect sends nothing yet.
func (s *Syncer) connect(sources opik.Sources) (opik.Config, *opik.Client, error) {
	config, err := connectedOpik(sources)
	if err != nil {
		return config, nil, err
	}
	transport, err := s.HTTP()
	if err != nil {
		return config, nil, err
	}
	return config, opik.NewClient(config, transport, clock.Real(s.Now)), nil
}

// DetectOpik tells which connection the settings, the environment and ~/.opik.config describe. It sends nothing.
func (s *Syncer) DetectOpik(ctx context.Context, _ protocol.None) (protocol.OpikConnection, error) {
	config, err := opik.Resolve(s.Sources(ctx))
	if err != nil {
		// Not a failure, so that the user can go on to connect afresh.
		s.Warn(*protocol.AsProblem(err))
		return protocol.OpikConnection{}, nil
	}
	return config.Connection(), nil
}

// VerifyOpik tries a connection, and answers with it as it should be saved. With no URL, it tries the one in use.
func (s *Syncer) VerifyOpik(ctx context.Context, params protocol.VerifyOpikParams) (protocol.OpikConnection, error) {
	sources := s.Sources(ctx)
	if params.URL != "" {
		sources.Explicit.URL, sources.Explicit.Workspace = params.URL, ""
	}
	sources.Explicit.Workspace = cmp.Or(params.Workspace, sources.Explicit.Workspace)
	sources.Explicit.Project = cmp.Or(params.Project, sources.Explicit.Project)
	sources.Key = params.Key
	config, client, err := s.connect(sources)
	if err != nil {
		return protocol.OpikConnection{}, err
	}
	return config.Connection(), client.Verify(ctx)
}

// GetOpikThread gives the address of a chat's thread: in the project in use, or else in another that holds it.
func (s *Syncer) GetOpikThread(ctx context.Context, params protocol.ChatParams) (protocol.ThreadResult, error) {
	id, err := s.resolveThread(ctx, params.ID)
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	held, err := s.holders(ctx, []string{id})
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	if len(held[id]) == 0 {
		return protocol.ThreadResult{}, protocol.NewProblem(protocol.ProblemNotFound, "This chat is not in Opik. Sync it first.")
	}
	inUse := s.inUse(ctx)
	destination := held[id][max(slices.Index(held[id], inUse.Destination()), 0)]
	url, err := s.threadURL(ctx, destination, id, true)
	return protocol.ThreadResult{URL: url}, err
}

// ThreadURL is "" for a chat that is not in the project in use. It asks the server at most once for each project.
func (s *Syncer) ThreadURL(ctx context.Context, chatID string) (string, error) {
	destination := s.inUse(ctx).Destination()
	statuses, err := s.Store.ThreadStatuses(ctx, destination, []string{chatID})
	if err != nil || !statuses[chatID].Arrived {
		return "", err
	}
	return s.threadURL(ctx, destination, chatID, false)
}

// threadURL can refresh the project's page, since a project that is deleted and made again has a new id.
func (s *Syncer) threadURL(ctx context.Context, destination, chatID string, refresh bool) (string, error) {
	setting := "opik.page " + destination
	var page opik.ProjectPage
	if err := s.Store.Setting(ctx, setting, &page); err != nil {
		return "", err
	}
	if page != "" && !refresh {
		return page.Thread(chatID), nil
	}
	var fresh opik.ProjectPage
	_, client, err := s.connectTo(ctx, placeOf(destination, s.inUse(ctx)))
	if err == nil {
		fresh, err = client.ProjectPage(ctx)
	}
	switch {
	case err == nil:
		return fresh.Thread(chatID), s.Store.SetSetting(ctx, setting, fresh)
	case page != "" && !protocol.IsProblem(err, protocol.ProblemNotFound):
		return page.Thread(chatID), nil
	}
	return "", err
}

// CheckConnected fails unless the user has named a server or a key.
func (s *Syncer) CheckConnected(ctx context.Context) error {
	_, err := connectedOpik(s.Sources(ctx))
	return err
}
