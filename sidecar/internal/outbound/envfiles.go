package outbound

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/redact"
)

// The search for .env files goes breadth first, and stops at these limits. A remote folder costs a round trip.
const (
	maxEnvDepth         = 4
	maxEnvFolders       = 2000
	maxRemoteEnvFolders = 60
)

// generatedFolders hold nobody's settings, and most of a checkout's folders.
var generatedFolders = strings.Fields(`.git node_modules vendor venv .venv .env __pycache__ site-packages target dist build out
	.next .nuxt .cache .gradle .terraform .tox Pods coverage`)

// Remote reads the files of another machine. A missing one is fs.ErrNotExist.
type Remote interface {
	ReadFile(ctx context.Context, file location.Location) ([]byte, error)
	ReadDirectory(ctx context.Context, folder location.Location) (protocol.DirectoryResult, error)
}

// envSecrets returns the secret values in a checkout's .env files. One that is there and cannot be read is an error,
// since its values could then leave.
func (g *Gate) envSecrets(ctx context.Context, root location.Location) (secrets []string, err error) {
	machine, maxFolders := Remote(thisMachine{}), maxEnvFolders
	if root.IsRemote() {
		machine, maxFolders = g.Remote, maxRemoteEnvFolders
	}
	files, err := envFiles(ctx, machine, root, maxFolders)
	if err != nil {
		return nil, protocol.NewProblem(protocol.ProblemOther,
			"nothing was sent: %s could not be searched for .env files, whose values have to be redacted (%v). Open that folder in the editor and try again there.", root, err)
	}
	for _, file := range files {
		content, err := machine.ReadFile(ctx, root.Join(file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, protocol.NewProblem(protocol.ProblemOther,
				"nothing was sent: %s in %s could not be read, so its values cannot be redacted (%v). Make it readable and try again.", file, root, err)
		}
		secrets = append(secrets, redact.EnvSecrets(string(content))...)
	}
	return secrets, nil
}

// envFiles gives slash-separated paths from the root.
func envFiles(ctx context.Context, machine Remote, root location.Location, maxFolders int) (files []string, err error) {
	for i, folders := 0, []string{"."}; i < min(len(folders), maxFolders); i++ {
		listing, err := machine.ReadDirectory(ctx, root.Join(folders[i]))
		// A folder that the user may not open, such as a container's volume, was closed to the agent too.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && (i == 0 || !errors.Is(err, fs.ErrPermission)) {
			return nil, err
		}
		for _, name := range listing.Files {
			if redact.IsEnvFile(name) {
				files = append(files, path.Join(folders[i], name))
			}
		}
		for _, name := range listing.Folders {
			if folder := path.Join(folders[i], name); strings.Count(folder, "/") < maxEnvDepth && !slices.Contains(generatedFolders, name) {
				folders = append(folders, folder)
			}
		}
	}
	return files, ctx.Err()
}

type thisMachine struct{}

func (thisMachine) ReadFile(_ context.Context, file location.Location) ([]byte, error) {
	return os.ReadFile(string(file))
}

// ReadDirectory follows links to files but not to folders, and leaves out pipes, which would block a read.
func (thisMachine) ReadDirectory(_ context.Context, folder location.Location) (listing protocol.DirectoryResult, err error) {
	entries, err := os.ReadDir(string(folder))
	for _, entry := range entries {
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if target, err := os.Stat(string(folder.Join(entry.Name()))); err == nil && target.Mode().IsRegular() {
				kind = target.Mode()
			}
		}
		if kind.IsDir() {
			listing.Folders = append(listing.Folders, entry.Name())
		} else if kind.IsRegular() {
			listing.Files = append(listing.Files, entry.Name())
		}
	}
	return listing, err
}
