package rpc

import (
	"encoding/hex"
	"net/url"
	"os"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// The folder exists only as the editor serves it.
const (
	remoteFolder = "vscode-remote://ssh-remote%2Bbox/srv/my%20app"
	remotePath   = "/srv/my app"
)

func openRemoteWindow(t *testing.T, world *apptest.World, served *gittest.Repo, folder string) *window {
	w := connectTo(t, newServer(world.Config()))
	w.folder = folder
	w.remote = func(uri string) protocol.FileResult {
		encoded, inside := strings.CutPrefix(uri, remoteFolder+"/")
		name, _ := url.PathUnescape(encoded)
		content, err := os.ReadFile(served.Path(name))
		if !inside || err != nil {
			return protocol.FileResult{}
		}
		return protocol.FileResult{Text: new(string(content))}
	}
	request(w, protocol.Initialize, protocol.InitializeParams{Folders: []string{folder}})
	return w
}

func TestARemoteWindowFollowsItsRepositoryThroughTheEditor(t *testing.T) {
	world := apptest.New(t)
	served := world.Git.Repo("elsewhere")
	world.Cursor.Chat("on main", "vscode-remote://ssh-remote+box/srv/my app").Turn("Explain the build")
	world.Cursor.Chat("other machine", "vscode-remote://ssh-remote%2Bother/srv/my%20app").Turn("Hello")
	w := openRemoteWindow(t, world, served, "vscode-remote://ssh-remote%2bbox/srv/my%20app/src/")
	apptest.Equal(t, *w.sees(map[string]int{"on main": 1}).Chats[0].Repo, remoteFolder)

	served.Git("switch", "-c", "wip")
	apptest.Equal(t, *w.sees(nil).Branch, "wip")
	served.Append("src/tax.go", apptest.Code("tax")...)
	world.Cursor.Chat("on tax", remoteFolder).With("trackedGitRepos", []cursortest.Object{{"repoPath": remotePath}}).
		Turn("Add tax", cursortest.Edit(remotePath+"/src/tax.go", apptest.Code("tax")...))
	w.sees(map[string]int{"on tax": 1})
	served.Git("branch", "-m", "tax")
	w.until(func(list protocol.ListResult) bool { return *list.Branch == "tax" && len(list.Chats) == 1 })

	why := request(w, protocol.Why, protocol.WhyParams{File: remoteFolder + "/src/tax.go", Line: 2})
	apptest.Equal(t, why.Writers[0].Prompt, "Add tax")
	request(w, protocol.Link, protocol.LinkParams{Folder: w.folder, Branch: "main", IDs: []string{why.Writers[0].ChatID}})
	apptest.Equal(t, len(request(w, protocol.ListChats, protocol.ListParams{Folder: w.folder, Branch: "main"}).Chats), 2)

	// A command has no editor to ask, and answers from what the window saved.
	apptest.Equal(t, *world.Show(world.Open(), why.Writers[0].ChatID).Turns[0].Branch, "tax")
}

func TestANameUsedAgainStartsEmptyInARemoteWindow(t *testing.T) {
	world := apptest.New(t)
	served := world.Git.Repo("elsewhere")
	served.Git("switch", "-c", "fix")
	world.Cursor.Chat("old", remoteFolder).Turn("A")
	served.Git("switch", "main")
	served.Git("branch", "-D", "fix")
	served.Git("switch", "-c", "fix")
	world.Cursor.Chat("new", remoteFolder).Turn("B")
	openRemoteWindow(t, world, served, remoteFolder).sees(map[string]int{"new": 1})
}

func TestARemoteChatsPathsAreNotThoseOfThisMachine(t *testing.T) {
	world := apptest.New(t)
	c := world.Cursor.Chat("remote", remoteFolder).Turn("Go", apptest.Edit(world.Repo, "a.go", apptest.Code("a")...))
	shown := world.Show(world.Open(), c.ID)
	if shown.Repo != nil || len(shown.Branches) > 0 {
		t.Errorf("the chat was placed here: %+v", shown.Summary)
	}
}

func TestARemoteFolderWithNoRepositorySaysSo(t *testing.T) {
	world := apptest.New(t)
	openRemoteWindow(t, world, world.Git.At("empty"), remoteFolder).seesProblem(protocol.ProblemNoRepository)
}

func TestBothAuthoritiesOfAnSSHHostAreOnePlace(t *testing.T) {
	encoded := "vscode-remote://ssh-remote%2B" + hex.EncodeToString([]byte(`{"hostName":"box"}`)) + "/srv/my%20app"
	for _, folder := range []string{remoteFolder, encoded} {
		world := apptest.New(t)
		served := world.Git.Repo("elsewhere")
		world.Cursor.Chat("plain", remoteFolder).Turn("A")
		world.Cursor.Chat("encoded", encoded).Turn("B")
		openRemoteWindow(t, world, served, folder).sees(map[string]int{"plain": 1, "encoded": 1})
	}
}

func TestACheckoutThatWasSavedUnderTheEncodedAuthorityIsStillKnown(t *testing.T) {
	x, err := index.Open(t.Context(), t.TempDir(), index.Options{})
	apptest.Must(t, err)
	defer func() { _ = x.Close() }()
	saved := &linkdb.Checkout{Root: location.Location("vscode-remote://ssh-remote%2B" + hex.EncodeToString([]byte(`{"hostName":"box"}`)) + "/srv/my%20app")}
	apptest.Must(t, x.Links.SaveCheckout(t.Context(), saved, nil))
	known, err := x.Links.Checkouts(t.Context())
	apptest.Must(t, err)
	apptest.Equal(t, known.At(remoteFolder).Repo, saved.Repo)
}

func TestLocalOnlyHoldsForACheckoutThatWasSavedUnderBothAuthorities(t *testing.T) {
	encoded := location.Location("vscode-remote://ssh-remote%2B" + hex.EncodeToString([]byte(`{"hostName":"box"}`)) + "/srv/my%20app")
	for _, roots := range [][]location.Location{{remoteFolder, encoded}, {encoded, remoteFolder}} {
		for chosen := range roots {
			world := apptest.New(t)
			x, err := index.Open(t.Context(), world.DataDir(), index.Options{})
			apptest.Must(t, err)
			saved := []*linkdb.Checkout{{Root: roots[0]}, {Root: roots[1]}}
			for _, checkout := range saved {
				apptest.Must(t, x.Links.SaveCheckout(t.Context(), checkout, nil))
			}
			choices := outbound.Choices{LocalOnlyRepos: []int64{saved[chosen].Repo}}
			apptest.Must(t, x.ChangeChoices(t.Context(), &choices, func() error { return nil }))
			apptest.Must(t, x.Close())

			served := world.Git.Repo("elsewhere")
			world.Cursor.Chat("encoded", string(encoded)).Turn("A")
			w := openRemoteWindow(t, world, served, remoteFolder)
			apptest.Equal(t, w.sees(map[string]int{"encoded": 1}).LocalOnly, true)
			lifted := request(w, protocol.SetPrivacy, protocol.SetPrivacyParams{Folder: remoteFolder, RepositoryLocalOnly: new(false)})
			apptest.Equal(t, lifted.RepositoryLocalOnly, false)
		}
	}
}

func TestARemoteFolderOfProjectsIsSearchedThroughTheEditor(t *testing.T) {
	w := connectTo(t, newServer(apptest.New(t).Config()))
	w.remoteListing.Folders = []string{"web", "notes", "api"}
	w.remote = func(uri string) (file protocol.FileResult) {
		if uri == remoteFolder+"/web/.git/HEAD" || uri == remoteFolder+"/api/.git/HEAD" {
			file.Text = new("ref: refs/heads/main\n")
		}
		return file
	}
	request(w, protocol.Initialize, protocol.InitializeParams{Folders: []string{remoteFolder}})
	apptest.Equal(t, request(w, protocol.ListRepositories, protocol.FolderParams{Folder: remoteFolder}).Paths, []string{"api", "web"})
}
