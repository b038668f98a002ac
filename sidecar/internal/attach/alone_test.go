package attach_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"backstory/gitlink"
	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/attach"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/source"
)

const taxBranch = 1

// oneChat is a catalog with no agent or linker behind it. Its chat is on the branch tax.
type oneChat struct {
	*chat.Chat
	root location.Location
}

func (c oneChat) Family(context.Context, string) (chat.Family, error) {
	return chat.Family{c.Chat}, nil
}
func (c oneChat) Reread(context.Context, string) (string, error)  { return c.ID, nil }
func (c oneChat) Resolve(context.Context, string) (string, error) { return c.ID, nil }

func (c oneChat) Workspace(context.Context, string) (*linker.Workspace, error) {
	return &linker.Workspace{Root: c.root, Roots: []location.Location{c.root}, Branch: "tax", DefaultBranch: "main"}, nil
}

func (c oneChat) BranchChats(context.Context, *linker.Workspace, string) (int64, []string, error) {
	return taxBranch, []string{c.ID}, nil
}

func TestAnAttacherAlonePostsTheBranchsTurnsThroughItsGate(t *testing.T) {
	sandbox, github := gittest.New(t), forgetest.Start(t, protocol.ForgeGitHub)
	repo := sandbox.Repo("app")
	repo.Git("switch", "-c", "tax")
	repo.Git("remote", "add", "origin", github.AddRepo(forgetest.Repo{Name: "acme/app", Public: true}))
	github.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
	tax := &chat.Chat{ID: "tax", Source: chat.SourceIDE, Links: chat.Links{Branches: []chat.BranchLink{{BranchID: taxBranch, Name: "tax"}}}, Turns: []chat.Turn{
		{ID: "here", Prompt: "Try heron-lantern", Links: chat.TurnLinks{Branch: "tax", BranchID: taxBranch}},
		{ID: "elsewhere", Prompt: "Now the salaries", Links: chat.TurnLinks{Branch: "salaries", BranchID: taxBranch + 1}},
	}}
	x, err := index.Open(t.Context(), t.TempDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	apptest.Must(t, x.SaveReads(t.Context(), []index.Read{{ChatID: tax.ID, At: time.Now(), Result: source.Result{Chat: tax}}}))
	attacher := attach.Attacher{
		Store: x, Links: x.Links, Catalog: oneChat{tax, location.Parse(repo.Root)}, Gate: outbound.Standalone(sandbox.Home, "heron-lantern"),
		FindPull: forge.New(forge.Options{Getenv: func(name string) string { return github.Env()[name] }, Home: sandbox.Home, HTTP: http.DefaultClient}).Find,
		OpenGit: func(ctx context.Context, w *linker.Workspace) (*gitlink.Repo, error) {
			checkout, err := gitlink.Find(string(w.Root))
			apptest.Must(t, err)
			return gitlink.Open(ctx, checkout, gitlink.Options{})
		},
		Account: linker.New(x, linker.Options{}).Account, Now: time.Now, Notify: func() {},
		Access: func(context.Context) any { return nil },
	}

	_, err = attacher.Attach(t.Context(), protocol.AttachParams{}, func(protocol.AttachPreview) error { return nil })
	apptest.Must(t, err)
	body := strings.Join(github.Bodies(forgetest.Me), "")
	if !strings.Contains(body, "Try ") || strings.Contains(body, "heron-lantern") || strings.Contains(body, "salaries") {
		t.Errorf("posted:\n%s", body)
	}
}
