package gittest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is one checkout in a Sandbox. File names are slash-separated and relative to Root.
type Repo struct {
	Root    string
	Sandbox *Sandbox
}

// Git moves the clock one step, runs git, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	return r.Feed(nil, args...)
}

// Feed is Git with standard input, for commands such as fast-import.
func (r *Repo) Feed(stdin io.Reader, args ...string) string {
	r.Sandbox.Tick()
	out, err := r.run(stdin, args)
	r.Sandbox.check(err)
	return out
}

// Try is Git for a command that may fail, such as a rebase that stops at a conflict.
func (r *Repo) Try(args ...string) (string, error) {
	r.Sandbox.Tick()
	return r.run(nil, args)
}

// Rev returns the hash that rev names. The clock does not move.
func (r *Repo) Rev(rev string) string {
	out, err := r.run(nil, []string{"rev-parse", "--verify", rev})
	r.Sandbox.check(err)
	return out
}

// Commit commits everything in the working tree, and returns the commit's hash.
func (r *Repo) Commit(message string) string {
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Rev("HEAD")
}

// Worktree adds a linked worktree at a path under the sandbox's Home, on a new branch.
func (r *Repo) Worktree(path, branch string) *Repo {
	tree := r.Sandbox.At(path)
	r.Git("worktree", "add", "-q", "-b", branch, tree.Root)
	return tree
}

// Clone clones r to a path under the sandbox's Home, passing flags to git clone.
func (r *Repo) Clone(path string, flags ...string) *Repo {
	clone := r.Sandbox.At(path)
	// A URL, because git ignores --depth and --filter for a plain path.
	url := "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Root), "/")
	r.Git(append(append([]string{"clone", "-q"}, flags...), url, clone.Root)...)
	return clone
}

// Path returns the absolute path of a file in the working tree.
func (r *Repo) Path(name string) string {
	return under(r.Root, name)
}

// Read returns a file's content, or "" if there is no such file.
func (r *Repo) Read(name string) string {
	content, err := os.ReadFile(r.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		r.Sandbox.check(err)
	}
	return string(content)
}

// Write replaces a file's content, making its folder if need be.
func (r *Repo) Write(name, content string) {
	r.Sandbox.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.Sandbox.check(os.WriteFile(r.Path(name), []byte(content), 0o644))
}

// Append adds lines to the end of a file, which need not exist.
func (r *Repo) Append(name string, lines ...string) {
	r.Write(name, r.Read(name)+strings.Join(lines, "\n")+"\n")
}

// Remove deletes a file or a folder.
func (r *Repo) Remove(name string) {
	r.Sandbox.check(os.RemoveAll(r.Path(name)))
}

func (r *Repo) run(stdin io.Reader, args []string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(r.Sandbox.Program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.Root, r.Sandbox.Env(), stdin, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}
