package link

import "slices"

// gitButlersOwn are the names that GitButler keeps HEAD on while several branches are applied at once.
var gitButlersOwn = []string{"gitbutler/workspace", "gitbutler/integration", "gitbutler/edit", "gitbutler/target"}

// IsGitButlers reports whether a name stands for no branch of the user's, and so counts as a detached HEAD does.
func IsGitButlers(name string) bool { return slices.Contains(gitButlersOwn, name) }
