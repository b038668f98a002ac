package ingest

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"backstory/sidecar/internal/cursor"
	"backstory/sidecar/internal/link"
)

// foldersWithKey returns the folders that one of Cursor's lossy names may mean:
// the known checkouts that have it, and any folder on disk that spells it.
func (a *atlas) foldersWithKey(key string) []string {
	onDisk, walked := a.keyed[key]
	if !walked {
		top := string(filepath.Separator)
		if drive, _, _ := strings.Cut(key, "-"); runtime.GOOS == "windows" && len(drive) == 1 {
			top = drive + `:\`
		}
		for _, folder := range descend(top, key) {
			onDisk = append(onDisk, a.finder.Canonical(folder))
		}
		a.keyed[key] = onDisk
	}
	folders := slices.Clone(onDisk)
	for root := range a.tenants {
		if !link.IsRemote(root) && slices.Contains(cursor.FolderKeys(root), key) {
			folders = append(folders, root)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// descend lists only the folders whose own key begins the one that is sought.
func descend(dir, key string) (found []string) {
	entries, _ := os.ReadDir(dir)
	own := cursor.FolderKeys(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		child := filepath.Join(dir, entry.Name())
		keys := cursor.FolderKeys(child)
		// A link whose name adds nothing to the key could lead round in a circle.
		leads := func(k string) bool {
			return strings.HasPrefix(key, k+"-") && (entry.IsDir() || !slices.Contains(own, k))
		}
		if slices.Contains(keys, key) {
			found = append(found, child)
		} else if slices.ContainsFunc(keys, leads) {
			found = append(found, descend(child, key)...)
		}
	}
	return found
}
