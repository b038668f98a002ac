package gitlink

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

const (
	renameLimit   = 1000 // files on either side, past which only unchanged files are matched; git's default
	minSimilarity = 0.5  // git's default
)

// joinRenames turns each deletion and creation of much the same content into one pair.
func (r *Repo) joinRenames(ctx context.Context, pairs []filePair) []filePair {
	var joined []filePair
	var deleted, created []version
	for _, pair := range pairs {
		switch {
		case pair.after.path == "":
			deleted = append(deleted, pair.before)
		case pair.before.path == "":
			created = append(created, pair.after)
		default:
			joined = append(joined, pair)
		}
	}
	joined, deleted, created = join(joined, deleted, created, identical(deleted, created))
	if len(deleted) > 0 && len(created) > 0 && max(len(deleted), len(created)) <= renameLimit {
		r.loadAll(ctx, deleted)
		r.loadAll(ctx, created)
		joined, deleted, created = join(joined, deleted, created, similar(deleted, created))
	}
	for _, v := range deleted {
		joined = append(joined, filePair{before: v})
	}
	for _, v := range created {
		joined = append(joined, filePair{after: v})
	}
	return joined
}

// loadAll skips what it cannot read. The comparison of that file reports it.
func (r *Repo) loadAll(ctx context.Context, versions []version) {
	for i, v := range versions {
		if loaded, err := r.load(ctx, v); err == nil {
			versions[i] = loaded
		}
	}
}

// A match holds indexes into the deleted and the created files.
type match struct {
	from, to int
	score    float64
}

// join takes the best matches first, and returns the files that are left.
func join(joined []filePair, deleted, created []version, matches []match) (_ []filePair, stillDeleted, stillCreated []version) {
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.to-b.to, a.from-b.from)
	})
	taken := func(v version) bool { return v.path == "" }
	for _, m := range matches {
		if !taken(deleted[m.from]) && !taken(created[m.to]) {
			joined = append(joined, filePair{deleted[m.from], created[m.to]})
			deleted[m.from], created[m.to] = version{}, version{}
		}
	}
	return joined, slices.DeleteFunc(deleted, taken), slices.DeleteFunc(created, taken)
}

// identical matches files by hash, preferring one that kept its base name.
func identical(deleted, created []version) []match {
	var matches []match
	for score, key := range []func(version) string{
		func(v version) string { return v.hash },
		func(v version) string { return v.hash + path.Base(v.path) },
	} {
		waiting := map[string][]int{}
		for from, v := range deleted {
			waiting[key(v)] = append(waiting[key(v)], from)
		}
		for to, v := range created {
			if queue := waiting[key(v)]; len(queue) > 0 {
				matches = append(matches, match{queue[0], to, float64(score)})
				waiting[key(v)] = queue[1:]
			}
		}
	}
	return matches
}

// similar matches files by the share of their bytes that lies in common lines.
func similar(deleted, created []version) []match {
	type holder struct{ file, bytes int }
	holders, sizes := map[string][]holder{}, make([]int, len(deleted))
	for from, v := range deleted {
		var lines map[string]int
		lines, sizes[from] = weighLines(v.text)
		for line, bytes := range lines {
			holders[line] = append(holders[line], holder{from, bytes})
		}
	}
	var matches []match
	common := make([]int, len(deleted))
	for to, v := range created {
		clear(common)
		lines, size := weighLines(v.text)
		for line, bytes := range lines {
			for _, h := range holders[line] {
				common[h.file] += min(bytes, h.bytes)
			}
		}
		for from, bytes := range common {
			if score := float64(bytes) / float64(max(size, sizes[from], 1)); score >= minSimilarity {
				matches = append(matches, match{from, to, score})
			}
		}
	}
	return matches
}

// weighLines ignores indentation, so that a file which was moved and reformatted is still recognised.
func weighLines(text string) (bytesByLine map[string]int, total int) {
	bytesByLine = map[string]int{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			bytesByLine[line] += len(line)
			total += len(line)
		}
	}
	return bytesByLine, total
}
