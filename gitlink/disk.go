package gitlink

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// A diskStore finds SHA-1 objects for go-git's decoders. go-git's own storage would load every
// pack index whole before its first answer, and overlooks the packs that git maintenance writes.
type diskStore struct {
	commonDir string
	dirs      []string // the object folder and its alternates; nil until first used
	packs     []*pack
	badPack   error // why some pack could not be opened
	cache     packCache
	buffered  bufio.Reader
}

func (d *diskStore) read(hash plumbing.Hash) (object, error) {
	if d.dirs != nil {
		if found, err := d.lookUp(hash); !errors.Is(err, ErrMissingObject) {
			return found, err
		}
	}
	d.scan() // git may have repacked since the last look
	found, err := d.lookUp(hash)
	if errors.Is(err, ErrMissingObject) && d.badPack != nil {
		return object{}, d.badPack
	}
	return found, err
}

func (d *diskStore) lookUp(hash plumbing.Hash) (object, error) {
	for _, p := range d.packs {
		if found, err := p.read(hash); !errors.Is(err, ErrMissingObject) {
			return found, err
		}
	}
	name := hash.String()
	for _, dir := range d.dirs {
		if found, err := d.readLoose(filepath.Join(dir, name[:2], name[2:])); !isAbsent(err) {
			return found, err
		}
	}
	return object{}, ErrMissingObject
}

func (d *diskStore) scan() {
	d.dirs, d.badPack = withAlternates(nil, filepath.Join(d.commonDir, "objects")), nil
	for _, dir := range d.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, entry := range entries {
			base, ok := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name()), ".idx")
			if !ok || slices.ContainsFunc(d.packs, func(p *pack) bool { return p.base == base }) {
				continue
			}
			if p, err := openPack(base, &d.cache); err == nil {
				d.packs = append(d.packs, p)
			} else if !isAbsent(err) {
				d.badPack = err
			}
		}
	}
}

func (d *diskStore) close() {
	for _, p := range d.packs {
		p.close()
	}
	*d = diskStore{commonDir: d.commonDir}
}

func withAlternates(dirs []string, dir string) []string {
	if slices.Contains(dirs, dir) {
		return dirs
	}
	dirs = append(dirs, dir)
	text, _ := readRegular(filepath.Join(dir, "info", "alternates"), maxGitFile)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			dirs = withAlternates(dirs, canonical(absolute(dir, line)))
		}
	}
	return dirs
}

func (d *diskStore) readLoose(path string) (object, error) {
	file, err := os.Open(path)
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	d.buffered.Reset(file)
	reader, err := objfile.NewReader(&d.buffered)
	if err != nil {
		return object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	if err != nil {
		return object{}, err
	}
	if size < 0 || size > MaxFileSize {
		return object{}, errTooLarge
	}
	data := make([]byte, size)
	_, err = io.ReadFull(reader, data)
	return object{kind, data}, err
}
