//go:build wine && linux

package wine

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/cursortest"
)

// taxBranch has a chat that wrote all of a branch, and names the user's folders in many spellings.
func (m *machine) taxBranch() *cursortest.Chat {
	m.repo.Git("config", "core.autocrlf", "true")
	m.repo.Git("switch", "-c", "tax")
	m.repo.Write(".git/info/exclude", ".env\n")
	m.repo.Write(".env", crlf("MODE=test", "DB_PASSWORD=plum-orchard-7731"))
	spellings := []string{
		m.root + `\src\tax.go`, lowerDrive(m.home) + `\notes.txt`, cursortest.FileURI(lowerDrive(m.root) + `\docs\uri.md`),
		"/c" + strings.ReplaceAll(m.root[2:], `\`, "/") + "/docs/bash.md", strings.ToUpper(m.home) + `\LOUD.TXT`,
		m.home + `\.claude\projects\` + filepath.Base(filepath.Dir(m.claude(m.root).Path)), `C:\Users\ZOSMIT~1\AppData\Local\Temp`,
	}
	c := m.chat("Tax").Turn("Add tax, see "+strings.Join(spellings, " and "), m.edit("src/tax.go", "tax"),
		cursortest.Shell(`cd "`+m.root+`" && go test ./...`, "ok\r\n"), cursortest.Say("It connects with plum-orchard-7731."))
	m.repo.Commit("Add tax")
	return c
}

var nothingPrivate = []string{"!Smith", "!SMIT", "!Users", "!plum-orchard"}

func TestABriefHoldsNoHomeFolder(t *testing.T) {
	m := newMachine(t)
	m.taxBranch()
	brief := m.run("attach", "--dry-run")
	apptest.Says(t, brief, "4 of 4 added lines", "src/tax.go", "go test", "notes.txt", "docs/uri.md", "docs/bash.md", "!\r")
	apptest.Says(t, brief, nothingPrivate...)

	full, warnings, status := m.try("attach", "--dry-run", "--mode", "full")
	apptest.Equal(t, status, 0)
	apptest.Says(t, full, nothingPrivate...)
	apptest.Says(t, warnings, "Diffs are left out", "install git")
}

func TestEachTurnReachesOpikOnceFromSeveralProcesses(t *testing.T) {
	m := newMachine(t)
	c := m.taxBranch().Turn("Thanks")
	var processes sync.WaitGroup
	for _, args := range [][]string{{"sync"}, {"sync"}, {"index"}, {"privacy", "add-pattern", "CUST-1"}, {"privacy", "add-pattern", "CUST-2"}} {
		processes.Go(func() {
			if stdout, stderr, status := m.try(args...); status != 0 {
				t.Errorf("%q ended with %d:\n%s%s", args, status, stdout, stderr)
			}
		})
	}
	processes.Wait()
	apptest.Says(t, m.run("privacy"), "CUST-1", "CUST-2")

	traces := m.opik.Thread(c.ID)
	apptest.Equal(t, len(m.opik.Traces()), 2)
	apptest.Says(t, traces[0].Prompt(), `see src\tax.go and ~\notes.txt and docs/uri.md and docs/bash.md and ~\LOUD.TXT`)
	apptest.Says(t, strings.Join(traces[0].Tags, " "), "tax", "repo:Shop")
	apptest.Equal(t, traces[1].Prompt(), "Thanks")
	for _, request := range m.opik.TakeRequests() {
		apptest.Says(t, request.Body, nothingPrivate...)
	}
}

func TestLocalOnlyCoversEverySpellingOfARepository(t *testing.T) {
	m := newMachine(t)
	m.git.Repo("code/Vault")
	vault := m.home + `\code\Vault`
	m.folder = vault
	m.run("privacy", "local-only", "on")
	m.folder = m.root
	for _, file := range []string{
		strings.ToLower(vault) + `\README.md`, `..\vault\README.md`, `\\?\` + vault + `\README.md`,
		"/c" + strings.ReplaceAll(vault[2:], `\`, "/") + "/README.md",
		`~\code\Vault\README.md`, `$env:USERPROFILE\code\Vault\README.md`, `%USERPROFILE%\code\Vault\README.md`,
	} {
		m.claude(m.root).Turn(file, claudetest.Shell(`cat "`+file+`"`, "# Vault", 0))
	}
	m.claude(m.root).Turn("Set-Location", claudetest.Shell(`Set-Location ..; cat Vault\README.md`, "# Vault", 0))
	m.claude(m.root).Turn("cd /d", claudetest.Shell(`cd /d "`+m.home+`" && type code\Vault\README.md`, "# Vault", 0))
	m.claude(m.root).Turn("Harmless", claudetest.Shell(`cat .\README.md`, "# Shop", 0))
	stdout, stderr, _ := m.try("sync")
	var sent []string
	for _, trace := range m.opik.Traces() {
		sent = append(sent, trace.Prompt())
	}
	apptest.Equal(t, sent, []string{"Harmless"})
	apptest.Says(t, stdout+stderr, "local-only")
}
