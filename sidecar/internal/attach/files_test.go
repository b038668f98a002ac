package attach_test

import (
	"os"
	"path/filepath"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func (w *attachWorld) symlink(target, link string) {
	if err := os.Symlink(target, link); err != nil {
		w.t.Skipf("no symbolic links here: %v", err)
	}
}

func (w *attachWorld) writeOutside(name string) string {
	file := w.Git.Path(name)
	apptest.Must(w.t, os.MkdirAll(filepath.Dir(file), 0o700))
	apptest.Must(w.t, os.WriteFile(file, []byte("text\n"), 0o600))
	return file
}

func TestADiffIsJudgedByWhereItsLinksLead(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Append(".gitignore", "*.local", "cache/")
	for _, name := range []string{"notes.local", "cache/entry", "src/deep/real.go"} {
		w.Repo.Append(name, "text")
	}
	outside := w.writeOutside("private/deep/notes.md")
	for link, target := range map[string]string{
		"file.md": outside, "chain.md": "file.md", "relative.md": "../../private/deep/notes.md", "folder": filepath.Dir(outside),
		"dangling.md": w.Git.Path("deleted.md"), "unmounted": w.Git.Path("volume"), "loop": "loop",
		"ignored.md": "notes.local", "cached": "cache", "config": ".git/config", "other": w.Git.Repo("code/other").Root,
		"alias.go": "src/deep/real.go", "lib": "src/deep",
	} {
		w.symlink(target, w.Repo.Path(link))
	}
	w.symlink(w.Repo.Root, w.Git.Path("shortcut"))

	var edits []cursortest.Step
	edit := func(name, line string) {
		edits = append(edits, cursortest.Edit(name, line), cursortest.Edit(w.Repo.Root+"/"+name, line))
	}
	for _, name := range []string{
		"file.md", "chain.md", "relative.md", "folder/notes.md", "folder/new.md", "dangling.md", "unmounted/a.md", "loop", "ignored.md",
		"cached/entry", "config", "other/main.go", "folder/../beside.md", "folder/sub/../../beside.md", "unmounted/../a.md", "src/../../a.md",
	} {
		edit(name, "withheld "+name)
	}
	edit("alias.go", "through a linked file")
	edit("lib/real.go", "through a linked folder")
	edit("src/deep/../up.go", "up from a real folder")
	w.tax.Turn("Edit everything", append(edits, cursortest.Edit(w.Git.Path("shortcut/tax.go"), "through a link to the checkout"))...)
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	w.shows("!withheld", "through a linked file", "through a linked folder", "up from a real folder", "through a link to the checkout")
}

func TestALinkStillCountsWhenItsWorktreeIsGone(t *testing.T) {
	w := newAttachWorld(t)
	w.symlink(w.writeOutside("private/notes.md"), w.Repo.Path("notes.md"))
	w.Repo.Commit("Link the notes")
	tree := w.Repo.Worktree("trees/spike", "spike")
	spike := w.Cursor.Chat("Spike", tree.Root).
		Turn("Try it", apptest.Edit(tree, "spike.go", "a line from the worktree"), cursortest.Edit(tree.Path("notes.md"), "withheld"))
	w.List(w.app)
	w.Repo.Git("worktree", "remove", "--force", tree.Root)
	w.attachWith(protocol.AttachParams{IDs: []string{spike.ID}, Mode: protocol.ModeFull})
	w.shows("a line from the worktree", "!withheld")
}

func TestAnotherSystemsPathIsNotInTheWorkingFolder(t *testing.T) {
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false).withPull()
	t.Chdir(w.Repo.Root)
	w.tax.Turn("Edit it", cursortest.Edit(`Q:\private\notes.md`, "withheld"))
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	w.shows("Edit it", "!withheld")
}
