package linkdb

import (
	"math"
	"reflect"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// timeSpan is from the start of some edits' first turn to the last of them.
type timeSpan struct{ first, last link.Moment }

func spanOf(edits []link.FileEdit) timeSpan {
	span := timeSpan{first: math.MaxInt64}
	for _, edit := range edits {
		span = timeSpan{min(span.first, edit.Since), max(span.last, edit.At)}
	}
	return span
}

// differingEdits returns what is left of both lists after their common start.
func differingEdits(old, edits []link.FileEdit) []link.FileEdit {
	for len(old) > 0 && len(edits) > 0 && reflect.DeepEqual(old[0], edits[0]) {
		old, edits = old[1:], edits[1:]
	}
	return slices.Concat(old, edits)
}

// editDoubts gathers the edits that came, changed or went, by repository and path.
type editDoubts map[int64]map[string][]link.FileEdit

func (d editDoubts) add(repoID int64, path string, edits []link.FileEdit) {
	if d[repoID] == nil {
		d[repoID] = map[string][]link.FileEdit{}
	}
	d[repoID][path] = append(d[repoID][path], edits...)
}

// addTo has the commits traced again in which those edits may have landed.
func (d editDoubts) addTo(writes *db.Writes) {
	for repoID, files := range d {
		all, since := timeSpan{first: math.MaxInt64}, map[string]link.Moment{}
		for path, edits := range files {
			span := spanOf(edits)
			all, since[path] = timeSpan{min(all.first, span.first), max(all.last, span.last)}, span.first
		}
		writes.Add(aliases+`UPDATE link_commits SET doubts = doubts + 1 WHERE number IN (
			SELECT number FROM alias CROSS JOIN link_commit_files f ON f.repo_id = ?1 AND f.path = alias.path AND at >= asked)`,
			repoID, aliasSeeds(since))
		writes.Add(`UPDATE link_commits SET doubts = doubts + 1 WHERE repo_id = ? AND at BETWEEN ? AND ?`, repoID, all.first, all.last+link.ForeignWindow)
	}
}
