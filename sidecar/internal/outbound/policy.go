package outbound

import (
	"cmp"
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Asked says why a chat is to leave. Some chats and turns leave only for a reason.
type Asked struct {
	// ByName means that the chat was named, and Turns lists the ids of the turns that were.
	ByName bool
	Turns  []string
	// Left lists the ids of the turns that have gone to the same place before.
	Left []string
	// ForUser means that the text is handed to the user and sent nowhere, which local-only allows.
	ForUser bool
}

// Admits is false for what the agent no longer has, since it may have been taken back, unless it is named or has left.
func (a Asked) Admits(c *chat.Chat, turn *chat.Turn) bool {
	return !turn.Removed && (!c.Removed || a.ByName) || slices.Contains(a.Turns, turn.ID) || slices.Contains(a.Left, turn.ID)
}

var (
	// ErrUnplaced refuses a chat that could leave by name.
	ErrUnplaced = protocol.NewProblem(protocol.ProblemLocalOnly,
		"this chat may have run in a local-only repository, since nothing shows where it did. It leaves only when it is named.")
	errReached = protocol.NewProblem(protocol.ProblemLocalOnly,
		"this chat ran in, had open, read or edited a local-only repository, so it does not leave the machine. "+
			"To change that, "+advice.OpenThatOne+".")
)

// IsWithheld reports whether an error says only that a chat may not leave, or is no longer there to.
func IsWithheld(err error) bool {
	return protocol.IsProblem(err, protocol.ProblemLocalOnly) || protocol.IsProblem(err, protocol.ProblemNotFound)
}

// admission is what the policy makes of a request.
type admission struct {
	// part may leave. Whole has all of its family, a subagent's parents and the turns that were edited away too.
	part, whole chat.Family
	choices     Choices
}

// Admit returns the part of a family that Release would let out, not yet redacted, for a caller that must plan first.
func (g *Gate) Admit(ctx context.Context, family chat.Family, asked Asked) (chat.Family, error) {
	admitted, err := g.admit(ctx, Request{Family: family, Part: family, Asked: asked})
	return admitted.part, err
}

func (g *Gate) admit(ctx context.Context, request Request) (admitted admission, err error) {
	choices, err := g.Choices(ctx)
	if err != nil {
		return admitted, err
	}
	admitted.choices = choices
	// A lost pattern hides nothing in an export either.
	if !request.Asked.ForUser || choices.lost && len(request.Family) > 0 {
		err = choices.Refusal(0)
	}
	if err != nil || len(request.Family) == 0 {
		return admitted, err
	}
	if admitted.whole, err = g.withElders(ctx, request.Family); err == nil && !request.Asked.ForUser {
		err = g.refuse(ctx, choices, admitted.whole, request.Asked.ByName)
	}
	if err != nil {
		return admitted, err
	}
	eldest := admitted.whole[0]
	standing := lists.Set(lists.Map(eldest.Turns, func(turn chat.Turn) string { return turn.ID }))
	if admitted.whole, err = g.withSuperseded(ctx, admitted.whole); err != nil {
		return admitted, err
	}
	part := withoutTakenBack(request.Part, admitted.whole, func(turn *chat.Turn) bool { return standing[turn.ID] && request.Asked.Admits(eldest, turn) })
	if len(part[0].Turns) == 0 && len(request.Part[0].Turns) > 0 {
		return admitted, protocol.NewProblem(protocol.ProblemNotFound,
			"%s no longer has these turns, so they may have been taken back, and they stay on this machine. "+advice.ShowTurns+".", eldest.Agent.Name())
	}
	admitted.part = part
	return admitted, nil
}

func (g *Gate) withElders(ctx context.Context, family chat.Family) (chat.Family, error) {
	eldest, err := g.Store.Eldest(ctx, family[0].ID)
	if err != nil || eldest == family[0].ID {
		return family, err
	}
	return g.Chats.Family(ctx, eldest)
}

func (g *Gate) withSuperseded(ctx context.Context, family chat.Family) (chat.Family, error) {
	turns, err := g.Store.TurnsEverHeld(ctx, family[0].ID)
	if len(turns) == 0 {
		return family, err
	}
	history := *family[0]
	history.Turns = turns
	return slices.Concat(chat.Family{&history}, family[1:]), err
}

func (g *Gate) refuse(ctx context.Context, choices Choices, family chat.Family, named bool) error {
	if len(choices.LocalOnlyRepos) == 0 {
		return nil
	}
	switch repos, placed, err := g.Links.ReposReached(ctx, family); {
	case err != nil:
		return err
	case cmp.Or(lists.Map(repos, choices.Refusal)...) != nil:
		return errReached
	case !placed && !named:
		return ErrUnplaced
	default:
		return nil
	}
}

// withoutTakenBack lets a subagent's turn out only with the turn that it worked for. Where that is a guess, no turn that
// stays behind may have started it.
func withoutTakenBack(part, whole chat.Family, admits func(*chat.Turn) bool) chat.Family {
	type turnID struct{ chat, turn string }
	doubt := slices.ContainsFunc(whole[0].Turns, func(turn chat.Turn) bool { return slices.Contains(turn.Spawns(), "") && !admits(&turn) })
	free := map[turnID]bool{}
	admitted := whole.Only(func(work chat.Work) bool {
		if work.Chat == whole[0] {
			return admits(work.Turn())
		}
		return !work.Guessed || !doubt
	})
	for _, c := range admitted {
		for _, turn := range c.Turns {
			free[turnID{c.ID, turn.ID}] = true
		}
	}
	return part.Only(func(work chat.Work) bool { return free[turnID{work.Chat.ID, work.Turn().ID}] })
}

// Allow fails if the machine or a repository is local-only, or if one of the chats could not leave even by name. It is
// for refusing early, and for asking again before released text is sent.
func (g *Gate) Allow(ctx context.Context, repoID int64, chatIDs ...string) error {
	choices, err := g.Choices(ctx)
	if err := cmp.Or(err, choices.Refusal(repoID)); err != nil || len(choices.LocalOnlyRepos) == 0 {
		return err
	}
	for _, id := range chatIDs {
		var family chat.Family
		if id, err = g.Store.Eldest(ctx, id); err == nil {
			family, err = g.Chats.Family(ctx, id)
		}
		if err == nil {
			err = g.refuse(ctx, choices, family, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
