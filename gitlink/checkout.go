package gitlink

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Checkout is a working tree. Its paths are absolute, with symbolic links and letter case resolved.
type Checkout struct {
	Root      string
	GitDir    string // holds this working tree's HEAD
	CommonDir string // holds refs and objects; equal for all worktrees of one repository
}

// Worktrees returns the checkouts of c's repository that exist now, the main one first.
func (c Checkout) Worktrees() []Checkout {
	var found []Checkout
	for _, gitDir := range c.gitDirs() {
		if gitDir == c.GitDir {
			found = append(found, c)
		} else if tree, _ := checkoutAt(canonical(c.rootOf(gitDir))); tree.GitDir == gitDir {
			found = append(found, tree)
		}
	}
	return found
}

// IsContainer reports whether two or more of the folders directly in c's root are checkouts,
// as when a folder of projects is itself under git.
func (c Checkout) IsContainer() bool {
	children, _ := os.ReadDir(c.Root)
	count := 0
	for _, child := range children {
		if !child.IsDir() {
			continue
		}
		if inner, _ := checkoutAt(filepath.Join(c.Root, child.Name())); inner.Root != "" {
			if count++; count == 2 {
				return true
			}
		}
	}
	return false
}

// Rel returns the name in c of the file at path, which need not exist, and false if path is outside c's root.
func (c Checkout) Rel(path string) (string, bool) {
	return c.rel(canonical(path))
}

func (c Checkout) rel(canonicalPath string) (string, bool) {
	name, err := filepath.Rel(c.Root, canonicalPath)
	if err != nil || !filepath.IsLocal(name) {
		return "", false
	}
	if runtime.GOOS == "darwin" { // where git composes accents, however the disk stores them
		name = norm.NFC.String(name)
	}
	return filepath.ToSlash(name), true
}

// gitDirs lists the git folder of every worktree that the repository knows of.
func (c Checkout) gitDirs() []string {
	dirs := []string{c.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(c.CommonDir, "worktrees", entry.Name()))
	}
	return dirs
}

// rootOf returns where the working tree of a git folder should be.
func (c Checkout) rootOf(gitDir string) string {
	if gitDir != c.CommonDir {
		return filepath.Dir(readPointer(filepath.Join(gitDir, "gitdir"), ""))
	}
	if filepath.Base(gitDir) != ".git" { // a submodule's, which says where its files are
		text, _ := os.ReadFile(filepath.Join(gitDir, "config"))
		if settings, _ := parseConfig(text); settings.last("core.worktree") != "" {
			return absolute(gitDir, settings.last("core.worktree"))
		}
	}
	return filepath.Dir(gitDir)
}

// checkoutAt returns the checkout whose root is dir, or the zero Checkout. A boundary is a root,
// or the remains of a worktree or submodule, whose files are not those of the checkout around it.
func checkoutAt(dir string) (c Checkout, boundary bool) {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Checkout{}, false
	}
	if !info.IsDir() {
		gitDir = readPointer(gitDir, "gitdir:")
	}
	if gitDir == "" || !exists(filepath.Join(gitDir, "HEAD")) {
		return Checkout{}, !info.IsDir()
	}
	gitDir = canonical(gitDir)
	c = Checkout{Root: dir, GitDir: gitDir, CommonDir: gitDir}
	if common := readPointer(filepath.Join(gitDir, "commondir"), ""); common != "" {
		c.CommonDir = canonical(common)
	}
	return c, true
}

// readPointer returns the path that a one-line file holds after prefix, or "".
func readPointer(file, prefix string) string {
	text, err := readRegular(file, 1<<16)
	target, ok := strings.CutPrefix(string(text), prefix)
	if target = strings.TrimSpace(target); err != nil || !ok || target == "" {
		return ""
	}
	return absolute(filepath.Dir(file), target)
}
