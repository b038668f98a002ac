//go:build !windows

package cursor

import (
	"os"
	"syscall"
)

// identity tells a file from one that took its place.
func identity(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
