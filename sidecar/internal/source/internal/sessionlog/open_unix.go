//go:build !windows

package sessionlog

import "os"

func openShared(path string) (*os.File, error) { return os.Open(path) }
