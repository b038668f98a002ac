package gittest

import (
	"fmt"
	"strings"
)

// Large makes a repository that has a long main and no working files. The branch feat holds three
// commits on its tip, and the branch stale holds one commit, made on main's first.
func (s *Sandbox) Large(path string, commits, files int) *Repo {
	var stream strings.Builder
	commit := func(branch string, n int, from string) {
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev@example.invalid> %d +0000\ndata 0\n%s", branch, n, 1_600_000_000+n, from)
	}
	write := func(file, n int) {
		fmt.Fprintf(&stream, "M 100644 inline d%d/e%d/f%d.go\ndata <<END\nline %d of %d\nEND\n", file/1000, file/30%34, file, n, file)
	}
	commit("main", 1, "")
	for file := range files {
		write(file, 1)
	}
	for n := 2; n <= commits+4; n++ {
		switch {
		case n <= commits:
			commit("main", n, "")
		case n == commits+4:
			commit("stale", n, "from :1\n")
		default:
			commit("feat", n, fmt.Sprintf("from :%d\n", n-1))
		}
		write(n%files, n)
	}
	repo := s.Init(path)
	repo.Feed(strings.NewReader(stream.String()), "fast-import", "--quiet")
	return repo
}
