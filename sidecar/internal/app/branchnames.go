package app

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"backstory/gitlink"
)

// BranchNames is for a shell's completion: it opens no index, and gives none where git cannot be read.
func BranchNames(ctx context.Context, folder string) []string {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil
	}
	place, err := gitlink.Find(folder)
	if err != nil {
		return nil
	}
	repo, err := gitlink.Open(ctx, place, gitlink.Options{})
	if err != nil {
		return nil
	}
	defer func() { _ = repo.Close() }()
	branches, _ := repo.Branches(ctx)
	return slices.Sorted(maps.Keys(branches))
}
