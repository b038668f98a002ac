//nolint:staticcheck // roots are deprecated, and still all that some clients tell
package mcp_test

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/mcp"
)

const olderProtocol = "2025-06-18"

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func clientWithRoots(folders ...string) *sdk.Client {
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	for _, folder := range folders {
		client.AddRoots(&sdk.Root{URI: fileURI(folder)})
	}
	return client
}

// projects is a home folder that is itself under git, with two repositories in it. Each of the three has one chat.
func projects(t *testing.T) (w *apptest.World, home, shop, blog string) {
	w = apptest.New(t)
	name, err := filepath.Rel(w.Git.Path(""), w.Git.Home)
	apptest.Must(t, err)
	home, shop, blog = w.Git.Repo(name).Root, w.Git.Repo(name+"/my shop, new").Root, w.Git.Repo(name+"/blog").Root
	for title, root := range map[string]string{"dotfiles": home, "shop": shop, "blog": blog} {
		w.Cursor.Chat(title, root).Turn("Explain it")
	}
	return w, home, shop, blog
}

func TestTheProjectIsFoundWithoutAnExpandedFolder(t *testing.T) {
	w, home, shop, blog := projects(t)
	plain, unexpanded := t.TempDir(), new("${workspaceFolder}")
	for name, test := range map[string]struct {
		start mcp.Start
		roots []string
		want  string
	}{
		"a folder comes first":              {mcp.Start{Folder: &shop, Working: blog, OpenFolders: blog}, []string{blog}, "shop"},
		"a folder under ~":                  {mcp.Start{Folder: new("~/blog"), Working: home}, nil, "blog"},
		"the home folder, by name":          {mcp.Start{Folder: &home, Working: blog}, nil, "dotfiles"},
		"no flag, started in a project":     {mcp.Start{Working: shop, OpenFolders: blog}, []string{blog}, "shop"},
		"no flag, started at home":          {mcp.Start{Working: home, OpenFolders: blog}, nil, "blog"},
		"Cursor's variable":                 {mcp.Start{Folder: unexpanded, Working: blog, OpenFolders: shop}, []string{blog}, "shop"},
		"an empty folder":                   {mcp.Start{Folder: new(""), Working: home, OpenFolders: shop}, nil, "shop"},
		"the first that is a repository":    {mcp.Start{Folder: unexpanded, Working: home, OpenFolders: plain + "," + shop + "," + blog}, nil, "shop"},
		"a list as in PATH":                 {mcp.Start{Folder: unexpanded, Working: home, OpenFolders: blog + string(os.PathListSeparator) + shop}, nil, "blog"},
		"the open one that it started in":   {mcp.Start{Folder: unexpanded, Working: blog, OpenFolders: shop + "," + blog}, nil, "blog"},
		"roots":                             {mcp.Start{Folder: unexpanded, Working: blog}, []string{shop}, "shop"},
		"roots, where the variable is home": {mcp.Start{Folder: unexpanded, Working: home, OpenFolders: home}, []string{shop}, "shop"},
		"the working folder":                {mcp.Start{Folder: unexpanded, Working: shop}, nil, "shop"},
		"nothing but the home folder":       {mcp.Start{Folder: unexpanded, Working: home}, []string{home}, ""},
		"an open folder with no repository": {mcp.Start{Folder: unexpanded, Working: blog, OpenFolders: plain}, []string{shop}, ""},
		"a root that is gone":               {mcp.Start{Folder: unexpanded, Working: blog}, []string{filepath.Join(shop, "gone")}, ""},
	} {
		for _, version := range []string{"", olderProtocol} {
			t.Run(name+" "+version, func(t *testing.T) {
				a := connectAs(t, w, test.start, clientWithRoots(test.roots...), &sdk.ClientSessionOptions{ProtocolVersion: version})
				if test.want == "" {
					a.refused("list_chats", args{"all": true}, "--folder")
					return
				}
				apptest.Equal(t, a.titles("list_chats", args{"all": true}), []string{test.want})
				apptest.Says(t, a.ask("resume_branch", nil), test.want)
			})
		}
	}
}

func TestAnAnswerSaysWhichOfSeveralRepositoriesItCovers(t *testing.T) {
	w, home, shop, blog := projects(t)
	a := connectAs(t, w, mcp.Start{Working: home, OpenFolders: blog + "," + shop}, clientWithRoots(), nil)
	result, err := a.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "search_chats", Arguments: args{"query": "nowhere"}})
	apptest.Must(t, err)
	apptest.Says(t, result.Content[1].(*sdk.TextContent).Text, `only "blog"`)
}

func TestTheProjectFollowsTheClientsRoots(t *testing.T) {
	w, home, shop, blog := projects(t)
	client := clientWithRoots(shop)
	a := connectAs(t, w, mcp.Start{Working: home}, client, &sdk.ClientSessionOptions{ProtocolVersion: olderProtocol})
	apptest.Equal(t, a.titles("list_chats", nil), []string{"shop"})
	client.RemoveRoots(fileURI(shop))
	client.AddRoots(&sdk.Root{URI: fileURI(blog)})
	apptest.Equal(t, a.titles("list_chats", nil), []string{"blog"})
}

func TestAClientThatFailsToGiveItsRootsIsServedTheWorkingFolder(t *testing.T) {
	w, _, shop, _ := projects(t)
	client := clientWithRoots()
	client.AddReceivingMiddleware(func(sdk.MethodHandler) sdk.MethodHandler {
		return func(context.Context, string, sdk.Request) (sdk.Result, error) { return nil, errors.New("not today") }
	})
	a := connectAs(t, w, mcp.Start{Folder: new("${workspaceFolder}"), Working: shop}, client, &sdk.ClientSessionOptions{ProtocolVersion: olderProtocol})
	apptest.Equal(t, a.titles("list_chats", nil), []string{"shop"})
}
