package rpc

import (
	"fmt"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

func spans(result protocol.BlameResult) []string {
	return lists.Map(result.Ranges, func(r protocol.BlameRange) string { return fmt.Sprintf("%d-%d %s", r.Start, r.End, r.Request) })
}

func TestBlameReadsAnUnsavedBufferOrARevision(t *testing.T) {
	world := apptest.New(t)
	c := world.Chat("tax").Turn("Add tax", apptest.Edit(world.Repo, "src/tax.go", apptest.Code("tax")...))
	first, firstText := world.Repo.Commit("Charge tax"), world.Repo.Read("src/tax.go")
	c.Turn("Add tips", apptest.Edit(world.Repo, "src/tax.go", apptest.Code("tip")...))
	second := world.Repo.Commit("Add tips")
	w, file := openWindow(t, world, world.Repo.Root), world.Repo.Path("src/tax.go")

	unsaved := "package app\n\n" + world.Repo.Read("src/tax.go")
	buffer := request(w, protocol.Blame, protocol.BlameParams{File: cursortest.FileURI(file), Text: &unsaved})
	apptest.Equal(t, spans(buffer), []string{"3-6 Add tax", "7-10 Add tips"})
	apptest.Equal(t, []*string{buffer.Commit, buffer.Ranges[0].Commit, buffer.Ranges[1].Commit}, []*string{nil, &first, &second})
	why := request(w, protocol.Why, protocol.WhyParams{File: file, Line: 9, EndLine: 10, Text: &unsaved})
	apptest.Equal(t, why.Writers, []protocol.Writer{buffer.Ranges[1].Writer})
	apptest.Equal(t, spans(request(w, protocol.Blame, protocol.BlameParams{File: file, Text: new("")})), []string{})

	saved := request(w, protocol.Blame, protocol.BlameParams{File: file})
	apptest.Equal(t, spans(saved), []string{"1-4 Add tax", "5-8 Add tips"})
	apptest.Equal(t, []*string{&saved.Path, saved.Commit, saved.Text}, []*string{new("src/tax.go"), &second, nil})

	old := request(w, protocol.Blame, protocol.BlameParams{File: file, Revision: "HEAD^", WithText: true})
	apptest.Equal(t, spans(old), []string{"1-4 Add tax"})
	apptest.Equal(t, []*string{old.Commit, old.Text}, []*string{&first, &firstText})
}

func TestBlameReadsARemoteFileThroughTheEditor(t *testing.T) {
	world := apptest.New(t)
	served := world.Git.Repo("elsewhere")
	served.Append("tax.go", apptest.Code("tax")...)
	served.Commit("Charge tax")
	world.Cursor.Chat("tax", remoteFolder).Turn("Add tax", cursortest.Edit(remotePath+"/tax.go", apptest.Code("tax")...))
	result := request(openRemoteWindow(t, world, served, remoteFolder), protocol.Blame, protocol.BlameParams{File: remoteFolder + "/tax.go"})
	apptest.Equal(t, spans(result), []string{"1-4 Add tax"})
	apptest.Equal(t, result.Warnings, nil)
}

func TestBlameAndWhyNameWhatIsWrongWithTheirParams(t *testing.T) {
	world := apptest.New(t)
	w, file := openWindow(t, world, world.Repo.Root), world.Repo.Path("README.md")
	refuses := func(method string, params any, cause string) {
		t.Helper()
		if err := w.conn.Call(t.Context(), method, params, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s %+v: got %v, want an error with %q", method, params, err, cause)
		}
	}
	blame, why := string(protocol.Blame), string(protocol.Why)
	refuses(blame, protocol.BlameParams{}, "no file is named")
	refuses(blame, protocol.BlameParams{File: file, Revision: "HEAD", Text: new("a")}, "one or the other")
	refuses(blame, protocol.BlameParams{File: file, Text: new("a\x00")}, "binary")
	refuses(blame, protocol.BlameParams{File: remoteFolder + "/a.go", Revision: "HEAD"}, "another machine")
	refuses(why, protocol.WhyParams{File: file}, "no line 0")
	refuses(why, protocol.WhyParams{File: file, Line: 2, EndLine: 1, Text: new("a\nb\n")}, "ends before it begins")
}
