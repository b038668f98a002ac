package gitlink

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sort"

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
	counts  [257]int64  // counts[b] hashes start with a byte below b
	buckets [256][]byte // the hashes that start with each byte, once read
}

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
	position, err := x.position(hash)
	if err != nil {
		return 0, err
	}
	total := x.counts[256]
	offsets := indexHeader + total*(sha1Size+4)
	field, err := x.bytesAt(offsets+position*4, 4)
	offset := int64(binary.BigEndian.Uint32(field))
	if err != nil || offset < largeOffset {
		return offset, err
	}
	field, err = x.bytesAt(offsets+total*4+(offset-largeOffset)*8, 8)
	return int64(binary.BigEndian.Uint64(field)), err
}

func (x *packIndex) position(hash plumbing.Hash) (int64, error) {
	first := int(hash[0])
	start, count := x.counts[first], x.counts[first+1]-x.counts[first]
	if x.buckets[first] == nil {
		bucket, err := x.bytesAt(indexHeader+start*sha1Size, count*sha1Size)
		if err != nil {
			return 0, err
		}
		x.buckets[first] = bucket
	}
	i, found := sort.Find(int(count), func(i int) int {
		return bytes.Compare(hash[:], x.buckets[first][i*sha1Size:][:sha1Size])
	})
	if !found {
		return 0, ErrMissingObject
	}
	return start + int64(i), nil
}

func (x *packIndex) bytesAt(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := x.file.ReadAt(data, offset)
	return data, err
}
