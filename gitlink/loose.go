package gitlink

import (
	"bufio"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// A looseReader decodes objects that have a file of their own.
type looseReader struct{ buffered bufio.Reader }

func (l *looseReader) read(path string) (object, error) {
	file, err := os.Open(path)
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	l.buffered.Reset(file)
	reader, err := objfile.NewReader(&l.buffered)
	if err != nil {
		return object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return object{}, err
	}
	if size < 0 || size > MaxFileSize {
		return object{}, errTooLarge
	}
	data := make([]byte, size)
	_, err = io.ReadFull(reader, data)
	return object{kind, data}, err
}
