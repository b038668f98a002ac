package linker

import (
	"context"
	"slices"

	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// TurnID names a turn of a chat.
type TurnID struct{ Chat, Turn string }

// FileWriters returns, for each file of some commits, the turns whose edits landed in it, the oldest first.
func (l *Linker) FileWriters(ctx context.Context, w *Workspace, commits []string) (map[string][]TurnID, error) {
	landings, err := l.links.LandingsOf(ctx, w.RepoID, commits)
	if err != nil {
		return nil, err
	}
	paths := map[int64][]string{}
	for _, landing := range landings {
		paths[landing.Edit] = append(paths[landing.Edit], landing.Path)
	}
	edits, err := l.links.Edits(ctx, w.RepoID, lists.Map(landings, func(landing link.Landing) string { return landing.Source }))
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
