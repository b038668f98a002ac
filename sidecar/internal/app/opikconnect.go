package app

import (
	"cmp"
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/opik"
)

func (a *App) opikSources(ctx context.Context) opik.Sources {
	return opik.Sources{
		Explicit: a.settings().Opik, Getenv: a.config.Getenv, Home: a.config.Home,
		SavedKeys: func(host string) []string { return a.secrets(ctx, protocol.SecretOpik, host) },
	}
}

// opikDestination names the ledger in use, without waiting for the editor's key. It is "" if the settings are bad.
func (a *App) opikDestination(ctx context.Context) string {
	sources := a.opikSources(ctx)
	sources.SavedKeys = nil
	config, err := opik.Resolve(sources)
	if err != nil {
		return ""
	}
	return config.Destination()
}

// opikConfig fails unless the user has named a server or a key. A project, if given, replaces the usual one.
func (a *App) opikConfig(ctx context.Context, project string) (opik.Config, error) {
	sources := a.opikSources(ctx)
	sources.Explicit.Project = cmp.Or(project, sources.Explicit.Project)
	return connectedOpik(sources)
}

func connectedOpik(sources opik.Sources) (opik.Config, error) {
	config, err := opik.Resolve(sources)
	if err == nil && !config.Configured {
		err = protocol.NewProblem(protocol.ProblemOpikNotConnected,
			`Opik is not connected. Set OPIK_API_KEY for Opik Cloud or OPIK_URL_OVERRIDE for your own server, or run "Backstory: Connect to Opik" in the editor.`)
	}
	return config, err
}

func (a *App) opikClient(config opik.Config) (*opik.Client, error) {
	transport, err := a.httpClient()
	if err != nil {
		return nil, err
	}
	return opik.NewClient(config, transport, clock.Real(a.config.Now)), nil
}

// opikSecrets lists every key that we know of, for the redactor.
func (a *App) opikSecrets(ctx context.Context) []string {
	return a.opikSources(ctx).Keys()
}

// DetectOpik tells which connection the settings, the environment and ~/.opik.config describe. It sends nothing.
func (a *App) DetectOpik(ctx context.Context, _ protocol.None) (protocol.OpikConnection, error) {
	config, err := opik.Resolve(a.opikSources(ctx))
	if err != nil {
		// Not a failure, so that the user can go on to connect afresh.
		a.warn(*protocol.AsProblem(err))
		return protocol.OpikConnection{}, nil
	}
	return config.Connection(), nil
}

// VerifyOpik tries a connection, and answers with it as it should be saved. With no URL, it tries the one in use.
func (a *App) VerifyOpik(ctx context.Context, params protocol.VerifyOpikParams) (protocol.OpikConnection, error) {
	sources := a.opikSources(ctx)
	if params.URL != "" {
		sources.Explicit.URL, sources.Explicit.Workspace = params.URL, ""
	}
	sources.Explicit.Workspace = cmp.Or(params.Workspace, sources.Explicit.Workspace)
	sources.Explicit.Project = cmp.Or(params.Project, sources.Explicit.Project)
	sources.Key = params.Key
	config, err := connectedOpik(sources)
	if err != nil {
		return protocol.OpikConnection{}, err
	}
	client, err := a.opikClient(config)
	if err == nil {
		err = client.Verify(ctx)
	}
	return config.Connection(), err
}

// GetOpikThread gives the address of a chat's thread.
func (a *App) GetOpikThread(ctx context.Context, params protocol.ChatParams) (protocol.ThreadResult, error) {
	id, err := a.resolveThread(ctx, params.ID)
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	url, err := a.threadURL(ctx, id, true)
	if err == nil && url == "" {
		err = protocol.NewProblem(protocol.ProblemNotFound, "This chat is not in Opik. Sync it first.")
	}
	return protocol.ThreadResult{URL: url}, err
}

// opikThreadURL is "" for a chat that is not in Opik. It asks the server at most once for each project.
func (a *App) opikThreadURL(ctx context.Context, chatID string) (string, error) {
	return a.threadURL(ctx, chatID, false)
}

// threadURL can refresh the project's page, since a project that is deleted and made again has a new id.
func (a *App) threadURL(ctx context.Context, chatID string, refresh bool) (string, error) {
	destination := a.opikDestination(ctx)
	statuses, err := a.index.ThreadStatuses(ctx, destination, []string{chatID})
	if err != nil || !statuses[chatID].Arrived {
		return "", err
	}
	setting := "opik.page " + destination
	var page opik.ProjectPage
	if err := a.index.Setting(ctx, setting, &page); err != nil {
		return "", err
	}
	if page != "" && !refresh {
		return page.Thread(chatID), nil
	}
	fresh, err := a.lookUpProjectPage(ctx)
	switch {
	case err == nil:
		return fresh.Thread(chatID), a.index.SetSetting(ctx, setting, fresh)
	case page != "" && protocol.AsProblem(err).Kind != protocol.ProblemNotFound:
		return page.Thread(chatID), nil
	}
	return "", err
}

func (a *App) lookUpProjectPage(ctx context.Context) (opik.ProjectPage, error) {
	config, err := a.opikConfig(ctx, "")
	if err != nil {
		return "", err
	}
	client, err := a.opikClient(config)
	if err != nil {
		return "", err
	}
	return client.ProjectPage(ctx)
}
