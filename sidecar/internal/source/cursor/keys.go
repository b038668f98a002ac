package cursor

import (
	"crypto/md5"
	"encoding/hex"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"backstory/sidecar/internal/location"
)

func (*Reader) FolderKeys(folder string) []string { return folderKeys(folder) }

func folderKeys(folder string) []string {
	spellings := []string{folder}
	if location.HasDrive(folder) {
		spellings = []string{strings.ToLower(folder[:1]) + folder[1:], strings.ToUpper(folder[:1]) + folder[1:]}
	}
	var keys []string
	for _, spelling := range spellings {
		keys = append(keys, folderHash(spelling))
		keys = append(keys, projectKeys(spelling)...)
	}
	return keys
}

// folderHash names the folder that holds a working folder's CLI chats.
func folderHash(folder string) string {
	sum := md5.Sum([]byte(folder))
	return hex.EncodeToString(sum[:])
}

// projectKeys gives the names of a path under ~/.cursor/projects. Whether letters outside ASCII survive is unknown.
func projectKeys(path string) []string {
	ascii := strings.FieldsFunc(path, func(r rune) bool { return r > unicode.MaxASCII || isSeparator(r) })
	return slices.Compact([]string{projectKey(path), strings.Join(ascii, "-")})
}

// projectKey joins the words of a path, or of a key, with single dashes.
func projectKey(path string) string {
	return strings.Join(strings.FieldsFunc(path, isSeparator), "-")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// foldersWithKey lists the folders on this machine that a project key could stand for.
func (s *sights) foldersWithKey(key string) []string {
	root, rest := string(filepath.Separator), projectKey(key)
	if runtime.GOOS == "windows" {
		drive, below, _ := strings.Cut(rest, "-")
		if len(drive) != 1 {
			return nil
		}
		root, rest = strings.ToUpper(drive)+`:\`, below
	}
	if rest == "" {
		return nil
	}
	const maxListings = 200 // links can make the search endless
	budget := maxListings
	return s.matchFolders(root, rest, &budget)
}

// matchFolders descends only into the folders whose names spell the start of the key.
func (s *sights) matchFolders(dir, key string, budget *int) (matches []string) {
	if *budget--; *budget < 0 {
		return nil
	}
	children := s.childrenByKey(dir)
	for end := range len(key) + 1 {
		if 0 < end && end < len(key) && key[end] != '-' {
			continue
		}
		rest := strings.TrimPrefix(key[end:], "-")
		for _, child := range children[key[:end]] {
			if rest == "" {
				matches = append(matches, child)
			}
			matches = append(matches, s.matchFolders(child, rest, budget)...)
		}
	}
	slices.Sort(matches)
	return matches
}

// childrenByKey has the folders in one by their project keys, and under "" those of whose names no letter survives.
func (s *sights) childrenByKey(dir string) map[string][]string {
	if known, listed := s.children.Load(dir); listed {
		return known.(map[string][]string)
	}
	children := map[string][]string{}
	for _, child := range subfolders([]string{dir}, "") {
		for _, key := range projectKeys(filepath.Base(child)) {
			children[key] = append(children[key], child)
		}
	}
	s.children.Store(dir, children)
	return children
}
