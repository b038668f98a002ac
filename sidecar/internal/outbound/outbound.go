// Package outbound is the one gate for text that leaves the machine. Only Release makes a Chat or a Text, so code that
// asks for those types cannot be handed anything else.
package outbound

import (
	"context"
	"slices"
	"strings"
	"sync"

	"backstory/protocol"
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
	Links  Links
	Remote Remote
	Home   string
	// OwnSecrets are the tokens and keys that Backstory itself could use.
	OwnSecrets func(context.Context) []string

	// envValues are by checkout, and nil unless the gate remembers them.
	envValues map[location.Location][]string
}

// Links is what the gate needs to know of git.
type Links interface {
	ReposOfChat(ctx context.Context, chatID string) ([]int64, error)
	WithWorktrees(ctx context.Context, roots []location.Location) ([]location.Location, error)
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
	// ToUser means that the text is handed to the user and sent nowhere, which local-only allows.
	ToUser bool
}

// Text is text that may leave the machine.
type Text struct{ text string }

func (t Text) String() string { return t.text }

// Chat is a chat, with its subagents, that may leave the machine. Callers may cut it, but must not add to it.
type Chat struct {
	family   chat.Family
	work     []chat.Work
	redacted bool
}

func (c Chat) Get() *chat.Chat     { return c.family[0] }
func (c Chat) Family() chat.Family { return c.family }
func (c Chat) Work() []chat.Work   { return c.work }

// Redacted reports whether a secret was taken out.
func (c Chat) Redacted() bool { return c.redacted }

// Release applies the user's choices, learns what is secret, and returns redacted copies. If it fails, send nothing.
func (g *Gate) Release(ctx context.Context, request Request) (released Chat, texts []Text, err error) {
	choices, err := g.Choices(ctx)
	if err == nil && !request.ToUser {
		err = g.refuse(ctx, choices, 0, lists.Map(request.Family, func(c *chat.Chat) string { return c.ID }))
	}
	if err != nil {
		return released, nil, err
	}
	secrets, err := g.secrets(ctx, slices.Concat(request.Roots, request.Family.Roots()))
	if err != nil {
		return released, nil, err
	}
	redactor, err := redact.New(redact.Options{Secrets: secrets, Patterns: choices.Patterns, Home: g.Home, Roots: lists.Distinct(request.Roots)})
	if err != nil {
		return released, nil, protocol.NewProblem(protocol.ProblemInvalid, "nothing was sent: %v. Remove it with `backstory privacy remove-pattern`.", err)
	}
	content, staying := redact.Content{Chats: request.Family, Texts: request.Texts}, chat.Family(nil)
	if request.Part != nil {
		content.Chats, staying = request.Part, request.Family
	}
	content, count, err := redactor.Redact(content, staying)
	if len(content.Chats) > 0 {
		released = Chat{content.Chats, content.Chats.Work(), count > 0}
	}
	return released, lists.Map(content.Texts, func(text string) Text { return Text{text} }), err
}

// secrets are our own, and the values in the .env files of the roots' repositories.
func (g *Gate) secrets(ctx context.Context, roots []string) ([]string, error) {
	// A new worktree seldom has a .env of its own.
	checkouts, err := g.Links.WithWorktrees(ctx, lists.Distinct(lists.Map(roots, location.Parse)))
	if err != nil {
		return nil, err
	}
	secrets := slices.Clip(g.OwnSecrets(ctx))
	for _, root := range checkouts {
		values, known := g.envValues[root]
		if !known {
			if values, err = g.envSecrets(ctx, root); err != nil {
				return nil, err
			}
		}
		if secrets = append(secrets, values...); g.envValues != nil {
			g.envValues[root] = values
		}
	}
	return secrets, nil
}

// Standalone is a gate that knows no choices and no checkouts, for a message about an index that may not even open.
func Standalone(home string, secrets ...string) *Gate {
	return &Gate{Store: noIndex{}, Links: noIndex{}, Home: home, OwnSecrets: func(context.Context) []string { return secrets }}
}

type noIndex struct{ Store }

func (noIndex) Setting(context.Context, string, any) error           { return nil }
func (noIndex) ChoicesLost(context.Context) (bool, error)            { return false, nil }
func (noIndex) ReposOfChat(context.Context, string) ([]int64, error) { return nil, nil }
func (noIndex) WithWorktrees(context.Context, []location.Location) ([]location.Location, error) {
	return nil, nil
}
