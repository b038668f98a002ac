package linker

import (
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/location"
)

// branchOut is the user's branch that a checkout has out, or "".
func branchOut(c *linkdb.Checkout) string {
	if link.IsGitButlers(c.Head.Branch) {
		return ""
	}
	return c.Head.Branch
}

// managerOf names the tool that keeps a checkout off its branches, if one does.
func managerOf(c *linkdb.Checkout) protocol.BranchManager {
	switch {
	case link.IsGitButlers(c.Head.Branch):
		return protocol.ManagerGitButler
	case c.Head.Branch == "" && isJJRoot(c.Root):
		return protocol.ManagerJJ
	default:
		return ""
	}
}

func isJJRoot(folder location.Location) bool {
	return !folder.IsRemote() && fileStamp(folder.Join(".jj")) != ""
}

// ErrJJWithoutGit is for a folder that is in no checkout, and for which `git init` would be the wrong advice.
var ErrJJWithoutGit = protocol.NewProblem(protocol.ProblemNoRepository,
	"This jj workspace has no .git beside it, and Backstory reads only git; run `jj git colocation enable` in the repository's first workspace, and work there.")

func isInJJ(folder location.Location) bool {
	return slices.ContainsFunc(slices.Collect(folder.Upward()), isJJRoot)
}
