package gitlink

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxDeltaDepth = 4096 // git's own limit; more means a cycle
	maxCacheBytes = 32 << 20
)

// A pack is a packfile and its index.
type pack struct {
	base    string // the path without .pack or .idx
	index   *packIndex
	file    *os.File
	scanner *packfile.Scanner
	cache   *objectCache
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
	return &pack{base: base, index: index, file: file, scanner: packfile.NewScanner(file), cache: cache}, nil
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
	if found, ok := p.cache.objects[cacheKey{pack: p, offset: offset}]; ok {
		return found, nil
	}
	header, err := p.scanner.SeekObjectHeader(offset)
	if err != nil {
		return object{}, err
	}
	if header.Length < 0 || header.Length > MaxFileSize {
		return object{}, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length+bytes.MinRead)) // with less, the last read would copy it all
	if _, _, err := p.scanner.NextObject(data); err != nil {
		return object{}, err
	}
	found := object{header.Type, data.Bytes()}
	if header.Type.IsDelta() {
		if found, err = p.applyDelta(header, found.data, depth); err != nil {
			return object{}, err
		}
	}
	p.cache.put(cacheKey{pack: p, offset: offset}, found)
	return found, nil
}

func (p *pack) applyDelta(header *packfile.ObjectHeader, delta []byte, depth int) (_ object, err error) {
	_, skip := binary.Uvarint(delta) // a delta starts with the sizes of its base and its result
	if skip <= 0 || depth > maxDeltaDepth {
		return object{}, errors.New("damaged delta")
	}
	if size, _ := binary.Uvarint(delta[skip:]); size > MaxFileSize {
		return object{}, errTooLarge
	}
	baseOffset := header.OffsetReference
	if header.Type == plumbing.REFDeltaObject {
		if baseOffset, err = p.index.offset(header.Reference); err != nil {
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
	objects map[cacheKey]object
	bytes   int
}

func (c *objectCache) put(at cacheKey, o object) {
	if c.objects == nil || c.bytes > maxCacheBytes {
		c.objects, c.bytes = map[cacheKey]object{}, 0
	}
	c.objects[at] = o
	c.bytes += len(o.data)
}
