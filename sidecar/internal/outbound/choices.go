package outbound

import (
	"cmp"
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/redact"
)

// Store keeps the user's choices, and knows each chat's subagents.
type Store interface {
	Family(ctx context.Context, ids []string) ([]string, error)
	Setting(ctx context.Context, name string, value any) error
	ChangeSetting(ctx context.Context, name string, value any, change func() error) error
	GuardChoices() error
	ChoicesLost(ctx context.Context) (bool, error)
	ChoicesChecked(ctx context.Context) error
}

const privacySetting = "privacy"

// Choices is a stored format: add fields freely, but never rename one.
type Choices struct {
	LocalOnly      bool     `json:"localOnly,omitempty"`
	LocalOnlyRepos []int64  `json:"localOnlyRepos,omitempty"`
	Patterns       []string `json:"patterns,omitempty"`
	// lost means that a repair may have dropped some. The machine is then local-only.
	lost bool
}

// Choices returns those that hold now.
func (g *Gate) Choices(ctx context.Context) (choices Choices, err error) {
	if err = g.Store.Setting(ctx, privacySetting, &choices); err == nil {
		choices.lost, err = g.Store.ChoicesLost(ctx)
	}
	choices.LocalOnly = choices.LocalOnly || choices.lost
	return choices, err
}

// ForRepo describes the choices as one repository sees them.
func (c Choices) ForRepo(repoID int64) protocol.Privacy {
	return protocol.Privacy{
		MachineLocalOnly: c.LocalOnly, RepositoryLocalOnly: slices.Contains(c.LocalOnlyRepos, repoID), Patterns: append([]string{}, c.Patterns...),
	}
}

// Refusal says why a repository's chats may not leave, and is nil if they may. Repository 0 asks about the machine alone.
func (c Choices) Refusal(repoID int64) error {
	switch {
	case c.lost:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine was made local-only, because damage to Backstory's files may have lost some of your privacy choices. "+
				"Check `backstory privacy` and the chats that you excluded or forgot, then run `backstory privacy local-only off --machine`.")
	case c.LocalOnly:
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this machine is local-only, so no chat leaves it. To change that, run `backstory privacy local-only off --machine`.")
	case slices.Contains(c.LocalOnlyRepos, repoID):
		return protocol.NewProblem(protocol.ProblemLocalOnly,
			"this repository is local-only, so its chats do not leave the machine. To change that, run `backstory privacy local-only off` in it.")
	default:
		return nil
	}
}

// Allow fails as Release would, if a repository is local-only or one of the chats, or a subagent of one, worked in one
// that is. It is for refusing early, and for asking again before released text is sent.
func (g *Gate) Allow(ctx context.Context, repoID int64, chatIDs ...string) error {
	choices, err := g.Choices(ctx)
	if err != nil {
		return err
	}
	return g.refuse(ctx, choices, repoID, chatIDs)
}

func (g *Gate) refuse(ctx context.Context, choices Choices, repoID int64, chatIDs []string) error {
	if refusal := choices.Refusal(repoID); refusal != nil || len(choices.LocalOnlyRepos) == 0 || len(chatIDs) == 0 {
		return refusal
	}
	members, refusal := g.Store.Family(ctx, chatIDs)
	for _, id := range members {
		repoIDs, err := g.Links.ReposOfChat(ctx, id)
		refusal = cmp.Or(refusal, err, cmp.Or(lists.Map(repoIDs, choices.Refusal)...))
	}
	return refusal
}

// Change makes all of the changes or, if one is refused, none.
func (g *Gate) Change(ctx context.Context, params protocol.SetPrivacyParams, repoID int64) (choices Choices, err error) {
	if err = g.Store.GuardChoices(); err == nil {
		err = g.Store.ChangeSetting(ctx, privacySetting, &choices, func() error { return choices.change(params, repoID) })
	}
	if err == nil && params.MachineLocalOnly != nil {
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
	for _, pattern := range params.RemovePatterns {
		before := len(c.Patterns)
		c.Patterns = slices.DeleteFunc(c.Patterns, func(saved string) bool { return redact.Visible(saved) == redact.Visible(pattern) })
		if len(c.Patterns) == before {
			return protocol.NewProblem(protocol.ProblemNotFound, "there is no pattern `%s`; `backstory privacy` lists those there are", pattern)
		}
	}
	added, err := NewPatterns(params)
	c.Patterns = lists.Union(c.Patterns, added)
	return err
}
