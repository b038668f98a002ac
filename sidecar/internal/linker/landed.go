package linker

import (
	"cmp"
	"context"
	"slices"

	"backstory/gitlink"
)

// TurnID names a turn of a chat.
type TurnID struct{ Chat, Turn string }

// FileWriters returns, for each file of some commits, the turns whose edits landed in it, the oldest first. The commits
// come newest first, and a file goes by the last name that they gave it.
func (l *Linker) FileWriters(ctx context.Context, w *Workspace, git *gitlink.Repo, commits []string) (map[string][]TurnID, error) {
	var sources []string
	paths, lastNames := map[int64][]string{}, map[string]string{}
	for _, hash := range commits {
		landings, err := l.links.LandingsOf(ctx, w.RepoID, hash)
		if err != nil {
			return nil, err
		}
		for _, landing := range landings {
			sources = append(sources, landing.Source)
			paths[landing.Edit] = append(paths[landing.Edit], cmp.Or(lastNames[landing.Path], landing.Path))
		}
		for path, old := range diffCommit(ctx, git, hash).Renames {
			lastNames[old] = cmp.Or(lastNames[path], path)
		}
	}
	edits, err := l.links.Edits(ctx, w.RepoID, sources)
	writers := map[string][]TurnID{}
	for _, edit := range edits {
		for _, path := range paths[edit.ID] {
			if turn := (TurnID{edit.ChatID, edit.Turn}); !slices.Contains(writers[path], turn) {
				writers[path] = append(writers[path], turn)
			}
		}
	}
	return writers, err
}
