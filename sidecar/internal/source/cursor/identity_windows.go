package cursor

import (
	"os"
	"syscall"
)

// identity tells a file from one that took its place. A file's true id cannot be had without opening it.
func identity(info os.FileInfo) uint64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return uint64(data.CreationTime.Nanoseconds())
	}
	return 0
}
