package gitlink

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
)

// A packEntry is an object as its pack has it. A delta names its base by one of two means.
type packEntry struct {
	object
	baseOffset int64
	baseHash   plumbing.Hash
}

// An inflater reads entries. go-git's scanner also sums every byte, which doubles the cost, and has one place in its file.
type inflater struct {
	buffered bufio.Reader
	zlib     io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

var errDamagedEntry = errors.New("damaged entry in a pack")

func readEntry(file io.ReaderAt, offset int64) (entry packEntry, err error) {
	if offset < 0 {
		return entry, errDamagedEntry
	}
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	in.buffered.Reset(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	// The first byte has a bit that says if more follow, three of the kind, and the lowest four of the size.
	first, err := in.buffered.ReadByte()
	var high uint64
	if err == nil && first&0x80 != 0 {
		high, err = binary.ReadUvarint(&in.buffered)
	}
	if err != nil {
		return entry, err
	}
	size := min(high, MaxFileSize)<<4 | uint64(first&0x0f)
	if size > MaxFileSize {
		return entry, errTooLarge
	}
	switch entry.kind = plumbing.ObjectType(first >> 4 & 7); entry.kind {
	case plumbing.OFSDeltaObject:
		entry.baseOffset, err = gitbinary.ReadVariableWidthInt(&in.buffered)
		entry.baseOffset = offset - entry.baseOffset
	case plumbing.REFDeltaObject:
		entry.baseHash, err = gitbinary.ReadHash(&in.buffered)
	default:
	}
	if err == nil {
		entry.data, err = in.inflate(int(size))
	}
	return entry, err
}

func (in *inflater) inflate(size int) (data []byte, err error) {
	if in.zlib == nil {
		in.zlib, err = zlib.NewReader(&in.buffered)
	} else {
		err = in.zlib.(zlib.Resetter).Reset(&in.buffered, nil)
	}
	if err != nil {
		return nil, err
	}
	data = make([]byte, size)
	if _, err := io.ReadFull(in.zlib, data); err != nil {
		return nil, err
	}
	// The checksum is compared only at the end of the stream.
	if count, err := in.zlib.Read(make([]byte, 1)); count > 0 || !errors.Is(err, io.EOF) {
		return nil, errDamagedEntry
	}
	return data, nil
}
