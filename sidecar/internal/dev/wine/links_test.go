//go:build wine && linux

package wine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

func TestEverySpellingOfAFolderIsOneCheckout(t *testing.T) {
	m := newMachine(t)
	m.chat("On main").Turn("Look around")
	m.repo.Git("switch", "-c", "feat/tax")
	m.chat("Lower drive").Turn("Look around")
	m.cursor.Chat("Upper drive", m.root).Turn("Look around")
	m.cursor.Chat("Lower names", strings.ToLower(m.root)).Turn("Look around")
	m.cursor.Chat("Tracked", "").With("trackedGitRepos", []cursortest.Object{{"repoPath": lowerDrive(m.root)}}).Turn("Look around")
	m.cursor.Chat("By its files", "").Turn("Look around", cursortest.Read("/"+strings.ReplaceAll(lowerDrive(m.root), `\`, "/")+"/README.md", "# Shop"))
	old := m.cursor.Chat("By its window", "").Turn("Look around")
	m.cursor.Workspace(lowerDrive(m.root), cursortest.Object{"composer.composerData": cursortest.Object{"allComposers": []cursortest.Object{{"composerId": old.ID}}}})
	m.cursor.CLI(cursortest.CLIChat{ID: uuid.NewString(), Title: "CLI", Folder: m.root, Messages: []cursortest.Message{cursortest.User("Look around")}})
	m.cursor.Transcript(lowerDrive(m.root), uuid.NewString(), cursortest.User("Transcript"), cursortest.Assistant("Done."))
	m.claude(m.root).Turn("Claude Code")
	m.codex(`\\?\` + m.root).Turn("Codex").Save()
	m.cursor.Chat("Elsewhere", `d:\code\Shop`).Turn("Look around")
	m.cursor.Chat("From Linux", "/Users/"+filepath.Base(m.git.Home)+"/code/Shop").Turn("Look around")

	repos := map[string]string{}
	for _, c := range report[[]protocol.Summary](m, "list", "--all") {
		if repos[c.Title] = ""; c.Repo != nil {
			repos[c.Title] = *c.Repo
		}
	}
	want := map[string]string{"Elsewhere": "", "From Linux": "", "On main": m.root, "Codex": m.root, "Transcript": m.root}
	onBranch := []string{"By its files", "By its window", "CLI", "Claude Code", "Lower drive", "Lower names", "Tracked", "Upper drive"}
	for _, title := range onBranch {
		want[title] = m.root
	}
	apptest.Equal(t, repos, want)

	m.repo.Write("src/keep", "")
	for _, m.folder = range []string{m.root, lowerDrive(m.root), strings.ToUpper(m.root) + `\SRC`} {
		apptest.Equal(t, m.titles("list"), onBranch)
	}
	apptest.Equal(t, m.links("list", "--branch", "main")["On main"], "main[checkout]")
	apptest.Says(t, m.run("doctor"), "windows/amd64", "!Smith")
}

func TestCRLFLinesAreLinkedAndBlamed(t *testing.T) {
	for name, autocrlf := range map[string]string{"LF blobs": "true", "CRLF blobs": "false"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.repo.Git("config", "core.autocrlf", autocrlf)
			m.repo.Write("src/tax.go", crlf("package shop", ""))
			m.repo.Commit("Begin")
			m.chat("Tax").Turn("Add tax", m.edit("src/tax.go", "tax"))
			m.repo.Write("src/tips.go", crlf(apptest.Code("tips")...))
			m.claude(m.root).Turn("Add tips", claudetest.Write(m.root+`\src\tips.go`, apptest.Code("tips")...))
			m.repo.Write("src/fees.go", crlf(apptest.Code("fees")...))
			patch := append([]string{`*** Add File: src\fees.go`}, lists.Map(apptest.Code("fees"), func(line string) string { return "+" + line })...)
			m.codex(m.root).Ask("Add fees").Call("1", "apply_patch", codextest.Patch(patch...)).Output("1", codextest.Patched).End().Save()
			m.repo.Git("switch", "-c", "money")
			commit := m.repo.Commit("Add money")
			m.repo.Git("gc", "--quiet")
			apptest.Equal(t, strings.Contains(m.repo.Git("show", "HEAD:src/tax.go"), "\r"), autocrlf == "false")
			m.git.Tick()
			m.chat("Rounding").Turn("Round it", m.edit("src/tax.go", "round"))

			apptest.Equal(t, m.links("list"), map[string]string{
				"Tax": "main[checkout] money[edits]", "Add tips": "main[checkout] money[edits]", "Add fees": "main[agent] money[edits]",
				"Rounding": "money[checkout edits]",
			})
			apptest.Equal(t, m.blame(`src\tax.go`), []string{"3-6 Add tax exact", "7-10 Round it exact"})
			apptest.Equal(t, m.blame(`.\SRC\Tax.go`, "--rev", "HEAD"), []string{"3-6 Add tax exact"})
			apptest.Equal(t, *report[[]protocol.Writer](m, "why", `src\tax.go:3`)[0].Commit, commit)
			apptest.Equal(t, len(m.why(`src\tax.go:1`)), 0)
			apptest.Equal(t, m.why(lowerDrive(m.root)+`\src\tips.go:2`), []string{"Add tips"})
			m.folder = lowerDrive(m.root) + `\src`
			apptest.Equal(t, m.why(m.root+`\src\fees.go:1-4`), []string{"Add fees"})
			apptest.Equal(t, m.why(`..\src/tax.go:6-7`), []string{"Round it", "Add tax"})
			apptest.Says(t, m.run("blame", "tax.go"), "func round(", "!\r")
		})
	}
}

func TestAFileThatIsNotYetCommittedIsBlamed(t *testing.T) {
	m := newMachine(t)
	m.repo.Write("new.go", crlf(apptest.Code("fresh")...))
	m.chat("Fresh").Turn("Start a file", cursortest.Edit("new.go", apptest.Code("fresh")...))
	apptest.Equal(t, m.blame("new.go"), []string{"1-4 Start a file exact"})
}

func TestACheckoutMayBeAWholeDrive(t *testing.T) {
	m := newMachine(t)
	apptest.Must(t, os.Symlink(m.repo.Root, filepath.Join(wine.dir, "dosdevices", "s:"))) // as subst does
	m.repo.Write("tax.go", crlf(apptest.Code("tax")...))
	m.cursor.Chat("Tax", `s:\`).Turn("Add tax", cursortest.Edit(`s:\tax.go`, apptest.Code("tax")...))
	m.repo.Git("switch", "-c", "money")
	m.repo.Commit("Add tax")
	for _, m.folder = range []string{`S:\`, `s:\`} {
		apptest.Equal(t, m.links("list"), map[string]string{"Tax": "main[checkout] money[edits]"})
		apptest.Equal(t, m.why("tax.go:2"), []string{"Add tax"})
	}
}

func TestALinkedWorktreeHasItsOwnBranch(t *testing.T) {
	m := newMachine(t)
	tree := m.repo.Worktree("code/Shop-tax", "tax")
	// Git for Windows writes these two with a drive and slashes.
	slashed := strings.ReplaceAll(m.root, `\`, "/")
	tree.Write(".git", "gitdir: "+slashed+"/.git/worktrees/Shop-tax\n")
	m.repo.Write(".git/worktrees/Shop-tax/gitdir", slashed+"-tax/.git\n")
	m.cursor.Chat("In the worktree", lowerDrive(m.root)+"-tax").Turn("Look around")
	m.chat("In the first").Turn("Look around")
	apptest.Equal(t, m.links("list", "--branch", "tax"), map[string]string{"In the worktree": "tax[checkout]"})
	apptest.Equal(t, m.titles("list"), []string{"In the first"})
}

func TestChatsAreSearchedCorrectedAndForgotten(t *testing.T) {
	m := newMachine(t)
	tax := m.chat("Tax").Turn("Add the café's tax", m.edit("src/tax.go", "tax"))
	m.repo.Commit("Add tax")
	m.repo.Git("switch", "-c", "tips")
	tips := m.claude(m.root).Turn("Ask about tips")
	apptest.Equal(t, m.titles("search", "CAFÉ"), []string{"Tax"})
	apptest.Equal(t, m.titles("search", `src\tax.go`), []string{"Tax"})
	apptest.Equal(t, m.titles("search", "src/tax.go"), []string{"Tax"})
	apptest.Says(t, m.run("show", tax.ID), "Add the café's tax")

	m.run("link", tax.ID)
	m.run("unlink", tips.ID)
	apptest.Equal(t, m.links("list"), map[string]string{"Tax": "main[checkout edits] tips[manual]"})

	m.run("forget", tax.ID)
	apptest.Equal(t, m.titles("list", "--all"), []string{"Ask about tips"})
	files, _ := filepath.Glob(m.git.Path("AppData/Local/Backstory/*.db*"))
	apptest.Equal(t, len(files) >= 2, true)
	for _, file := range files {
		apptest.Equal(t, strings.Contains(m.repo.Read(file), "café"), false)
	}
	m.run("forget", "--undo", tax.ID)
	apptest.Equal(t, m.titles("list"), []string{"Tax"})
}
