package app

import (
	"context"
	"fmt"
	"slices"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

func (a *App) forgeOptions() forge.Options {
	return forge.Options{
		Hosts: a.settings().ForgeHosts, SSHHosts: a.settings().SSHHosts,
		Getenv: a.config.Getenv, Home: a.config.Home, GhToken: a.ghToken, Waiting: a.config.Warn,
		SavedTokens: func(ctx context.Context, host string) []string { return a.secrets(ctx, protocol.SecretForge, host) },
	}
}

func (a *App) forges() (_ *forge.Client, err error) {
	options := a.forgeOptions()
	options.HTTP, err = a.httpClient()
	return forge.New(options), err
}

func (a *App) findPull(ctx context.Context, query forge.Query) (*forge.PullRequest, error) {
	forges, err := a.forges()
	if err != nil {
		return nil, err
	}
	return forges.Find(ctx, query)
}

func (a *App) ghToken(ctx context.Context, host string) string {
	program, err := gitlink.FindProgram("gh", a.settings().GhPath)
	if err != nil {
		if a.settings().GhPath != "" {
			a.warn(*protocol.NewProblem(protocol.ProblemInvalid, "Cannot run gh (%v); correct the setting that names it.", err))
		}
		return ""
	}
	token := forge.GhToken(ctx, program, host)
	if token != "" {
		a.ghTokens.Store(token, true)
	}
	return token
}

// ownSecrets are the tokens and keys that Backstory itself could use. It does not run gh, which may open a keychain,
// but knows what gh has given.
func (a *App) ownSecrets(ctx context.Context) []string {
	secrets := slices.Concat(forge.New(a.forgeOptions()).Secrets(ctx), a.opikSources(ctx).Keys())
	for token := range a.ghTokens.Range {
		secrets = append(secrets, fmt.Sprint(token))
	}
	return secrets
}

// access changes when a request could go to another place, or with another token.
func (a *App) access(ctx context.Context) any {
	return []any{lists.Distinct(a.ownSecrets(ctx)), a.settings()}
}

func (a *App) opikSources(ctx context.Context) opik.Sources {
	return opik.Sources{
		Explicit: a.settings().Opik, Getenv: a.config.Getenv, Home: a.config.Home,
		SavedKeys: func(host string) []string { return a.secrets(ctx, protocol.SecretOpik, host) },
	}
}

// secrets returns what the editor holds for a host. An editor that does not answer holds nothing.
func (a *App) secrets(ctx context.Context, kind protocol.SecretKind, host string) []string {
	values, _ := a.config.Editor.Secrets(ctx, kind, host)
	return values
}
