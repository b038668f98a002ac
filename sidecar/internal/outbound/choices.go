package outbound

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/redact"
)

// Store keeps the user's choices, and knows what a family does not show of itself.
type Store interface {
	Eldest(ctx context.Context, id string) (string, error)
	TurnsEverHeld(ctx context.Context, chatID string) ([]chat.Turn, error)
	Choices(ctx context.Context, value any) (lost bool, err error)
	ChangeChoices(ctx context.Context, value any, change func() error) error
	ChoicesChecked(ctx context.Context) error
}

// Choices is a stored format: add fields freely, but never rename one.
type Choices struct {
	LocalOnly      bool     `json:"localOnly,omitempty"`
	LocalOnlyRepos []int64  `json:"localOnlyRepos,omitempty"`
	Patterns       []string `json:"patterns,omitempty"`
	// AgentsOff is also read by the index, which hides their chats.
	AgentsOff []chat.Agent `json:"agentsOff,omitempty"`
	// lost means that damage may have dropped some. The machine is then local-only.
	lost bool
}

// Choices returns those that hold now.
func (g *Gate) Choices(ctx context.Context) (choices Choices, err error) {
	lost, err := g.Store.Choices(ctx, &choices)
	choices.lost, choices.LocalOnly = lost, choices.LocalOnly || lost
	if err != nil || len(choices.LocalOnlyRepos) == 0 {
		return choices, err
	}
	heirs, err := g.Links.Heirs(ctx)
	choices.passOn(heirs)
	return choices, err
}

// passOn makes local-only the repositories that stand for one that is.
func (c *Choices) passOn(heirs map[int64][]int64) {
	for old, repos := range heirs {
		if slices.Contains(c.LocalOnlyRepos, old) {
			c.LocalOnlyRepos = lists.Union(lists.Without(c.LocalOnlyRepos, []int64{old}), repos)
		}
	}
}

// ForRepo describes the choices as one repository sees them.
func (c Choices) ForRepo(repoID int64) protocol.Privacy {
	return protocol.Privacy{
		MachineLocalOnly: c.LocalOnly, RepositoryLocalOnly: slices.Contains(c.LocalOnlyRepos, repoID), Patterns: append([]string{}, c.Patterns...),
		AgentsOff: lists.Map(c.AgentsOff, chat.Agent.ID), ChoicesLost: c.lost,
	}
}

// Refusal says why a repository's chats may not leave, and is nil if they may. Repository 0 asks about the machine alone.
func (c Choices) Refusal(repoID int64) error {
	switch {
	case c.lost:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine was made local-only, because damage to Backstory's files may have lost some of your privacy choices. "+
				"Check "+advice.CheckPrivacy+", then "+advice.OpenMachine+".")
	case c.LocalOnly:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine is local-only, so no chat leaves it. To change that, "+advice.OpenMachine+".")
	case slices.Contains(c.LocalOnlyRepos, repoID):
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this repository is local-only, so its chats do not leave the machine. To change that, "+advice.OpenRepository+".")
	default:
		return nil
	}
}

// Change makes all of the changes or, if one is refused, none.
func (g *Gate) Change(ctx context.Context, params protocol.SetPrivacyParams, repoID int64) (choices Choices, err error) {
	heirs, err := g.Links.Heirs(ctx)
	if err != nil {
		return Choices{}, err
	}
	err = g.Store.ChangeChoices(ctx, &choices, func() error {
		choices.passOn(heirs)
		return choices.change(params, repoID)
	})
	if err == nil && params.MachineLocalOnly != nil && !*params.MachineLocalOnly {
		err = g.Store.ChoicesChecked(ctx)
	}
	if err != nil {
		return Choices{}, err
	}
	return g.Choices(ctx)
}

func (c *Choices) change(params protocol.SetPrivacyParams, repoID int64) error {
	if on := params.MachineLocalOnly; on != nil {
		c.LocalOnly = *on
	}
	if on := params.RepositoryLocalOnly; on != nil {
		if c.LocalOnlyRepos = lists.Without(c.LocalOnlyRepos, []int64{repoID}); *on {
			c.LocalOnlyRepos = append(c.LocalOnlyRepos, repoID)
		}
	}
	if err := c.switchAgents(params.AgentsOn, params.AgentsOff); err != nil {
		return err
	}
	for _, pattern := range params.RemovePatterns {
		before := len(c.Patterns)
		c.Patterns = slices.DeleteFunc(c.Patterns, func(saved string) bool { return redact.Visible(saved) == redact.Visible(pattern) })
		if len(c.Patterns) == before {
			return protocol.NewProblem(protocol.ProblemNotFound, "there is no pattern “%s”; "+advice.ListPatterns, pattern)
		}
	}
	added, err := NewPatterns(params)
	c.Patterns = lists.Union(c.Patterns, added)
	return err
}

func (c *Choices) switchAgents(on, off []string) error {
	for _, id := range slices.Concat(on, off) {
		if _, err := chat.ParseAgent(id); err != nil {
			return protocol.NewProblem(protocol.ProblemInvalid, "%v", err)
		}
	}
	c.AgentsOff = lists.Filter(chat.Agents, func(agent chat.Agent) bool {
		return slices.Contains(off, agent.ID()) || slices.Contains(c.AgentsOff, agent) && !slices.Contains(on, agent.ID())
	})
	return nil
}

// AgentsOn lists those that are read.
func (c Choices) AgentsOn() []chat.Agent { return lists.Without(chat.Agents, c.AgentsOff) }
