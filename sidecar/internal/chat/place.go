package chat

import (
	"cmp"
	"slices"
	"time"
)

// Place is what the agent recorded about where a chat happened.
// Every location is an absolute path, or a URI when it is on another machine.
type Place struct {
	Worktree string        `json:"worktree,omitempty"`
	Repos    []TrackedRepo `json:"repos,omitempty"`
	// Folders are the window's workspace folders, or the CLI's working folder.
	Folders []string `json:"folders,omitempty"`
	// FolderKeys are lossy names of a folder, to be compared with the keys of a candidate.
	FolderKeys []string `json:"folderKeys,omitempty"`
	// Candidates are the folders that fit such a name, where several do. They count only while Folders is empty.
	Candidates []string `json:"candidates,omitempty"`
	// Branches are all that the chat-level fields name, apart from those in Repos.
	Branches []RecordedBranch `json:"branches,omitempty"`
	// Files are those that chat-level records say were edited. The turns may name more.
	Files []string `json:"files,omitempty"`
}

// TrackedRepo is a checkout that Cursor followed during a chat.
type TrackedRepo struct {
	Path     string           `json:"path"`
	Branches []RecordedBranch `json:"branches,omitempty"`
}

// RecordedBranch is a branch name that the agent noted, and when, if it says.
type RecordedBranch struct {
	Name string    `json:"name"`
	At   time.Time `json:"at,omitzero"`
}

// Merge returns p with what only other knows. Where both name folders, those of p stand.
func (p Place) Merge(other Place) Place {
	p.Worktree = cmp.Or(p.Worktree, other.Worktree)
	if len(p.Folders) == 0 {
		p.Folders = other.Folders
	}
	p.Repos = union(p.Repos, other.Repos, func(repo TrackedRepo) string { return repo.Path })
	p.Branches = union(p.Branches, other.Branches, func(branch RecordedBranch) string { return branch.Name })
	p.FolderKeys = union(p.FolderKeys, other.FolderKeys, itself)
	p.Candidates = union(p.Candidates, other.Candidates, itself)
	p.Files = union(p.Files, other.Files, itself)
	return p
}

// Under returns the place of a subagent, which works where its parent does unless it names a folder of its own.
func (p Place) Under(parent Place) Place {
	if len(p.Folders) == 0 {
		p.Folders, p.FolderKeys, p.Worktree = parent.Folders, slices.Concat(p.FolderKeys, parent.FolderKeys), cmp.Or(p.Worktree, parent.Worktree)
		p.Candidates = union(p.Candidates, parent.Candidates, itself)
	}
	return p
}

func itself(text string) string { return text }

func union[T any](first, second []T, key func(T) string) []T {
	seen := make(map[string]bool, len(first))
	for _, item := range first {
		seen[key(item)] = true
	}
	all := slices.Clip(first)
	for _, item := range second {
		if !seen[key(item)] {
			seen[key(item)] = true
			all = append(all, item)
		}
	}
	return all
}
