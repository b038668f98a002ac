package app

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// GetPrivacy gives the choices that hold for the machine, and for a folder's repository if it is in one.
func (a *App) GetPrivacy(ctx context.Context, params protocol.PrivacyParams) (protocol.Privacy, error) {
	repoID, err := a.repoOfFolder(ctx, params.Folder, false)
	if err != nil {
		return protocol.Privacy{}, err
	}
	choices, err := a.gate.Choices(ctx)
	return choices.ForRepo(repoID), err
}

// SetPrivacy makes all of the changes or, if one is refused, none.
func (a *App) SetPrivacy(ctx context.Context, params protocol.SetPrivacyParams) (protocol.Privacy, error) {
	repoID, err := a.repoOfFolder(ctx, params.Folder, params.RepositoryLocalOnly != nil)
	if err != nil {
		return protocol.Privacy{}, err
	}
	if lifts := func(on *bool) bool { return on != nil && !*on }; lifts(params.MachineLocalOnly) || lifts(params.RepositoryLocalOnly) {
		if err := a.ReadmitLocalOnly(ctx); err != nil {
			return protocol.Privacy{}, err
		}
	}
	choices, err := a.gate.Change(ctx, params, repoID)
	if err != nil {
		return protocol.Privacy{}, err
	}
	privacy := choices.ForRepo(repoID)
	err = a.WithdrawConsents(ctx, choices)
	a.config.Editor.ChatsChanged()
	if added, _ := outbound.NewPatterns(params); err == nil && len(added) > 0 {
		if repoID == 0 {
			params.Folder = ""
		}
		var uncounted error
		if privacy.Added, uncounted = a.CountMatches(ctx, added, params.Folder, params.ChatIDs); uncounted != nil {
			a.warn(*protocol.NewProblem(protocol.ProblemOther, "The pattern is saved, but its matches could not be counted: %v", uncounted))
		}
	}
	return privacy, err
}

// repoOfFolder is 0 where there is no repository, unless one is required.
func (a *App) repoOfFolder(ctx context.Context, folder string, required bool) (int64, error) {
	if folder != "" {
		locate := a.forReading.Locate
		if required {
			locate = a.catalog.Locate
		}
		w, err := locate(ctx, location.Parse(folder))
		if err == nil {
			return w.RepoID, nil
		}
		if !protocol.IsProblem(err, protocol.ProblemNoRepository) {
			return 0, err
		}
	}
	if required {
		return 0, protocol.NewProblem(protocol.ProblemNoRepository,
			"this folder is not in a git repository; "+advice.ChooseForMachine)
	}
	return 0, nil
}
