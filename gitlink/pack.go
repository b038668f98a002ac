package gitlink

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxDeltaDepth = 4096 // git's own limit; more means a cycle
	maxCacheBytes = 32 << 20
)

// A pack is a packfile and its index. It is safe for concurrent use.
type pack struct {
	base  string // the path without .pack or .idx
	index *packIndex
	file  *os.File
	cache *objectCache
}

func openPack(base string, cache *objectCache) (*pack, error) {
	index, err := openPackIndex(base + ".idx")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(base + ".pack")
	if err != nil {
		index.close()
		return nil, err
	}
	return &pack{base: base, index: index, file: file, cache: cache}, nil
}

func (p *pack) close() {
	p.index.close()
	_ = p.file.Close()
}

func (p *pack) read(hash plumbing.Hash) (object, error) {
	offset, err := p.index.offset(hash)
	if err != nil {
		return object{}, err
	}
	return p.readAt(offset, 0)
}

func (p *pack) readAt(offset int64, depth int) (object, error) {
	if found, ok := p.cache.get(cacheKey{pack: p, offset: offset}); ok {
		return found, nil
	}
	entry, err := readEntry(p.file, offset)
	found := entry.object
	if err == nil && entry.kind.IsDelta() {
		found, err = p.applyDelta(entry, depth)
	}
	if err != nil {
		return object{}, err
	}
	p.cache.put(cacheKey{pack: p, offset: offset}, found)
	return found, nil
}

func (p *pack) applyDelta(entry packEntry, depth int) (_ object, err error) {
	delta := entry.data
	_, skip := binary.Uvarint(delta) // a delta starts with the sizes of its base and its result
	if skip <= 0 || depth > maxDeltaDepth {
		return object{}, errors.New("damaged delta")
	}
	if size, _ := binary.Uvarint(delta[skip:]); size > MaxFileSize {
		return object{}, errTooLarge
	}
	baseOffset := entry.baseOffset
	if entry.kind == plumbing.REFDeltaObject {
		if baseOffset, err = p.index.offset(entry.baseHash); err != nil {
			return object{}, err
		}
	}
	base, err := p.readAt(baseOffset, depth+1)
	if err != nil {
		return object{}, err
	}
	data, err := packfile.PatchDelta(base.data, delta)
	return object{base.kind, data}, err
}

// A cacheKey is a place in a pack, or the hash of a loose object.
type cacheKey struct {
	pack   *pack
	offset int64
	loose  plumbing.Hash
}

// An objectCache keeps trees, and the delta bases that neighbouring objects share. It is emptied when full.
type objectCache struct {
	mu      sync.Mutex
	objects map[cacheKey]object
	bytes   int
}

func (c *objectCache) get(at cacheKey) (o object, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, ok = c.objects[at]
	return o, ok
}

func (c *objectCache) put(at cacheKey, o object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects == nil || c.bytes > maxCacheBytes {
		c.objects, c.bytes = map[cacheKey]object{}, 0
	}
	c.objects[at] = o
	c.bytes += len(o.data)
}
