package attach_test

import (
	"os"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// commitTo commits one file of the working tree on top of main as a branch, and leaves HEAD alone, as both tools do.
func (w *attachWorld) commitTo(branch, file string) {
	w.Repo.Git("read-tree", "main")
	w.Repo.Git("add", file)
	w.Repo.Git("update-ref", "-m", "by the tool", "refs/heads/"+branch, w.Repo.Git("commit-tree", "-p", "main", "-m", branch, w.Repo.Git("write-tree")))
}

func TestAToolThatChecksOutNoBranchPutsEachChatOnItsOwn(t *testing.T) {
	for manager, takeOver := range map[protocol.BranchManager]func(w *attachWorld) (recorded string){
		protocol.ManagerJJ: func(w *attachWorld) string {
			apptest.Must(t, os.Mkdir(w.Repo.Path(".jj"), 0o700))
			w.Repo.Git("update-ref", "--no-deref", "-m", "export from jj", "HEAD", "main")
			return ""
		},
		protocol.ManagerGitButler: func(w *attachWorld) string {
			w.Repo.Git("switch", "-c", "gitbutler/workspace")
			w.Repo.Git("commit", "--allow-empty", "-m", "GitButler Workspace Commit")
			return "gitbutler/workspace"
		},
	} {
		t.Run(string(manager), func(t *testing.T) {
			w := &attachWorld{World: apptest.New(t), t: t}
			w.withRemote(protocol.ForgeGitHub, false).withPull().forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "logo"})
			recorded := takeOver(w)
			private := w.Chat("Private").Turn("Draft my resignation", cursortest.Read(w.Repo.Path("README.md"), "Hello"))
			if recorded != "" {
				private.OnBranch(recorded)
			}
			w.Chat("Unfinished").Turn("Try a cache", apptest.Edit(w.Repo, "cache.go", apptest.Code("cache")...))
			w.Chat("Both").Turn("Plan the rates").Turn("Charge tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...)).
				Turn("Draw the logo", apptest.Edit(w.Repo, "logo.go", apptest.Code("logo")...)).Turn("Is it blue enough")
			w.commitTo("tax", "tax.go")
			w.commitTo("logo", "logo.go")
			w.app = w.Open()
			folder := protocol.FolderParams{Folder: w.Repo.Root}

			list, err := w.app.ListChats(t.Context(), protocol.ListParams{Folder: w.Repo.Root})
			apptest.Must(t, err)
			apptest.Equal(t, []any{list.Branch, list.Manager, len(list.Chats)}, []any{(*string)(nil), manager, 0})
			apptest.Says(t, list.Problems[0].Message, string(manager), "--branch")
			unplaced, err := w.app.ListUnplaced(t.Context(), folder)
			apptest.Must(t, err)
			apptest.Equal(t, apptest.Titles(unplaced.Chats), []string{"Private", "Unfinished"})

			for _, params := range []protocol.AttachParams{{}, {PullRequest: 1}, {Branch: "gitbutler/workspace"}, {Branch: "absent"}} {
				params.Folder = w.Repo.Root
				w.failsWith(protocol.ProblemNoBranch)(w.app.Attach(t.Context(), params, func(protocol.AttachPreview) error { return nil }))
			}
			apptest.Equal(t, w.attachWith(protocol.AttachParams{Branch: "tax"}).PullRequest.Number, 1)
			w.shows("Plan the rates", "Charge tax", "4 of 4", "!logo", "!blue", "!resignation", "!cache")
			_, err = w.app.Detach(t.Context(), protocol.DetachParams{Folder: w.Repo.Root, Branch: "tax"})
			apptest.Must(t, err)
			apptest.Equal(t, w.attachWith(protocol.AttachParams{Branch: "logo"}).PullRequest.Number, 2)
			w.shows("Draw the logo", "blue", "!Charge tax", "!rates")
		})
	}
}

func TestAJJWorkspaceWithoutGitSaysHowToGetIt(t *testing.T) {
	w := apptest.New(t)
	apptest.Must(t, os.MkdirAll(w.Git.Path("shop/.jj"), 0o700))
	_, err := w.Open().ListChats(t.Context(), protocol.ListParams{Folder: w.Git.Path("shop/src")})
	apptest.Says(t, protocol.AsProblem(err).Message, "jj git colocation enable")
	apptest.Equal(t, protocol.AsProblem(err).Kind, protocol.ProblemNoRepository)
}
