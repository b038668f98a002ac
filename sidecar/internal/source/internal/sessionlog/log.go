package sessionlog

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/textlines"
)

// Log is an open file, as long as it was when it was opened.
type Log struct {
	file *os.File
	size int64
	// exact means that the last Scan's offsets were the file's own, which they are not if it had to be decoded.
	exact bool
}

// Open opens a file for reading. Close it promptly.
func Open(path string) (*Log, error) {
	file, err := openShared(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &Log{file: file, size: info.Size()}, nil
}

func (l *Log) Close() { _ = l.file.Close() }

// From reads the file's bytes from an offset on.
func (l *Log) From(offset int64) io.Reader { return io.NewSectionReader(l.file, offset, l.size-offset) }

// Scan feeds the lines from an offset on to records. Their offsets count from the start of the file.
func (l *Log) Scan(ctx context.Context, offset int64, records textlines.Records, found *source.Findings) error {
	l.exact = false
	return textlines.Each(l.From(offset), func(line textlines.Line) error {
		line.Start, line.End = line.Start+offset, line.End+offset
		l.exact = line.End == l.size
		if err := ctx.Err(); err != nil {
			return err
		}
		return textlines.Feed(line, records, found)
	})
}

// Bookmark is a place between two turns, from which a read can go on. The zero Bookmark is the top.
type Bookmark struct {
	// Turns counts those before it.
	Turns  int
	Offset int64
	// State is what the Format needs to know there of the lines before.
	State string
}

// Shape is the chat.Turn.Shape of the turn that ends at a bookmark. Call it after Scan, and not for the last turn.
func (l *Log) Shape(at Bookmark) string {
	if !l.exact {
		return ""
	}
	return fmt.Sprintf("%d %d %s %s", at.Turns, at.Offset, l.check(at.Offset), at.State)
}

// check tells a file that has only grown from one that was written anew, by the bytes at both ends of its start.
func (l *Log) check(offset int64) string {
	const sampleBytes = 1024
	sum, sample := xxhash.New(), make([]byte, min(sampleBytes, offset))
	for _, start := range []int64{0, offset - int64(len(sample))} {
		count, _ := l.file.ReadAt(sample, start) // a short read gives another sum
		_, _ = sum.Write(sample[:count])
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}

// Resume gives the bookmark after the turns that the caller holds, and those turns as Skipped ones.
// It gives the top unless the file still starts with them.
func (l *Log) Resume(held map[string]string) (from Bookmark, skipped []chat.Turn) {
	turns, marks, checks := make([]chat.Turn, len(held)), make([]Bookmark, len(held)), make([]string, len(held))
	for id, shape := range held {
		if mark, check, ok := parseShape(shape); ok && mark.Turns <= len(held) {
			turns[mark.Turns-1], marks[mark.Turns-1], checks[mark.Turns-1] = chat.Turn{ID: id, Shape: shape, Skipped: true}, mark, check
		}
	}
	count := 0
	for ; count < len(turns) && turns[count].Skipped && marks[count].Offset >= from.Offset; count++ {
		from = marks[count]
	}
	if count == 0 || from.Offset >= l.size || l.check(from.Offset) != checks[count-1] {
		return Bookmark{}, nil
	}
	return from, turns[:count]
}

func parseShape(shape string) (mark Bookmark, check string, ok bool) {
	fields := strings.SplitN(shape, " ", 4)
	if len(fields) < 4 {
		return mark, "", false
	}
	mark.Turns, _ = strconv.Atoi(fields[0])
	mark.Offset, _ = strconv.ParseInt(fields[1], 10, 64)
	mark.State = fields[3]
	return mark, fields[2], mark.Turns > 0 && mark.Offset > 0
}
