// Package gittest builds real git repositories for tests, demos and benchmarks.
//
// A Sandbox runs git with none of the user's configuration, and on a clock of its own, so
// a history that spans months takes milliseconds to make and is the same on every run.
package gittest

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Step is how far the clock moves before each git command, until a sandbox's Step is changed.
const Step = 5 * time.Minute

const userConfig = `[user]
	name = Dev
	email = dev@example.invalid
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[core]
	autocrlf = false
[protocol "file"]
	allow = always
`

// TB is the part of testing.TB that New needs.
type TB interface {
	Helper()
	Fatal(args ...any)
	TempDir() string
}

// A Sandbox is a home folder, a git program and a clock. It is not safe for concurrent use.
type Sandbox struct {
	Home    string        // absolute, with symbolic links resolved
	Program string        // the git to run; "git" unless changed
	Now     time.Time     // starts 20 days ago, on a whole second
	Step    time.Duration // zero puts all that follows in the same second

	fail func(error)
}

// New returns a sandbox in a temporary folder. Any failure in it ends the test.
func New(t TB) *Sandbox {
	t.Helper()
	return NewIn(t.TempDir(), func(err error) { t.Fatal(err) })
}

// NewIn returns a sandbox in home, which it creates. It reports failures to fail, which must not return.
func NewIn(home string, fail func(error)) *Sandbox {
	s := &Sandbox{Program: "git", Now: time.Now().Add(-20 * 24 * time.Hour).Truncate(time.Second), Step: Step, fail: fail}
	s.check(os.MkdirAll(home, 0o755))
	home, err := filepath.Abs(home)
	s.check(err)
	s.Home, err = filepath.EvalSymlinks(home)
	s.check(err)
	s.check(os.WriteFile(s.Path(".gitconfig"), []byte(userConfig), 0o644))
	return s
}

// Tick moves the clock one Step forward, and returns the new time.
func (s *Sandbox) Tick() time.Time {
	return s.Advance(s.Step)
}

// Advance moves the clock by d, and returns the new time.
func (s *Sandbox) Advance(d time.Duration) time.Time {
	s.Now = s.Now.Add(d)
	return s.Now
}

// Path returns the absolute form of a slash-separated path under Home. An absolute path is returned as it is.
func (s *Sandbox) Path(path string) string {
	return under(s.Home, path)
}

// Env returns the environment that git runs in at the clock's present time.
func (s *Sandbox) Env() []string {
	date := fmt.Sprintf("@%d +0000", s.Now.Unix())
	env := []string{
		"HOME=" + s.Home, "USERPROFILE=" + s.Home, "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + s.Path(".gitconfig"),
		"GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
	}
	for _, name := range []string{"PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Init makes a repository on an unborn main, passing flags to git init.
func (s *Sandbox) Init(path string, flags ...string) *Repo {
	r := s.At(path)
	s.check(os.MkdirAll(r.Root, 0o755))
	r.Git(append([]string{"init", "-q", "-b", "main"}, flags...)...)
	return r
}

// Repo makes a repository whose main has one commit, of a README.md. It passes flags to git init.
func (s *Sandbox) Repo(path string, flags ...string) *Repo {
	r := s.Init(path, flags...)
	r.Append("README.md", "# "+filepath.Base(r.Root))
	r.Git("add", "README.md")
	r.Git("commit", "-qm", "Start")
	return r
}

// At returns the checkout at path, without touching the disk.
func (s *Sandbox) At(path string) *Repo {
	return &Repo{Root: s.Path(path), Sandbox: s}
}

func (s *Sandbox) check(err error) {
	if err != nil {
		s.fail(err)
	}
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}
