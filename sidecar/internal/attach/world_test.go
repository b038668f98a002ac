package attach_test

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// attachWorld is on the branch tax, which has one chat and its commit.
type attachWorld struct {
	*apptest.World
	t     *testing.T
	app   *app.App
	tax   *cursortest.Chat
	forge *forgetest.Forge
}

func newTaxBranch(t *testing.T) *attachWorld {
	w := &attachWorld{World: apptest.New(t), t: t}
	w.Repo.Git("switch", "-c", "tax")
	w.tax = w.Chat("Add sales tax").Turn("Charge tax per state", cursortest.Think("private musing"),
		apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...), cursortest.Shell("go test ./...", "raw output"), cursortest.Say("Tax is charged."))
	w.Repo.Commit("Charge tax")
	w.app = w.Open()
	return w
}

// withRemote puts the repository on a stand-in.
func (w *attachWorld) withRemote(kind protocol.ForgeKind, public bool) *attachWorld {
	w.forge = forgetest.Start(w.t, kind)
	maps.Copy(w.Env, w.forge.Env())
	w.Repo.Git("remote", "add", "origin", w.forge.AddRepo(forgetest.Repo{Name: "acme/app", Public: public}))
	return w
}

func (w *attachWorld) withPull() *attachWorld {
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
	return w
}

// newAttachWorld has an open pull request on a private GitHub repository.
func newAttachWorld(t *testing.T) *attachWorld {
	t.Parallel()
	return newTaxBranch(t).withRemote(protocol.ForgeGitHub, false).withPull()
}

// ask starts a chat that looks at the repository, and so is about the branch though it writes nothing.
func (w *attachWorld) ask(title, prompt string) *cursortest.Chat {
	return w.Chat(title).Turn(prompt, cursortest.Read(w.Repo.Path("README.md"), "Hello"))
}

func (w *attachWorld) preview(params protocol.AttachParams) protocol.AttachPreview {
	w.t.Helper()
	params.Folder = w.Repo.Root
	preview, err := w.app.PreviewAttach(w.t.Context(), params)
	apptest.Must(w.t, err)
	return preview
}

func (w *attachWorld) post(preview protocol.AttachPreview) (protocol.AttachResult, error) {
	return w.app.PostAttach(w.t.Context(), protocol.PostParams{PreviewID: preview.ID})
}

func (w *attachWorld) attachWith(params protocol.AttachParams) protocol.AttachResult {
	w.t.Helper()
	result, err := w.post(w.preview(params))
	apptest.Must(w.t, err)
	return result
}

func (w *attachWorld) attach(ids ...string) protocol.AttachResult {
	w.t.Helper()
	return w.attachWith(protocol.AttachParams{IDs: ids})
}

func (w *attachWorld) tryDetach(ids ...string) (protocol.AttachResult, error) {
	return w.app.Detach(w.t.Context(), protocol.DetachParams{Folder: w.Repo.Root, IDs: ids})
}

func (w *attachWorld) detach(ids ...string) protocol.AttachResult {
	w.t.Helper()
	result, err := w.tryDetach(ids...)
	apptest.Must(w.t, err)
	return result
}

func (w *attachWorld) loseAllData() {
	apptest.Must(w.t, w.app.Close())
	apptest.Must(w.t, os.RemoveAll(w.DataDir()))
	w.app = w.Open()
}

func (w *attachWorld) bodies() []string { return w.forge.Bodies(forgetest.Me) }

// shows checks that there is one comment, as apptest.Says does.
func (w *attachWorld) shows(phrases ...string) {
	w.t.Helper()
	apptest.Equal(w.t, len(w.bodies()), 1)
	w.says(w.bodies(), phrases...)
}

// rowOf is a file's row in the comment's table.
func (w *attachWorld) rowOf(file string) string {
	return regexp.MustCompile("(?m)^\\| \\[`" + regexp.QuoteMeta(file) + "`.*").FindString(w.bodies()[0])
}

func (w *attachWorld) says(texts []string, phrases ...string) {
	w.t.Helper()
	apptest.Says(w.t, strings.Join(texts, "\n"), phrases...)
}

func (w *attachWorld) failsWith(kind protocol.ProblemKind) func(protocol.AttachResult, error) protocol.Problem {
	return func(_ protocol.AttachResult, err error) protocol.Problem {
		w.t.Helper()
		if err == nil || protocol.AsProblem(err).Kind != kind {
			w.t.Fatalf("got %v; want a problem of kind %s", err, kind)
		}
		return *protocol.AsProblem(err)
	}
}

func previewedBodies(preview protocol.AttachPreview) (bodies []string) {
	for _, comment := range preview.Comments {
		bodies = append(bodies, comment.Markdown)
	}
	return bodies
}

// badge is "", "attached" or "stale".
func (w *attachWorld) badge(id string) string {
	w.t.Helper()
	for _, row := range w.List(w.app) {
		if row.ID == id && row.Attached != nil {
			return map[bool]string{false: "attached", true: "stale"}[row.Attached.Stale]
		}
	}
	return ""
}
