package gitlink

import (
	"slices"
	"testing"

	"backstory/gitlink/gittest"
)

func TestCheckoutsBelow(t *testing.T) {
	s := gittest.New(t)
	check := func(dir string, want ...string) {
		t.Helper()
		if got := CheckoutsBelow(s.Path(dir)); !slices.Equal(got, want) {
			t.Errorf("below %s: got %q, want %q", dir, got, want)
		}
	}
	web := s.Repo("code/web")
	web.Worktree("code/web fix", "fix")
	for _, path := range []string{"code/acme/api", "code/web/vendored", "code/too/deep/down", "code/.cache/tool", "code/node_modules/left-pad"} {
		s.Init(path)
	}
	check("code", "acme/api", "web", "web fix")
	check("code/acme", "api")
	check("missing")

	web.Worktree("code/web/one", "one")
	web.Worktree("code/web/two", "two")
	check("code/web")
	s.Init("code/web/second")
	check("code/web", "second", "vendored")

	symlink(t, web.Root, s.Path("code/acme/linked"))
	check("code/acme", "api", "linked")
}
