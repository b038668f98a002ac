package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Start is what the server's process was told of its project.
type Start struct {
	// Folder is the value of --folder, or nil without that flag.
	Folder *string
	// Working is the folder that the process was started in.
	Working string
	// OpenFolders is Cursor's WORKSPACE_FOLDER_PATHS.
	OpenFolders string
}

// project is the one repository that a call is about.
type project struct {
	folder string
	// note tells the agent which one it is, if the client has several open.
	note string
}

var errNoProject = errors.New("no project was found: the client named no folder that is in a git repository, and a repository at the home folder is not taken for one. " +
	"Ask the user to give this server `--folder` with the project's path, in the project's own .cursor/mcp.json or the client's list of servers")

// placeholder matches a variable that the client did not fill in, such as ${workspaceFolder}.
var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

// findProject believes the first source that names any folder: going on to the next could end in another repository.
func (s server) findProject(ctx context.Context, request *sdk.CallToolRequest) (project, error) {
	working := s.service.ProjectAt(s.start.Working)
	switch given := s.start.Folder; {
	case given == nil && working != "":
		return project{folder: working}, nil
	case given != nil && strings.TrimSpace(*given) != "" && !placeholder.MatchString(*given):
		return project{folder: s.service.ExpandHome(*given)}, nil
	}
	open := s.withoutHome(splitFolders(s.start.OpenFolders))
	if len(open) == 0 {
		roots, err := clientRoots(ctx, request)
		if err != nil {
			return project{}, err
		}
		open = s.withoutHome(roots)
	}
	if len(open) == 0 {
		open = []string{s.start.Working}
	}
	return chooseProject(lists.Union(lists.Without(lists.Map(open, s.service.ProjectAt), []string{""})), working)
}

// withoutHome drops what a window with no folder gives in place of one.
func (s server) withoutHome(folders []string) []string {
	return lists.Filter(folders, func(folder string) bool {
		return folder != "" && !placeholder.MatchString(folder) && location.Parse(s.service.ExpandHome(folder)) != location.Parse(s.service.ExpandHome("~"))
	})
}

// chooseProject takes the first, as ${workspaceFolder} does, unless the server was started in another of them.
func chooseProject(open []string, working string) (project, error) {
	if len(open) == 0 {
		return project{}, errNoProject
	}
	chosen := project{folder: open[max(slices.Index(open, working), 0)]}
	if len(open) > 1 {
		chosen.note = fmt.Sprintf("Several repositories are open. This answer covers only %q.", filepath.Base(chosen.folder))
	}
	return chosen, nil
}

// splitFolders parts a list at each comma, or separator of PATH, that another path follows. A name may hold one too.
func splitFolders(list string) (folders []string) {
	start := 0
	for i, char := range list {
		rest := strings.TrimSpace(list[i+1:])
		startsPath := location.IsRooted(rest) && !strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "~/")
		if (char == ',' || char == os.PathListSeparator) && startsPath {
			folders, start = append(folders, list[start:i]), i+1
		}
	}
	return lists.Map(append(folders, list[start:]), strings.TrimSpace)
}

const (
	rootsPatience = 5 * time.Second
	rootsInput    = "roots"
	// From this version of the protocol a server sends no requests, and asks in its answer instead.
	firstVersionToAskInAnswer = "2026-07-28"
)

// errAskForRoots means that the call is to be answered with askForRoots, after which the client repeats it.
var errAskForRoots = errors.New("the client's roots are needed")

//nolint:staticcheck // roots are deprecated, and still all that some clients tell
func askForRoots() *sdk.CallToolResult {
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootsInput: &sdk.ListRootsParams{}}}
}

// clientRoots asks on every call, since one server may outlive a change of project.
//
//nolint:staticcheck // as for askForRoots
func clientRoots(ctx context.Context, request *sdk.CallToolRequest) ([]string, error) {
	answer, answered := request.Params.InputResponses[rootsInput].(*sdk.ListRootsResult)
	switch can := request.ClientCapabilities(); {
	case answered:
	case can == nil || can.RootsV2 == nil:
		return nil, nil
	case request.ProtocolVersion() >= firstVersionToAskInAnswer:
		return nil, errAskForRoots
	default:
		ctx, cancel := context.WithTimeout(ctx, rootsPatience)
		defer cancel()
		// Some clients offer roots, and then do not give them.
		if answer, _ = request.Session.ListRoots(ctx, nil); answer == nil {
			return nil, nil
		}
	}
	roots := lists.Filter(answer.Roots, func(root *sdk.Root) bool { return root != nil })
	return lists.Map(roots, func(root *sdk.Root) string { return root.URI }), nil
}
