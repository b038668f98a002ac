package opiksync

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/wire"
)

// SetAutoSync turns the sending of each finished turn on or off, for a repository and the destination in use. Where it
// is on already, it takes in the agents that it lacks, from now on.
func (s *Syncer) SetAutoSync(ctx context.Context, params protocol.AutoSyncParams) (none protocol.None, err error) {
	agents := chat.Agents
	if params.Agent != "" {
		agent, err := wire.Agent(params.Agent)
		if err != nil {
			return none, err
		}
		agents = []chat.Agent{agent}
	}
	w, err := s.Catalog.Workspace(ctx, params.Folder)
	if err != nil {
		return none, err
	}
	defer s.Notify()
	if !params.Enabled {
		return none, s.changeConsents(ctx, func(consents map[int64]consent) { takeOut(consents, w.RepoID, agents) })
	}
	if agents, err = s.mayAgreeTo(ctx, w.RepoID, agents); err != nil {
		return none, err
	}
	return none, s.agree(ctx, w.RepoID, agents)
}

// mayAgreeTo leaves out the agents that are off.
func (s *Syncer) mayAgreeTo(ctx context.Context, repoID int64, agents []chat.Agent) ([]chat.Agent, error) {
	if err := s.Gate.Allow(ctx, repoID); err != nil {
		return nil, err
	}
	choices, err := s.Gate.Choices(ctx)
	if on := lists.Without(agents, choices.AgentsOff); err != nil || len(on) > 0 {
		return on, err
	}
	return nil, protocol.NewProblem(protocol.ProblemInvalid,
		"%s is turned off, so it has no turns to send; "+advice.TurnAgentOn+" reads it again", agents[0].Name(), agents[0].ID())
}

func (s *Syncer) agree(ctx context.Context, repoID int64, agents []chat.Agent) error {
	standing, err := s.consents(ctx)
	if err != nil {
		return err
	}
	if given, on := standing[repoID]; on {
		agents = lists.Without(agents, given.agents())
	}
	if len(agents) == 0 {
		return nil
	}
	given, err := s.newConsent(ctx, repoID, agents)
	if err != nil {
		return err
	}
	return s.changeConsents(ctx, func(consents map[int64]consent) {
		if earlier := consents[repoID]; earlier.Destination == given.Destination {
			consents[repoID] = earlier.widened(given)
		} else {
			consents[repoID] = given
		}
	})
}

func (s *Syncer) newConsent(ctx context.Context, repoID int64, agents []chat.Agent) (consent, error) {
	config, err := connectedOpik(s.Sources(ctx))
	if err != nil {
		return consent{}, err
	}
	ids, err := s.Links.ChatsInRepo(ctx, repoID)
	if err != nil {
		return consent{}, err
	}
	rows, err := s.Store.Rows(ctx, ids)
	given := consent{
		Destination: config.Destination(), Since: s.Now(), Agents: lists.Map(agents, chat.Agent.ID), ByCommand: !s.InWindow(), TurnCounts: map[string]int{},
	}
	for _, row := range rows {
		if row.Source != chat.SourceIDE && slices.Contains(agents, row.Agent) {
			given.TurnCounts[row.ID] = row.TurnCount
		}
	}
	return given, err
}

// WithdrawConsents turns automatic sync off where it is local-only, and for the agents that are off, so that turns from
// such a time do not leave after it.
func (s *Syncer) WithdrawConsents(ctx context.Context, choices outbound.Choices) error {
	_, err := s.endConsents(ctx, func(repoID int64, _ consent) bool { return choices.Refusal(repoID) != nil })
	if err != nil || len(choices.AgentsOff) == 0 {
		return err
	}
	return s.changeConsents(ctx, func(consents map[int64]consent) {
		for repoID := range consents {
			takeOut(consents, repoID, choices.AgentsOff)
		}
	})
}

// AutoSyncAgents is nil where automatic sync is off. It is asked by whoever works in the repository, and so first ends a
// consent that is for elsewhere.
func (s *Syncer) AutoSyncAgents(ctx context.Context, repoID int64) *protocol.AutoSyncAgents {
	_ = s.endIfElsewhere(ctx, repoID) // such a consent is off here anyway, and the next look tries again
	consents, _ := s.consents(ctx)    // what cannot be read sends nothing, so it is off
	given, on := consents[repoID]
	if !on {
		return nil
	}
	choices, _ := s.Gate.Choices(ctx) // at worst, an agent that is off is offered
	return &protocol.AutoSyncAgents{
		Covered: lists.Map(given.agents(), chat.Agent.ID), LeftOut: lists.Map(lists.Without(choices.AgentsOn(), given.agents()), chat.Agent.ID),
	}
}

// GetAutoSync says where a folder's repository stands.
func (s *Syncer) GetAutoSync(ctx context.Context, params protocol.FolderParams) (protocol.AutoSyncState, error) {
	w, err := s.Linker.Locate(ctx, location.Parse(params.Folder))
	if err != nil {
		return protocol.AutoSyncState{}, err
	}
	agents := s.AutoSyncAgents(ctx, w.RepoID)
	return protocol.AutoSyncState{Folder: params.Folder, Enabled: agents != nil, Agents: agents}, nil
}
