// Package sessionlog reads an agent that keeps each chat in files which grow by lines of JSON. It finds the files,
// notices their changes and goes on from where a read stopped. What the lines mean is left to a Format.
package sessionlog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Format is one agent's layout and records. Names are paths from the root, with slashes.
// A root also holds login tokens, so nothing is opened that Enters or ChatOf does not accept.
type Format interface {
	// Enters reports whether a folder may hold chats.
	Enters(name string) bool
	// ChatOf gives the chat that a file belongs to, or "" for one that is about all chats.
	ChatOf(name string) (id string, ok bool)
	// Stamp is Files.Stamp, with whatever else a chat's content depends on. It must be quick.
	Stamp(files *Files, id string) string
	// Peek and Read are those of source.Pass, for a chat that has files. An error is that of one of them.
	Peek(ctx context.Context, files *Files, id string) (*chat.Chat, error)
	Read(ctx context.Context, files *Files, id string, held map[string]string) (source.Result, error)
}

// Root is a folder in which an agent may keep its files.
type Root struct {
	Path string
	// Description is that of source.Store.
	Description string
}

// NamedRoot is the root that a variable names. An editor's settings pass a ~ on as it is.
func NamedRoot(home, path, variable string) Root {
	if below, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		path = filepath.Join(home, below)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return Root{path, variable}
}

// Reader is a source.Reader with one store for each root.
type Reader struct{ stores []*store }

// NewReader opens nothing.
func NewReader(kind source.Kind, format Format, roots ...Root) *Reader {
	return &Reader{lists.Map(roots, func(root Root) *store { return &store{root, kind, newTree(root.Path, format)} })}
}

func (r *Reader) existing() []*store {
	return lists.Filter(r.stores, func(s *store) bool {
		_, err := os.Stat(s.root.Path)
		return err == nil || os.IsPermission(err)
	})
}

func (r *Reader) Stores() []source.Store {
	return lists.Map(r.existing(), func(s *store) source.Store { return s })
}

func (r *Reader) Searched() []string { return lists.Map(r.stores, (*store).ID) }

func (r *Reader) WatchDirs() []string {
	return slices.Concat(lists.Map(r.existing(), func(s *store) []string { return s.tree.watchDirs() })...)
}

// Deleted never holds: a root that is missing as a whole may be on a drive that is not there.
func (*Reader) Deleted(string, string) bool { return false }

func (r *Reader) Notice(path string) {
	for _, s := range r.stores {
		s.tree.notice(path)
	}
}

type store struct {
	root Root
	kind source.Kind
	tree *tree
}

func (s *store) ID() string          { return s.root.Path }
func (s *store) Kind() source.Kind   { return s.kind }
func (s *store) Description() string { return s.root.Description }
func (s *store) Version() string     { return strconv.FormatUint(s.tree.current().version, 36) }

func (s *store) Open(context.Context) (source.Pass, error) {
	files := s.tree.current()
	if err := files.unlisted["."]; err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.root.Path, CauseOf(err))
	}
	return &pass{s.tree.format, files}, nil
}

type pass struct {
	format Format
	files  *Files
}

func (*pass) Close() error { return nil }

// unlistedPrefix starts the id of an entry that stands for a folder. No file's name has a slash.
const unlistedPrefix = "/"

// longAgo is before any change to a file.
var longAgo = time.Unix(-1<<32, 0)

func (p *pass) List(context.Context) ([]source.Entry, error) {
	entries := p.entriesSince(longAgo)
	for _, name := range slices.Sorted(maps.Keys(p.files.unlisted)) {
		entries = append(entries, source.Entry{ID: unlistedPrefix + name, Damaged: true})
	}
	return entries, nil
}

func (p *pass) entriesSince(since time.Time) []source.Entry {
	return lists.Map(p.files.chatsSince(since), func(id string) source.Entry { return source.Entry{ID: id, Stamp: p.format.Stamp(p.files, id)} })
}

// Touched has for its mark the time of the last change that was seen.
func (p *pass) Touched(_ context.Context, mark string) (entries []source.Entry, next string, ok bool, err error) {
	latest := longAgo
	if len(p.files.recent) > 0 {
		latest = p.files.recent[0].changedAt
	}
	since, err := time.Parse(time.RFC3339Nano, mark)
	if ok = err == nil && !since.After(time.Now()); ok {
		entries, latest = p.entriesSince(since), clock.Latest(latest, since)
	}
	return entries, latest.UTC().Format(time.RFC3339Nano), ok, nil
}

func (p *pass) Fingerprint(_ context.Context, id string) (string, error) {
	if len(p.files.Of(id)) == 0 {
		return "", nil
	}
	return p.format.Stamp(p.files, id), nil
}

func (p *pass) Peek(ctx context.Context, id string) (*chat.Chat, error) {
	if len(p.files.Of(id)) == 0 {
		return nil, nil
	}
	head, _ := p.format.Peek(ctx, p.files, id) // a read will count the failure
	return head, ctx.Err()
}

func (p *pass) Read(ctx context.Context, id string, held map[string]string) (result source.Result, err error) {
	if name, ok := strings.CutPrefix(id, unlistedPrefix); ok && p.files.unlisted[name] != nil {
		result.Skip("folder of chats", CauseOf(p.files.unlisted[name]))
		return result, nil
	}
	if len(p.files.Of(id)) == 0 {
		return source.Result{Gone: true}, nil
	}
	// A file that has just been moved or deleted is left to the next listing.
	if result, err = p.format.Read(ctx, p.files, id, held); err != nil && !errors.Is(err, fs.ErrNotExist) {
		result.Unreadable = result.Chat == nil
		result.Skip("chat's file", CauseOf(err))
	}
	return result, ctx.Err()
}

// CauseOf leaves out the path, which findings must not hold.
func CauseOf(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
