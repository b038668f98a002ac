package linker

import (
	"context"
	"os"
	"path"
	"slices"
	"time"

	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// mostBeside bounds the files in which a scan looks for code that has left its own.
const mostBeside = 16

// lostEdits are those to the scan's recent files that are neither committed nor there.
func (s *fileScan) lostEdits(ctx context.Context, t *tracer, tree *subject) []linkdb.Edit {
	recent := lists.Filter(s.likely, func(name string) bool { _, scanned := s.files[name]; return scanned && s.watched[name] })
	return lists.Filter(t.editsOf(ctx, recent...), func(edit linkdb.Edit) bool {
		return len(t.landings[edit.ID]) == 0 && len(tree.foundOf[edit.ID]) == 0
	})
}

// savedBeside returns the files that were saved last in the folders of some edits, and since those were made. Moved code is
// likeliest there, and a search of the whole working tree would be slow.
func (s *fileScan) savedBeside(edits []linkdb.Edit) []string {
	since := map[string]link.Moment{}
	for _, edit := range slices.Backward(edits) {
		since[path.Dir(edit.Source)] = edit.Since
	}
	var names []string
	saved := map[string]time.Time{}
	for folder, at := range since {
		entries, _ := os.ReadDir(string(s.checkout.Root.Join(folder)))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && link.MomentOf(info.ModTime()) >= at {
				name := path.Join(folder, entry.Name())
				names, saved[name] = append(names, name), info.ModTime()
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return saved[b].Compare(saved[a]) })
	return names[:min(len(names), mostBeside)]
}
