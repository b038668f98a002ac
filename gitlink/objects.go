package gitlink

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// MaxFileSize bounds memory. A larger file is treated as binary.
const MaxFileSize = 16 << 20

var errTooLarge = errors.New("too large")

// An object's data may be shared with a cache, and must not be changed.
type object struct {
	kind plumbing.ObjectType
	data []byte
}

// An objectStore reads objects from disk with go-git, and through git where that fails.
type objectStore struct {
	repo *Repo

	mu      sync.RWMutex
	disk    diskStore
	batch   *catFile
	commits sync.Map // hash to Commit; walks from several branches share the default branch's
	files   sync.Map // what lookUp has found
}

func newObjectStore(r *Repo) *objectStore {
	return &objectStore{repo: r, disk: diskStore{commonDir: r.checkout.CommonDir}}
}

func (s *objectStore) read(ctx context.Context, hash string) (object, error) {
	if err := s.repo.local(ctx); err != nil {
		return object{}, err
	}
	if !isHash(hash) {
		return object{}, fmt.Errorf("%w: %q is not a full hash", ErrNoRevision, hash)
	}
	onDisk := !s.repo.sha256 && len(hash) == 40
	if onDisk {
		if found, err := s.readPacked(hash); err == nil {
			return found, nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if onDisk {
		found, err := s.disk.read(plumbing.NewHash(hash))
		if err == nil || errors.Is(err, ErrMissingObject) || errors.Is(err, errTooLarge) {
			return found, describe(err, hash)
		}
	}
	found, err := s.readWithGit(ctx, hash)
	return found, describe(err, hash)
}

func (s *objectStore) readPacked(hash string) (object, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.disk.readPacked(plumbing.NewHash(hash))
}

func (s *objectStore) readAs(ctx context.Context, kind plumbing.ObjectType, hash string) ([]byte, error) {
	found, err := s.read(ctx, hash)
	if err == nil && found.kind != kind {
		return nil, fmt.Errorf("object %s is a %s, not a %s", hash, found.kind, kind)
	}
	return found.data, err
}

func (s *objectStore) readWithGit(ctx context.Context, hash string) (found object, err error) {
	if s.batch == nil {
		if s.batch, err = startCatFile(ctx, s.repo); err != nil {
			return object{}, err
		}
	}
	found, err = s.batch.read(ctx, hash)
	if s.batch.ended {
		s.batch = nil
	}
	return found, err
}

func (s *objectStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disk.close()
	if s.batch != nil {
		s.batch.end()
		s.batch = nil
	}
}

func describe(err error, hash string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("reading %s: %w", hash, err)
}
