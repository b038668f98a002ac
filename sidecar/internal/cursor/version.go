package cursor

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// database is what the stores that are one SQLite file share.
type database struct {
	path string
	kind StoreKind
}

func (d database) ID() string      { return d.path }
func (d database) Kind() StoreKind { return d.kind }
func (d database) Version() string { return fileVersion(d.path) + fileVersion(d.path+"-wal") }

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

func (unmarked) Touched(context.Context, string) (entries []Entry, next string, ok bool, err error) {
	return nil, "", false, nil
}
