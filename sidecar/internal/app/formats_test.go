package app_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/index"
)

var writeSample = flag.Bool("write-index-sample", false, "write the sample of the present index format, which must not be released yet")

// indexSample is what the release that wrote a sample saw in it.
type indexSample struct {
	// OpikURL names the ledger's destination. It is never called.
	OpikURL string `json:"opikUrl"`
	Facts   any    `json:"facts"`
}

func samplePath(format int, extension string) string {
	return filepath.Join("..", "..", "..", "testdata", "index", fmt.Sprintf("format-%d.%s", format, extension))
}

func TestAnIndexOfEveryFormatOpensWhole(t *testing.T) {
	if *writeSample {
		writeIndexSample(t)
	}
	for format := 1; format <= index.Format; format++ {
		text, err := os.ReadFile(samplePath(format, "json"))
		apptest.Must(t, err)
		var sample indexSample
		apptest.Must(t, json.Unmarshal(text, &sample))
		if got := factsOfSample(t, format, sample.OpikURL); !holdsAllOf(got, sample.Facts) {
			t.Errorf("the index of format %d reads as %s", format, indented(t, got))
		}
	}
}

// factsOfSample opens a sample on a machine that has neither its chats nor its repository.
func factsOfSample(t *testing.T, format int, opikURL string) (facts any) {
	w := apptest.New(t)
	w.Env["OPIK_URL_OVERRIDE"] = opikURL
	files, err := zip.OpenReader(samplePath(format, "zip"))
	apptest.Must(t, err)
	defer files.Close()
	apptest.Must(t, os.CopyFS(w.DataDir(), files))

	a := w.Open()
	all, err := a.ListAllChats(t.Context(), protocol.None{})
	apptest.Must(t, err)
	var chats []protocol.Chat
	for _, summary := range all.Chats {
		chats = append(chats, w.Show(a, summary.ID))
	}
	privacy, err := a.GetPrivacy(t.Context(), protocol.PrivacyParams{})
	apptest.Must(t, err)
	// A new chat shows that the tables can still be written.
	w.Chat("New").Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...))
	w.Repo.Commit("Add tips")
	apptest.Must(t, json.Unmarshal(indented(t, map[string]any{
		"chats": chats, "privacy": privacy, "found": searchTitles(t, a, "state"), "new": apptest.Titles(w.List(a)),
	}), &facts))
	return facts
}

// holdsAllOf allows for fields that later releases add.
func holdsAllOf(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if !holdsAllOf(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, holdsAllOf)
	default:
		return reflect.DeepEqual(got, want)
	}
}

func indented(t *testing.T, value any) []byte {
	text, err := json.MarshalIndent(value, "", "  ")
	apptest.Must(t, err)
	return append(text, '\n')
}

// writeIndexSample stores something of every kind. It works in a subtest, whose repository is gone afterwards.
func writeIndexSample(t *testing.T) {
	var sample indexSample
	t.Run("write", func(t *testing.T) {
		w, forge := apptest.New(t), forgetest.Start(t, forgetest.Kinds[0])
		maps.Copy(w.Env, forge.Env())
		w.Repo.Git("remote", "add", "origin", forge.AddRepo(forgetest.Repo{Name: "acme/app"}))
		forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
		w.Repo.Git("switch", "-c", "tax")
		tax := w.Chat("Add sales tax").Turn("Charge tax per state", cursortest.Think("private musing"),
			apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...), cursortest.Shell("go test ./...", "raw output"), cursortest.Say("Tax is charged."))
		w.Repo.Commit("Charge tax")
		a := w.Open()
		sample.OpikURL = opiktest.ForTest(t, opiktest.Options{}).URL
		w.Env["OPIK_URL_OVERRIDE"] = sample.OpikURL
		manual, lost := w.Cursor.Chat("Linked by hand", "").Turn("Größe 税"), w.Chat("Lost by Cursor").Turn("Remember me")
		forgotten := w.Chat("Forgotten").Turn("Erase me")
		tax.Subagent("Subagent").Turn("Explore")
		run(t, a, (*app.App).Link, protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{manual.ID}})
		run(t, a, (*app.App).ForgetChats, protocol.ChatsParams{IDs: []string{forgotten.ID}})
		run(t, a, (*app.App).SetPrivacy, protocol.SetPrivacyParams{AddPatterns: []string{`CUST-\d+`}})
		run(t, a, (*app.App).Sync, protocol.SyncParams{Folder: w.Repo.Root})
		_, err := a.Attach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root}, func(protocol.AttachPreview) error { return nil })
		apptest.Must(t, err)
		lost.Delete()
		w.List(a)
		apptest.Must(t, a.Close())

		apptest.Must(t, os.RemoveAll(filepath.Join(w.DataDir(), "locks")))
		var packed bytes.Buffer
		files := zip.NewWriter(&packed)
		apptest.Must(t, errors.Join(files.AddFS(os.DirFS(w.DataDir())), files.Close()))
		apptest.Must(t, os.WriteFile(samplePath(index.Format, "zip"), packed.Bytes(), 0o600))
	})
	sample.Facts = factsOfSample(t, index.Format, sample.OpikURL)
	apptest.Must(t, os.WriteFile(samplePath(index.Format, "json"), indented(t, sample), 0o600))
}

func run[P, R any](t *testing.T, a *app.App, useCase func(*app.App, context.Context, P) (R, error), params P) {
	t.Helper()
	_, err := useCase(a, t.Context(), params)
	apptest.Must(t, err)
}
