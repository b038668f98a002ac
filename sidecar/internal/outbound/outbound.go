// Package outbound is the one gate for text that leaves the machine. Only Release makes a Chat or a Text, so code that
// asks for those types cannot be handed anything else.
package outbound

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/redact"
)

// Placeholder stands where a secret was.
const Placeholder = redact.Placeholder

// Redactions counts the placeholders that a finished text shows.
func Redactions(text string) int { return strings.Count(text, Placeholder) }

// Gate reads the user's choices anew for each request, so that a change in one process holds in all of them at once.
type Gate struct {
	Store  Store
	Chats  Chats
	Links  Links
	Remote Remote
	Home   string
	// OwnSecrets are the tokens and keys that Backstory itself could use.
	OwnSecrets func(context.Context) []string

	// envValues are by checkout, and nil unless the gate remembers them.
	envValues map[location.Location][]string
}

// Chats gives a chat with its subagents.
type Chats interface {
	Family(ctx context.Context, id string) (chat.Family, error)
}

// Links is what the gate needs to know of git.
type Links interface {
	ReposReached(ctx context.Context, family chat.Family) (repos []int64, placed bool, err error)
	CheckoutsReached(ctx context.Context, family chat.Family, others []location.Location) ([]location.Location, error)
	Heirs(ctx context.Context) (map[int64][]int64, error)
}

// ForBatch returns a gate that looks for tokens and .env files once, for one goroutine's request about many chats.
func (g Gate) ForBatch(ctx context.Context) *Gate {
	ask := g.OwnSecrets
	own := sync.OnceValue(func() []string { return ask(ctx) })
	g.OwnSecrets, g.envValues = func(context.Context) []string { return own() }, map[location.Location][]string{}
	return &g
}

// Request is text that is to leave.
type Request struct {
	// Family, if there is one, is whole: the label that shows a value to be secret may be in what stays behind.
	Family chat.Family
	// Part is what leaves of it, unless all does. Whole strings may be left out, but none may be cut short, since
	// part of a secret is not recognised.
	Part chat.Family
	// Texts leave too.
	Texts []string
	// Roots are the checkouts in which paths become relative. Others in a home folder start with ~.
	Roots []string
	Asked Asked
}

// Text is text that may leave the machine.
type Text struct{ text string }

func (t Text) String() string { return t.text }

// Chat is a chat, with its subagents, that may leave the machine. Callers may cut it, but must not add to it.
type Chat struct {
	family chat.Family
	work   []chat.Work
	// The rest is what the gate went by.
	choices   Choices
	checkouts []location.Location
	secrets   []string
}

func (c Chat) Get() *chat.Chat     { return c.family[0] }
func (c Chat) Family() chat.Family { return c.family }
func (c Chat) Work() []chat.Work   { return c.work }

// Release applies the user's choices, learns what is secret, and returns redacted copies. If it fails, send nothing.
func (g *Gate) Release(ctx context.Context, request Request) (released Chat, texts []Text, err error) {
	if request.Part == nil {
		request.Part = request.Family
	}
	admitted, err := g.admit(ctx, request)
	if err != nil {
		return released, nil, err
	}
	roots := lists.Distinct(append(admitted.whole.Roots(), request.Roots...))
	checkouts, secrets, err := g.secrets(ctx, admitted.whole, lists.Map(roots, location.Parse))
	if err != nil {
		return released, nil, err
	}
	redactor, err := redact.New(redact.Options{Secrets: secrets, Patterns: admitted.choices.Patterns, Home: g.Home, Roots: lists.Distinct(request.Roots)})
	if err != nil {
		return released, nil, protocol.NewProblem(protocol.ProblemInvalid, "nothing was sent: %v. "+advice.RemovePattern+".", err)
	}
	content, _, err := redactor.Redact(redact.Content{Chats: withoutAsides(admitted.part), Texts: request.Texts}, admitted.whole)
	if len(content.Chats) > 0 {
		released = Chat{content.Chats, content.Chats.Work(), admitted.choices, checkouts, secrets}
	}
	return released, lists.Map(content.Texts, func(text string) Text { return Text{text} }), err
}

// StillHolds reports whether the user's choices and the known secrets are those under which a chat was released. If it
// cannot tell, they are not.
func (g *Gate) StillHolds(ctx context.Context, released Chat) bool {
	choices, err := g.Choices(ctx)
	if err != nil || !reflect.DeepEqual(choices, released.choices) {
		return false
	}
	_, secrets, err := g.secrets(ctx, nil, released.checkouts)
	return err == nil && slices.Equal(secrets, released.secrets)
}

func withoutAsides(family chat.Family) (bare chat.Family) {
	for _, c := range family {
		head := *c
		head.Turns = slices.Clone(c.Turns)
		for i := range head.Turns {
			head.Turns[i].Asides = nil
		}
		bare = append(bare, &head)
	}
	return bare
}

// secrets are our own, and the values in the .env files of the repositories that a family reached, and of some roots.
func (g *Gate) secrets(ctx context.Context, family chat.Family, roots []location.Location) (checkouts []location.Location, secrets []string, err error) {
	// A new worktree seldom has a .env of its own.
	if checkouts, err = g.Links.CheckoutsReached(ctx, family, roots); err != nil {
		return nil, nil, err
	}
	secrets = slices.Clip(g.OwnSecrets(ctx))
	for _, root := range checkouts {
		values, known := g.envValues[root]
		if !known {
			if values, err = g.envSecrets(ctx, root); err != nil {
				return nil, nil, err
			}
		}
		if secrets = append(secrets, values...); g.envValues != nil {
			g.envValues[root] = values
		}
	}
	return checkouts, lists.Distinct(secrets), nil
}

// Standalone is a gate that knows no choices and no checkouts, for a message about an index that may not even open.
func Standalone(home string, secrets ...string) *Gate {
	return &Gate{Store: noIndex{}, Links: noIndex{}, Home: home, OwnSecrets: func(context.Context) []string { return secrets }}
}

type noIndex struct{ Store }

func (noIndex) Choices(context.Context, any) (bool, error)          { return false, nil }
func (noIndex) Eldest(_ context.Context, id string) (string, error) { return id, nil }

func (noIndex) TurnsEverHeld(context.Context, string) ([]chat.Turn, error) { return nil, nil }

func (noIndex) Heirs(context.Context) (none map[int64][]int64, err error) { return none, nil }

func (noIndex) ReposReached(context.Context, chat.Family) ([]int64, bool, error) {
	return nil, false, nil
}

func (noIndex) CheckoutsReached(context.Context, chat.Family, []location.Location) ([]location.Location, error) {
	return nil, nil
}
