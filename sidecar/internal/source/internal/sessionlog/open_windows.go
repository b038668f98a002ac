package sessionlog

import (
	"os"
	"path/filepath"
)

// openShared lets the agent move or delete the file meanwhile, which os.Open would keep it from doing.
func openShared(path string) (*os.File, error) {
	return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
}
