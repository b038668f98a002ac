package linker

import (
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"

	"backstory/sidecar/internal/location"
)

// missesBeforeListing is how many files are looked for in vain before it pays to list their folders.
const missesBeforeListing = 16

// stamper gives the fileStamp of many files of one checkout, for one scan. Where worktrees are many, most of the files
// that chats wrote are in another one, and a listing shows that of them all at once.
type stamper struct {
	root   location.Location
	misses int
	// folders have the names in each, folded. One that could not be listed has nil.
	folders map[string]map[string]bool
}

func (s *stamper) stamp(path string) string {
	if s.misses >= missesBeforeListing && s.isAbsent(path) {
		return ""
	}
	stamp := fileStamp(s.root.Join(path))
	if stamp == "" {
		s.misses++
	}
	return stamp
}

func (s *stamper) isAbsent(path string) bool {
	start := 0
	for name := range strings.SplitSeq(path, "/") {
		if names := s.namesIn(path[:start]); names != nil && !names[folded(name)] {
			return true
		}
		start += len(name) + 1
	}
	return false
}

func (s *stamper) namesIn(folder string) map[string]bool {
	names, listed := s.folders[folder]
	if listed {
		return names
	}
	if entries, err := os.ReadDir(string(s.root.Join(folder))); err == nil {
		names = map[string]bool{}
		for _, entry := range entries {
			names[folded(entry.Name())] = true
		}
	}
	s.folders[folder] = names
	return names
}

// folded is equal for names that some file system takes for the same.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }
