package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

// fileTree reads a checkout by slash-separated paths from its root.
type fileTree struct {
	list       func(folder string) (protocol.DirectoryResult, error)
	read       func(file string) ([]byte, error)
	maxFolders int
}

// envSecrets returns the secret values in a checkout's .env files. One that is there and cannot be read is an error,
// since its values could then leave.
func (a *App) envSecrets(ctx context.Context, root location.Location) ([]string, error) {
	tree := a.fileTree(ctx, root)
	files, err := tree.envFiles(ctx)
	if err != nil {
		return nil, protocol.NewProblem(protocol.ProblemOther,
			"nothing was sent: %s could not be searched for .env files, whose values have to be redacted (%v). Open that folder in the editor and try again there.", root, err)
	}
	var secrets []string
	for _, file := range files {
		content, err := tree.read(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, protocol.NewProblem(protocol.ProblemOther,
				"nothing was sent: %s in %s could not be read, so its values cannot be redacted (%v). Make it readable and try again.", file, root, err)
		}
		secrets = append(secrets, redact.EnvSecrets(string(content))...)
	}
	return secrets, nil
}

func (t fileTree) envFiles(ctx context.Context) ([]string, error) {
	var files []string
	for i, folders := 0, []string{"."}; i < min(len(folders), t.maxFolders); i++ {
		listing, err := t.list(folders[i])
		if i == 0 && err != nil && !errors.Is(err, fs.ErrNotExist) {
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

func (a *App) fileTree(ctx context.Context, root location.Location) fileTree {
	if !root.IsRemote() {
		return fileTree{
			list:       func(folder string) (protocol.DirectoryResult, error) { return listFolder(string(root.Join(folder))) },
			read:       func(file string) ([]byte, error) { return os.ReadFile(string(root.Join(file))) },
			maxFolders: maxEnvFolders,
		}
	}
	return fileTree{
		list: func(folder string) (protocol.DirectoryResult, error) {
			if a.config.Editor == nil {
				return protocol.DirectoryResult{}, errors.New("it is on another machine")
			}
			return a.config.Editor.ReadDirectory(ctx, string(root.Join(folder)))
		},
		read:       func(file string) ([]byte, error) { return a.readRemote(ctx, root.Resolve(file)) },
		maxFolders: maxRemoteEnvFolders,
	}
}

// listFolder follows links to files but not to folders, and leaves out pipes, which would block a read.
func listFolder(folder string) (listing protocol.DirectoryResult, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if target, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && target.Mode().IsRegular() {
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
