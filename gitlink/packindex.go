package gitlink

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// A version 2 index holds a signature, 256 running counts by first byte, and then tables of
// hashes, checksums, 4-byte offsets and 8-byte offsets.
const (
	indexSignature = "\xfftOc\x00\x00\x00\x02"
	indexHeader    = int64(len(indexSignature) + 256*4)
	sha1Size       = 20
	largeOffset    = 1 << 31
)

// A packIndex reads only the parts of an index file that a look-up needs.
type packIndex struct {
	file    *os.File
	counts  [257]int64                  // counts[b] hashes start with a byte below b
	buckets [256]atomic.Pointer[bucket] // once read
}

// A bucket is the hashes that start with one byte, and their 4-byte offsets.
type bucket struct{ hashes, offsets []byte }

func openPackIndex(path string) (*packIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &packIndex{file: file}
	if !x.readHeader() {
		x.close()
		return nil, fmt.Errorf("%s is not a version 2 pack index", path)
	}
	return x, nil
}

func (x *packIndex) readHeader() bool {
	header, err := x.bytesAt(0, indexHeader)
	counts, ok := bytes.CutPrefix(header, []byte(indexSignature))
	if err != nil || !ok {
		return false
	}
	for i := range 256 {
		x.counts[i+1] = int64(binary.BigEndian.Uint32(counts[i*4:]))
	}
	info, err := x.file.Stat()
	return err == nil && slices.IsSorted(x.counts[:]) && x.counts[256]*sha1Size < info.Size()
}

func (x *packIndex) close() {
	_ = x.file.Close()
}

// offset returns where an object starts in the pack, or ErrMissingObject.
func (x *packIndex) offset(hash plumbing.Hash) (int64, error) {
	b, err := x.bucket(int(hash[0]))
	if err != nil {
		return 0, err
	}
	i, found := sort.Find(len(b.hashes)/sha1Size, func(i int) int { return bytes.Compare(hash[:], b.hashes[i*sha1Size:][:sha1Size]) })
	if !found {
		return 0, ErrMissingObject
	}
	offset := int64(binary.BigEndian.Uint32(b.offsets[i*4:]))
	if offset < largeOffset {
		return offset, nil
	}
	field, err := x.bytesAt(indexHeader+x.counts[256]*(sha1Size+4+4)+(offset-largeOffset)*8, 8)
	return int64(binary.BigEndian.Uint64(field)), err
}

func (x *packIndex) bucket(first int) (*bucket, error) {
	if known := x.buckets[first].Load(); known != nil {
		return known, nil
	}
	start, count := x.counts[first], x.counts[first+1]-x.counts[first]
	hashes, err := x.bytesAt(indexHeader+start*sha1Size, count*sha1Size)
	if err != nil {
		return nil, err
	}
	offsets, err := x.bytesAt(indexHeader+x.counts[256]*(sha1Size+4)+start*4, count*4)
	if err != nil {
		return nil, err
	}
	x.buckets[first].Store(&bucket{hashes, offsets})
	return x.buckets[first].Load(), nil
}

func (x *packIndex) bytesAt(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := x.file.ReadAt(data, offset)
	return data, err
}
