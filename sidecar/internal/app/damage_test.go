package app_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

const blockSize = 4096

// harm damages a file at a block.
type harm func(content []byte, at int) []byte

func zeroBlock(content []byte, at int) []byte {
	clear(content[at : at+blockSize])
	return content
}

func garbleBlock(content []byte, at int) []byte {
	_, _ = rand.NewChaCha8([32]byte{byte(at / blockSize)}).Read(content[at : at+blockSize])
	return content
}

func cutAtBlock(content []byte, at int) []byte { return content[:at] }

// wreck is a world with a copy of its index, which can be put back damaged.
type wreck struct {
	*apptest.World
	t    *testing.T
	good string
	opik *opiktest.Server
	tax  *cursortest.Chat
}

func newWreck(t *testing.T) *wreck {
	t.Parallel()
	w := &wreck{World: apptest.New(t), t: t, opik: opiktest.ForTest(t, opiktest.Options{})}
	w.Env["OPIK_URL_OVERRIDE"] = w.opik.URL
	w.Repo.Git("switch", "-c", "tax")
	w.tax = w.Chat("tax").Turn("Add tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
	w.Repo.Commit("Tax")
	library := w.Git.Repo("code/library")
	w.Cursor.Chat("library", library.Root).Turn("Fix it")
	manual, gone, forgotten := w.Cursor.Chat("manual", "").Turn("By hand"), w.Chat("gone").Turn("Keep me"), w.Chat("forgotten").Turn("Erase me")
	a := w.Open()
	run(t, a, (*app.App).Link, protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{manual.ID}})
	run(t, a, (*app.App).ForgetChats, protocol.ChatsParams{IDs: []string{forgotten.ID}})
	run(t, a, (*app.App).Sync, protocol.SyncParams{Folder: w.Repo.Root})
	gone.Delete()
	run(t, a, (*app.App).Index, protocol.None{})
	apptest.Must(t, a.Close())
	w.keep()
	return w
}

func (w *wreck) keep() {
	w.good = filepath.Join(w.t.TempDir(), "good")
	apptest.Must(w.t, os.CopyFS(w.good, os.DirFS(w.DataDir())))
}

// each puts the index back with one file damaged, at every block or at fewer, and calls check.
func (w *wreck) each(name string, damage harm, stride int, check func(where string)) {
	whole, err := os.ReadFile(filepath.Join(w.good, name))
	apptest.Must(w.t, err)
	for at := 0; at < len(whole); at += stride * blockSize {
		apptest.Must(w.t, os.RemoveAll(w.DataDir()))
		apptest.Must(w.t, os.CopyFS(w.DataDir(), os.DirFS(w.good)))
		apptest.Must(w.t, os.WriteFile(filepath.Join(w.DataDir(), name), damage(slices.Clone(whole), at), 0o600))
		check(fmt.Sprint(name, " at block ", at/blockSize))
	}
}

// command runs a use case as one command would, and returns what the user was told of damage.
func command[P, R any](w *wreck, useCase func(*app.App, context.Context, P) (R, error), params P) (result R, told string, err error) {
	service, err := app.NewService(w.Config())
	apptest.Must(w.t, err)
	result, err = app.Call(w.t.Context(), service, useCase, params)
	apptest.Must(w.t, service.Close())
	for _, warning := range w.Warnings() {
		if warning.Kind == protocol.ProblemDamagedIndex {
			told += warning.Message
		}
	}
	return result, told, err
}

// branches gives the names of each chat's branches, by its title.
func (w *wreck) branches(where string) (names map[string]string, told string) {
	all, told, err := command(w, (*app.App).ListAllChats, protocol.None{})
	if err != nil {
		w.t.Fatalf("%s: %v", where, err)
	}
	names = map[string]string{}
	for _, summary := range all.Chats {
		names[summary.Title] = strings.Join(lists.Map(summary.Branches, func(link protocol.BranchLink) string { return link.Name }), " ")
	}
	return names, told
}

func (w *wreck) checkRepair(where string) {
	got, told := w.branches(where)
	want := map[string]string{"tax": "tax", "manual": "tax", "gone": "tax", "library": "main"}
	if got["manual"] == "" && strings.Contains(told, "manual links") {
		want["manual"] = ""
	}
	if strings.Contains(told, "chats or turns") { // with its record, it may have lost only its title and its place
		for _, title := range []string{"gone", "Keep me"} {
			delete(want, title)
			delete(got, title)
		}
	}
	if !maps.Equal(got, want) {
		w.t.Errorf("%s: got %v after %q", where, got, told)
	}
	if again, told := w.branches(where); told != "" || again["tax"] != "tax" {
		w.t.Errorf("%s: the next command got %v after %q", where, again, told)
	}
}

func TestAnyBlockOfTheStateFileCanBeLost(t *testing.T) {
	w := newWreck(t)
	w.each("state.db", zeroBlock, 3, w.checkRepair)
	w.each("state.db", garbleBlock, 7, w.checkRepair)
	w.each("state.db", cutAtBlock, 11, w.checkRepair)
}

func TestAnyBlockOfTheArchiveCanBeLost(t *testing.T) {
	w := newWreck(t)
	w.each("archive.db", zeroBlock, 5, w.checkRepair)
	w.each("archive.db", garbleBlock, 13, w.checkRepair)
	w.each("archive.db", cutAtBlock, 29, w.checkRepair)
}

func TestADamagedLedgerMakesNoDuplicates(t *testing.T) {
	w := newWreck(t)
	ledgersLost := 0
	w.each("state.db", cutAtBlock, 19, func(where string) {
		_, told, err := command(w, (*app.App).SetPrivacy, protocol.SetPrivacyParams{MachineLocalOnly: new(false)})
		apptest.Must(t, err)
		if strings.Contains(told, "record of syncs") {
			ledgersLost++
		}
		_, _, err = command(w, (*app.App).Sync, protocol.SyncParams{Folder: w.Repo.Root})
		if got := w.opik.Prompts(w.tax.ID); err != nil || len(got) != 1 {
			t.Errorf("%s: the thread has %v after %v", where, got, err)
		}
	})
	apptest.Equal(t, ledgersLost > 1, true)
}

func TestDamageUnderARunningServiceIsRepaired(t *testing.T) {
	w := newWreck(t)
	service, err := app.NewService(w.Config())
	apptest.Must(t, err)
	defer service.Close()
	list := func() []string {
		result, err := app.Call(t.Context(), service, (*app.App).ListChats, protocol.ListParams{Folder: w.Repo.Root})
		apptest.Must(t, err)
		return apptest.Titles(result.Chats)
	}
	before := list()
	file, err := os.OpenFile(filepath.Join(w.DataDir(), "state.db"), os.O_WRONLY, 0)
	apptest.Must(t, err)
	_, err = file.WriteAt(make([]byte, blockSize), 3*blockSize) // the row of its identity
	apptest.Must(t, err)
	apptest.Must(t, file.Close())
	apptest.Equal(t, list(), before)
	apptest.Says(t, w.Warnings()[0].Message, "was damaged", "Nothing was lost")
}

func TestIndexFindsDamageThatLeftTheFilesTimeAlone(t *testing.T) {
	w := newWreck(t)
	path := filepath.Join(w.DataDir(), "state.db")
	info, err := os.Stat(path)
	apptest.Must(t, err)
	content, err := os.ReadFile(path)
	apptest.Must(t, err)
	at := bytes.Index(content, []byte(`"traceId"`)) / blockSize * blockSize
	apptest.Must(t, os.WriteFile(path, zeroBlock(content, at), 0o600))
	apptest.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	_, told, err := command(w, (*app.App).Index, protocol.None{})
	apptest.Must(t, err)
	apptest.Says(t, told, "record of syncs", "!manual links", "!Nothing leaves")
}

func TestANewRepositoryInheritsNothingFromAStateFileThatWentBack(t *testing.T) {
	w := newWreck(t)
	later := w.Git.Repo("code/later")
	w.Cursor.Chat("later", later.Root).Turn("Hello")
	w.branches("before")
	older, err := os.ReadFile(filepath.Join(w.good, "state.db"))
	apptest.Must(t, err)
	apptest.Must(t, os.WriteFile(filepath.Join(w.DataDir(), "state.db"), older, 0o600))

	list, told, err := command(w, (*app.App).ListChats, protocol.ListParams{Folder: w.Git.Repo("code/new").Root})
	apptest.Must(t, err)
	apptest.Equal(t, len(list.Chats), 0)
	apptest.Says(t, told, "lost its latest changes", "Nothing leaves this machine")
	got, _ := w.branches("after")
	apptest.Equal(t, got["later"], "main")
}

func TestADeletedStateFileIsToldOfOnce(t *testing.T) {
	w := newWreck(t)
	apptest.Must(t, os.Remove(filepath.Join(w.DataDir(), "state.db")))
	_, told := w.branches("deleted")
	apptest.Says(t, told, "was missing", "privacy choices", "manual links", "Nothing leaves this machine")
	_, told = w.branches("again")
	apptest.Equal(t, told, "")
}

func TestADamagedIndexOfTheFirstReleaseIsSalvaged(t *testing.T) {
	t.Parallel()
	w := &wreck{World: apptest.New(t), t: t}
	files, err := zip.OpenReader(samplePath(1, "zip"))
	apptest.Must(t, err)
	defer files.Close()
	apptest.Must(t, os.CopyFS(w.DataDir(), files))
	w.keep()
	whole, _ := w.branches("undamaged")
	for _, name := range []string{"state.db", "archive.db"} {
		w.each(name, zeroBlock, 13, func(where string) {
			if got, told := w.branches(where); len(got) != len(whole) && !strings.Contains(told, "chats or turns") {
				t.Errorf("%s: got %v after %q", where, got, told)
			}
		})
	}
}
