package cursor

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"backstory/sidecar/internal/source"

	"github.com/cespare/xxhash/v2"
)

// storeAt is what all stores share.
type storeAt struct {
	path   string
	kind   source.Kind
	reader *Reader
}

func (s storeAt) ID() string        { return s.path }
func (s storeAt) Kind() source.Kind { return s.kind }

// Version is that of a store that is one SQLite file.
func (s storeAt) Version() string { return fileVersion(s.path) + fileVersion(s.path+"-wal") }

// fileVersion makes no difference between an empty file and none, since a reader leaves an empty WAL behind.
func fileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return "none;"
	}
	return fmt.Sprintf("%d-%d-%d-%o;", identity(info), info.Size(), info.ModTime().UnixNano(), info.Mode().Perm())
}

// digest is a short hash of texts.
type digest struct{ hash *xxhash.Digest }

func newDigest() digest { return digest{xxhash.New()} }

func (d digest) add(text string) {
	_, _ = d.hash.WriteString(text) // it cannot fail
	_, _ = d.hash.WriteString("\x00")
}

func (d digest) String() string { return strconv.FormatUint(d.hash.Sum64(), 36) }

func hashOf(texts ...string) string {
	sum := newDigest()
	for _, text := range texts {
		sum.add(text)
	}
	return sum.String()
}

// unmarked is for a pass over a store that cannot tell its new rows from its old ones.
type unmarked struct{}

func (unmarked) Touched(context.Context, string) (entries []source.Entry, next string, ok bool, err error) {
	return nil, "", false, nil
}
