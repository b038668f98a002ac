package gittest

import (
	"os"
	"path/filepath"
)

// Programs returns the git programs to test with: the one on PATH, and any that
// GITTEST_PROGRAMS lists, separated as in PATH.
func Programs() []string {
	return append([]string{"git"}, filepath.SplitList(os.Getenv("GITTEST_PROGRAMS"))...)
}
