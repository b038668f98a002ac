package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/render"
)

// fakeClock notes waits and takes none.
type fakeClock struct {
	at    time.Time
	waits []time.Duration
}

func (c *fakeClock) Now() time.Time { return c.at }

func (c *fakeClock) Sleep(_ context.Context, d time.Duration) error {
	c.at, c.waits = c.at.Add(d), append(c.waits, d)
	return nil
}

// rig is a client, and a stand-in that has acme/app.
type rig struct {
	*testing.T
	forge   *forgetest.Forge
	env     map[string]string
	options Options
	query   Query
	clock   *fakeClock
}

func newRig(t *testing.T, forge *forgetest.Forge) *rig {
	r := &rig{T: t, forge: forge, env: forge.Env(), clock: &fakeClock{at: time.Now()}}
	r.options = Options{Getenv: func(name string) string { return r.env[name] }, Home: t.TempDir(), HTTP: &http.Client{Transport: &http.Transport{}}}
	r.query = Query{PushRemote: "origin", Branches: []string{"tax"}, Remotes: []Remote{{"origin", forge.AddRepo(forgetest.Repo{Name: "acme/app"})}}}
	return r
}

func onGitHub(t *testing.T) *rig { return newRig(t, forgetest.Start(t, protocol.ForgeGitHub)) }

func onEachForge(t *testing.T, test func(r *rig)) {
	for _, kind := range forgetest.Kinds {
		t.Run(string(kind), func(t *testing.T) { test(newRig(t, forgetest.Start(t, kind))) })
	}
}

func (r *rig) find() (*PullRequest, error) {
	client := New(r.options)
	client.clock = r.clock
	return client.Find(r.Context(), r.query)
}

func (r *rig) finds(repo string, number int) *PullRequest {
	r.Helper()
	found, err := r.find()
	if err != nil || found.Repo != repo || found.Number != number {
		r.Fatalf("found %+v, %v; want %s#%d", found, err, repo, number)
	}
	return found
}

func (r *rig) failsToFind(kind protocol.ProblemKind, words ...string) protocol.Problem {
	r.Helper()
	_, err := r.find()
	return wantProblem(r.T, err, kind, words...)
}

// open opens the branch's pull request, and finds it.
func (r *rig) open() *PullRequest {
	r.Helper()
	return r.finds("acme/app", r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"}))
}

func wantProblem(t *testing.T, err error, kind protocol.ProblemKind, words ...string) protocol.Problem {
	t.Helper()
	problem, ok := errors.AsType[*protocol.Problem](err)
	if !ok || problem.Kind != kind {
		t.Fatalf("got %#v; want a problem of kind %s", err, kind)
	}
	for _, word := range words {
		if !strings.Contains(problem.Message, word) {
			t.Errorf("%q lacks %q", problem.Message, word)
		}
	}
	return *problem
}

// rendered makes comments of a chat that is long enough for about that many.
func rendered(t *testing.T, prompt string, comments int) []render.Comment {
	t.Helper()
	c := &chat.Chat{ID: "chat-1", Title: "Tax"}
	for i := range comments {
		c.Turns = append(c.Turns, chat.Turn{ID: fmt.Sprint(i), Prompt: prompt + strings.Repeat(" and so on", 1000)})
	}
	safe, _, err := outbound.Standalone("").Release(t.Context(), outbound.Request{Family: chat.Family{c}})
	if err != nil {
		t.Fatal(err)
	}
	made, err := render.Comments(render.Attachment{Mode: protocol.ModeFull, Chats: []render.AttachedChat{{Chat: safe}}, MaxBytes: 16000})
	if err != nil || len(made) != comments {
		t.Fatalf("rendered %d comments, %v; want %d", len(made), err, comments)
	}
	return made
}
