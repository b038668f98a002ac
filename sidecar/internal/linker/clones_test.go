package linker_test

import (
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestASecondCloneHasTheChatsWhoseEditsItHolds(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("remote", "add", "origin", "git@forge.invalid:acme/app.git")
		w.Chat("talk").Turn("Only a question")
		for _, branch := range []string{"lower", "upper"} {
			w.Repo.Git("switch", "-c", branch)
			w.wrote(w.Repo, branch)
			w.Repo.Commit(branch)
		}
		w.wrote(w.Repo, "uncommitted")
		look()
		second := w.Repo.Clone("elsewhere/second", "-b", "main")
		gits(second, "remote set-head origin main; branch lower origin/lower; switch upper; remote set-url origin https://forge.invalid/Acme/app")
		w.wantChats(second, "", "upper")
		w.wantChats(second, "lower", "lower")
		w.wantChats(second, "main")
		w.wantRanges(second, "lower.go", "1-4 Write lower")
	})
}

func TestACloneOfAnotherRemoteGetsNothing(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("remote", "add", "origin", "git@forge.invalid:acme/app.git")
	other := w.Git.Repo("elsewhere/app")
	gits(other, "remote add origin git@forge.invalid:rival/app.git; switch -c tax")
	w.wrote(w.Repo, "tax")
	other.Write("tax.go", codeText("tax"))
	other.Commit("The same by chance")
	w.readAll()
	w.wantChats(other, "")
	w.wantRanges(other, "tax.go")
}

const commonImport = `import "example.invalid/shop/internal/money"`

// fromOldLaptop is a chat that wrote a file in a folder which this machine never had.
func (w *world) fromOldLaptop(folder, name string) *cursortest.Chat {
	return w.Cursor.Chat(name, folder).Turn("Write "+name, cursortest.Edit(folder+"/"+name+".go", apptest.Code(name)...))
}

func TestANewLaptopFindsTheChatsOfTheOldOne(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{"under the same name": "src/shop", "under another name": "src/work"} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				origin, old := w.Git.Repo("forge/shop"), w.Git.Path("old-home/projects/shop")
				w.Cursor.Chat("small", old).Turn("Import it", cursortest.Edit(old+"/main.go", commonImport))
				origin.Append("main.go", commonImport)
				origin.Commit("Import")
				merged := w.fromOldLaptop(old, "merged")
				origin.Write("merged.go", codeText("merged"))
				hash := origin.Commit("Merged")
				origin.Git("switch", "-c", "tax")
				w.fromOldLaptop(old, "tax")
				origin.Write("tax.go", codeText("tax"))
				gits(origin, "add -A; commit -m Tax; switch main")
				look()
				clone := origin.Clone(path)
				gits(clone, "switch tax; remote set-url origin https://forge.invalid/acme/shop.git")
				w.wantChats(clone, "", "tax")
				w.wantRanges(clone, "merged.go", "1-4 Write merged")
				w.wantRanges(clone, "main.go", "1-1 Import it")
				w.wantTurnCommits(merged, 0, hash)
			})
		})
	}
}

func TestAnUnrelatedRepositoryOfTheSameNameGetsNothing(t *testing.T) {
	w := newWorld(t)
	old := w.Git.Path("old-home/client/app")
	c := w.fromOldLaptop(old, "salaries").With("createdOnBranch", "tax").Turn("Import it", cursortest.Edit(old+"/main.go", commonImport))
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Write("salaries.go", codeText("unrelated"))
	w.Repo.Append("main.go", commonImport)
	w.beforeAndAfterCommit(func() {
		w.wantChats(w.Repo, "")
		w.wantRanges(w.Repo, "main.go")
		w.wantRepo(c, "-")
		found, err := w.app.SearchChats(t.Context(), protocol.SearchParams{Folder: w.Repo.Root, Query: "salaries"})
		apptest.Must(t, err)
		apptest.Equal(t, len(found.Hits), 0)
	})
}

func TestCopyingAFetchedCommitDoesNotTakeItFromItsBranch(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"switch -c next main; cherry-pick tax", "switch -c next tax; reset --soft main; commit -m Again"} {
		t.Run(script, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				origin := w.addOrigin()
				w.fromOldLaptop(w.Git.Path("old-home/app"), "tax")
				origin.Git("switch", "-c", "tax")
				origin.Write("tax.go", codeText("tax"))
				origin.Commit("Tax")
				gits(w.Repo, "fetch -q; branch tax origin/tax")
				for command := range strings.SplitSeq(script, "; ") {
					gits(w.Repo, command)
					look()
				}
				w.wantChats(w.Repo, "next", "tax")
				w.wantChats(w.Repo, "tax", "tax")
			})
		})
	}
}
