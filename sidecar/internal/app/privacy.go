package app

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/redact"
)

const privacySetting = "privacy"

// privacyChoices is a stored format: add fields freely, but never rename one.
type privacyChoices struct {
	LocalOnly      bool     `json:"localOnly,omitempty"`
	LocalOnlyRepos []int64  `json:"localOnlyRepos,omitempty"`
	Patterns       []string `json:"patterns,omitempty"`
	// lost means that a repair may have dropped some. The machine is then local-only.
	lost bool
}

// privacyChoices is read anew for each request, so that a change in one process holds in all of them at once.
func (a *App) privacyChoices(ctx context.Context) (choices privacyChoices, err error) {
	if err = a.index.Setting(ctx, privacySetting, &choices); err == nil {
		choices.lost, err = a.index.ChoicesLost(ctx)
	}
	choices.LocalOnly = choices.LocalOnly || choices.lost
	return choices, err
}

func (c privacyChoices) forRepo(repoID int64) protocol.Privacy {
	return protocol.Privacy{
		MachineLocalOnly:    c.LocalOnly,
		RepositoryLocalOnly: slices.Contains(c.LocalOnlyRepos, repoID),
		Patterns:            append([]string{}, c.Patterns...),
	}
}

// refuseLocalOnly fails if a repository's chats may not leave. Repository 0 asks about the machine alone.
func (a *App) refuseLocalOnly(ctx context.Context, repoID int64) error {
	choices, err := a.privacyChoices(ctx)
	switch privacy := choices.forRepo(repoID); {
	case err != nil:
		return err
	case choices.lost:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine was made local-only, because damage to Backstory's files may have lost some of your privacy choices. "+
				"Check `backstory privacy` and the chats that you excluded or forgot, then run `backstory privacy local-only off --machine`.")
	case privacy.MachineLocalOnly:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine is local-only, so no chat leaves it. To change that, run `backstory privacy local-only off --machine`.")
	case privacy.RepositoryLocalOnly:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this repository is local-only, so its chats do not leave the machine. To change that, run `backstory privacy local-only off` in it.")
	default:
		return nil
	}
}

func (a *App) isLocalOnly(ctx context.Context, repoID int64) (bool, error) {
	choices, err := a.privacyChoices(ctx)
	return choices.LocalOnly || slices.Contains(choices.LocalOnlyRepos, repoID), err
}

// GetPrivacy gives the choices that hold for the machine, and for a folder's repository if it is in one.
func (a *App) GetPrivacy(ctx context.Context, params protocol.PrivacyParams) (protocol.Privacy, error) {
	repoID, err := a.repoOfFolder(ctx, params.Folder, false)
	if err != nil {
		return protocol.Privacy{}, err
	}
	choices, err := a.privacyChoices(ctx)
	return choices.forRepo(repoID), err
}

// SetPrivacy makes all of the changes or, if one is refused, none.
func (a *App) SetPrivacy(ctx context.Context, params protocol.SetPrivacyParams) (protocol.Privacy, error) {
	repoID, err := a.repoOfFolder(ctx, params.Folder, params.RepositoryLocalOnly != nil)
	if err != nil {
		return protocol.Privacy{}, err
	}
	if err := a.index.GuardChoices(); err != nil {
		return protocol.Privacy{}, err
	}
	var choices privacyChoices
	if err := a.index.ChangeSetting(ctx, privacySetting, &choices, func() error { return choices.change(params, repoID) }); err != nil {
		return protocol.Privacy{}, err
	}
	defer a.notify()
	if params.MachineLocalOnly != nil {
		err = a.index.ChoicesChecked(ctx)
	}
	if err == nil {
		choices, err = a.privacyChoices(ctx)
	}
	if err != nil {
		return protocol.Privacy{}, err
	}
	return choices.forRepo(repoID), a.withdrawLocalOnlyConsents(ctx, choices)
}

func (c *privacyChoices) change(params protocol.SetPrivacyParams, repoID int64) error {
	if on := params.MachineLocalOnly; on != nil {
		c.LocalOnly = *on
	}
	if on := params.RepositoryLocalOnly; on != nil {
		c.LocalOnlyRepos = slices.DeleteFunc(c.LocalOnlyRepos, func(id int64) bool { return id == repoID })
		if *on {
			c.LocalOnlyRepos = append(c.LocalOnlyRepos, repoID)
		}
	}
	for _, pattern := range params.RemovePatterns {
		if !slices.Contains(c.Patterns, pattern) {
			return protocol.NewProblem(protocol.ProblemNotFound, "there is no pattern `%s`; `backstory privacy` lists those there are", pattern)
		}
	}
	c.Patterns = slices.DeleteFunc(c.Patterns, func(pattern string) bool { return slices.Contains(params.RemovePatterns, pattern) })
	for _, pattern := range params.AddPatterns {
		if err := redact.CheckPattern(pattern); err != nil {
			return protocol.NewProblem(protocol.ProblemInvalid, "%v", err)
		}
		if !slices.Contains(c.Patterns, pattern) {
			c.Patterns = append(c.Patterns, pattern)
		}
	}
	return nil
}

// repoOfFolder is 0 where there is no repository, unless one is required.
func (a *App) repoOfFolder(ctx context.Context, folder string, required bool) (int64, error) {
	if folder != "" {
		w, err := a.linker.Locate(ctx, location.Parse(folder))
		if err == nil {
			return w.RepoID, nil
		}
		if protocol.AsProblem(err).Kind != protocol.ProblemNoRepository {
			return 0, err
		}
	}
	if required {
		return 0, protocol.NewProblem(protocol.ProblemNoRepository,
			"this folder is not in a git repository; go to a checkout, or make the choice for the whole machine (--machine)")
	}
	return 0, nil
}
