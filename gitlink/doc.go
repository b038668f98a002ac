// Package gitlink answers questions about the past of a git checkout: which branch was checked
// out at a given time, which commits were made on which branch, and which lines they added.
//
// Find locates a checkout, Open reads it, and NewTimeline turns its reflog into a history of
// branches. Hashes are lower-case hex, branch names have no refs/heads/ prefix, and the names of
// files in a checkout are slash-separated and relative to its root.
//
// The package only reads. It takes none of git's locks, never fetches, and runs no program that
// a repository's configuration names. go-git reads refs and objects; the git program reads what
// go-git cannot (reftable, SHA-256, included configuration, ignore rules). Work grows with the
// commits and files asked about, not with the size of the repository.
package gitlink

import "errors"

// Errors to test for with errors.Is.
var (
	// ErrNoCheckout means that a path is not in a checkout, or that the checkout is gone.
	ErrNoCheckout = errors.New("not in a git checkout")
	// ErrNoRevision means that a name is not a branch, remote branch, tag or full hash.
	ErrNoRevision = errors.New("no such revision")
	// ErrMissingObject means that an object is not on this machine, as in a shallow or partial clone.
	ErrMissingObject = errors.New("git object is missing")
	// ErrNotText means that a file has no lines to compare.
	ErrNotText = errors.New("not a text file of at most 16 MiB")
	// ErrNoProgram means that a program such as git was not found.
	ErrNoProgram = errors.New("program not found")
	// ErrUnavailable means that a Repo from OpenFiles was asked for more than its files can tell.
	ErrUnavailable = errors.New("not available for a checkout on another machine")
)
