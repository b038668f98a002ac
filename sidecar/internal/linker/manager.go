package linker

import (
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

// checkJJWithoutGit is for a folder in no checkout. Where jj has it, `git init` would be the wrong advice.
func checkJJWithoutGit(folder location.Location) error {
	for at := range folder.Upward() {
		if isJJRoot(at) {
			return protocol.NewProblem(protocol.ProblemInvalid,
				"%s is a jj workspace with no .git beside it, and Backstory reads only git; run `jj git colocation enable` in the repository's first workspace, and work there", at)
		}
	}
	return nil
}
