package gitlink

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A diskStore finds SHA-1 objects for go-git's decoders. go-git's own storage would load every
// pack index whole before its first answer, and overlooks the packs that git maintenance writes.
type diskStore struct {
	commonDir string
	dirs      []string // the object folder and its alternates; nil until first used
	packs     []*pack
	badPack   error // why some pack could not be opened
	cache     objectCache
	loose     looseReader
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
	if found, err := d.readPacked(hash); !errors.Is(err, ErrMissingObject) {
		return found, err
	}
	return d.readLoose(hash)
}

// readPacked may run on several goroutines, while no other method does.
func (d *diskStore) readPacked(hash plumbing.Hash) (object, error) {
	for _, p := range d.packs {
		if found, err := p.read(hash); !errors.Is(err, ErrMissingObject) {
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

// readLoose keeps trees, since a commit's are compared both with its parent's and with its child's.
func (d *diskStore) readLoose(hash plumbing.Hash) (object, error) {
	if found, ok := d.cache.get(cacheKey{loose: hash}); ok {
		return found, nil
	}
	name := hash.String()
	for _, dir := range d.dirs {
		found, err := d.loose.read(filepath.Join(dir, name[:2], name[2:]))
		if err == nil && found.kind == plumbing.TreeObject {
			d.cache.put(cacheKey{loose: hash}, found)
		}
		if !isAbsent(err) {
			return found, err
		}
	}
	return object{}, ErrMissingObject
}
