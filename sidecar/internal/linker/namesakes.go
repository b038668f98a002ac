package linker

import (
	"context"
	"slices"

	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
)

// isUnproven reports whether only the name of a folder on another machine brings an edit here. That may have been another
// project, so the edit must prove as much as one to another file.
func (t *tracer) isUnproven(edit linkdb.Edit) bool {
	return edit.Namesake != "" && !slices.Contains(t.namesakes, edit.Namesake)
}

// trustNamesakes takes a folder for a clone once one of its edits has landed in a commit, and has its small edits tried again.
func (p *repoPass) trustNamesakes(ctx context.Context, t *tracer) error {
	var proven []string
	for _, edits := range t.edits {
		for _, edit := range edits {
			if t.isUnproven(edit) && len(t.landings[edit.ID]) > 0 {
				proven = append(proven, edit.Namesake)
			}
		}
	}
	if len(proven) == 0 {
		return nil
	}
	if err := p.links.DoubtCommits(ctx, p.id); err != nil {
		return err
	}
	p.progress.Namesakes, p.progress.Scans = lists.Union(p.progress.Namesakes, proven), nil
	return p.saveProgress(ctx)
}
