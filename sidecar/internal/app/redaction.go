package app

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/redact"
)

// redactor hides our own tokens, the user's patterns, and the values in the .env files of the roots' repositories.
// It reads those files, so make one for each request and not for each chat. If it fails, send nothing.
func (a *App) redactor(ctx context.Context, roots ...string) (*redact.Redactor, error) {
	choices, err := a.privacyChoices(ctx)
	if err != nil {
		return nil, err
	}
	roots = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(roots))), func(root string) bool { return root == "" })
	checkouts, err := a.index.Links.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	secrets := a.ownSecrets(ctx)
	for _, root := range withWorktrees(roots, checkouts) {
		values, err := a.envSecrets(ctx, location.Parse(root))
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, values...)
	}
	r, err := redact.New(redact.Options{Secrets: secrets, Patterns: choices.Patterns, Home: a.config.Home, Roots: roots})
	if err != nil {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "nothing was sent: %v. Remove it with `backstory privacy remove-pattern`.", err)
	}
	return r, nil
}

// ownSecrets are the tokens and keys that Backstory itself could use.
func (a *App) ownSecrets(ctx context.Context) []string {
	return slices.Concat(a.forgeSecrets(ctx), a.opikSecrets(ctx))
}

// withWorktrees adds the other checkouts of the same repositories, since a new worktree seldom has a .env of its own.
func withWorktrees(roots []string, checkouts []*linkdb.Checkout) []string {
	repos := map[int64]bool{}
	for _, checkout := range checkouts {
		repos[checkout.Repo] = repos[checkout.Repo] || slices.Contains(roots, string(checkout.Root))
	}
	all := slices.Clone(roots)
	for _, checkout := range checkouts {
		if repos[checkout.Repo] && !checkout.Gone && !slices.Contains(all, string(checkout.Root)) {
			all = append(all, string(checkout.Root))
		}
	}
	return all
}
