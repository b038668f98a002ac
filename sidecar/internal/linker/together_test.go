package linker_test

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

func TestProcessesThatLinkAtOnceAgree(t *testing.T) {
	w := newWorld(t)
	tree := w.Repo.Worktree("trees/tips", "tips")
	var titles []string
	for n := range 5 {
		titles = append(titles, fmt.Sprint("rule", n))
		w.wrote(w.Repo, titles[n])
	}
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Commit("Work")

	var group errgroup.Group
	for _, folder := range []string{w.Repo.Root, tree.Root, w.Repo.Root, tree.Root} {
		process := w.Open()
		group.Go(func() error {
			list, err := process.ListChats(t.Context(), protocol.ListParams{Folder: folder, Branch: "tax"})
			if got := apptest.Titles(list.Chats); err == nil && !slices.Equal(got, titles) {
				return fmt.Errorf("%s lists %v", folder, got)
			}
			return err
		})
	}
	apptest.Must(t, group.Wait())
}
