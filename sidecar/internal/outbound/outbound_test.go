package outbound

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
)

// machine has three repositories. Every chat reached numbers 1 and 3.
type machine struct {
	noIndex
	choices string
	lost    bool
	failure error
}

func (m machine) Choices(_ context.Context, value any) (bool, error) {
	return m.lost, errors.Join(m.failure, json.Unmarshal([]byte(m.choices), value))
}

func (machine) ReposReached(context.Context, chat.Family) ([]int64, bool, error) {
	return []int64{1, 3}, true, nil
}

func (machine) CheckoutsReached(_ context.Context, _ chat.Family, roots []location.Location) ([]location.Location, error) {
	return roots, nil
}

func (machine) Heirs(context.Context) (none map[int64][]int64, err error) { return none, nil }

func (m machine) gate(own ...string) *Gate {
	return &Gate{Store: m, Links: m, OwnSecrets: func(context.Context) []string { return own }}
}

func asking(id, prompt string) *chat.Chat {
	return &chat.Chat{ID: id, Turns: []chat.Turn{{ID: "first", Prompt: prompt}}}
}

func wantPrompt(t *testing.T, gate *Gate, request Request, want string) Chat {
	t.Helper()
	released, _, err := gate.Release(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if got := released.Get().Turns[0].Prompt; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return released
}

func TestLocalOnlyLetsAChatGoOnlyToTheUser(t *testing.T) {
	family := chat.Family{asking("tax", "Charge tax")}
	for _, choices := range []string{`{"localOnly": true}`, `{"localOnlyRepos": [1]}`, `{"localOnlyRepos": [3]}`} {
		gate := machine{choices: choices}.gate()
		released, texts, err := gate.Release(t.Context(), Request{Family: family, Texts: []string{"tax.go"}})
		if !protocol.IsProblem(err, protocol.ProblemLocalOnly) || released.Family() != nil || texts != nil {
			t.Errorf("%s: got %v, %v, %v", choices, released, texts, err)
		}
		wantPrompt(t, gate, Request{Family: family, Asked: Asked{ForUser: true}}, "Charge tax")
	}
	wantPrompt(t, machine{choices: `{"localOnlyRepos": [2]}`}.gate(), Request{Family: family}, "Charge tax")
}

func TestNothingIsReleasedUnderChoicesThatCannotBeFollowed(t *testing.T) {
	for name, m := range map[string]machine{
		"unreadable":  {choices: `{}`, failure: errors.New("disk error")},
		"lost":        {choices: `{}`, lost: true},
		"bad pattern": {choices: `{"patterns": ["("]}`},
	} {
		released, _, err := m.gate().Release(t.Context(), Request{Family: chat.Family{asking("tax", "Charge tax")}, Asked: Asked{ForUser: true}})
		if err == nil || released.Family() != nil {
			t.Errorf("%s: got %v, %v", name, released, err)
		}
	}
}

func TestWhatStaysBehindGivesASecretAway(t *testing.T) {
	parent, subagent := asking("parent", "Try mauve-walrus-4417"), asking("subagent", "It has DB_PASSWORD=mauve-walrus-4417")
	released := wantPrompt(t, machine{choices: `{}`}.gate(), Request{Family: chat.Family{parent, subagent}, Part: chat.Family{parent}}, "Try "+Placeholder)
	if len(released.Family()) != 1 {
		t.Errorf("got %d chats", len(released.Family()))
	}
	if got := parent.Turns[0].Prompt; got != "Try mauve-walrus-4417" {
		t.Errorf("the original became %q", got)
	}
}

func TestSecretsComeFromUsTheUserAndEachCheckoutOfTheChat(t *testing.T) {
	second := t.TempDir()
	if err := os.WriteFile(filepath.Join(second, ".env"), []byte("SECRET=oak-meadow\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := asking("tax", "Try heron-lantern, CUST-123456 and oak-meadow")
	c.Links = chat.Links{Repo: t.TempDir(), Branches: []chat.BranchLink{{Name: "tax", Repo: second}}}
	gate := machine{choices: `{"patterns": ["CUST-\\d+"]}`}.gate("heron-lantern")
	wantPrompt(t, gate, Request{Family: chat.Family{c}}, "Try "+Placeholder+", "+Placeholder+" and "+Placeholder)
}

func TestOnlyABatchRemembersEnvFiles(t *testing.T) {
	c := asking("tax", "Try oak-meadow")
	c.Links.Repo = t.TempDir()
	request, gate := Request{Family: chat.Family{c}}, machine{choices: `{}`}.gate()
	batch := gate.ForBatch(t.Context())
	wantPrompt(t, gate, request, "Try oak-meadow")
	wantPrompt(t, batch, request, "Try oak-meadow")
	if err := os.WriteFile(filepath.Join(c.Links.Repo, ".env"), []byte("SECRET=oak-meadow\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantPrompt(t, gate, request, "Try "+Placeholder)
	wantPrompt(t, batch, request, "Try oak-meadow")
}
