package gitlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// A Commit is the head of a commit object.
type Commit struct {
	Hash       string
	Parents    []string
	CommitTime time.Time
	AuthorTime time.Time // kept by an amend, a rebase and a cherry-pick
	Subject    string    // the first line of the message

	tree, author string
}

// Author is the author's address, in lower case.
func (c Commit) Author() string { return c.author }

// ParseRevision is Commit for all that git takes for a revision, such as HEAD~2 or a short hash.
func (r *Repo) ParseRevision(ctx context.Context, rev string) (Commit, error) {
	commit, err := r.Commit(ctx, rev)
	if !errors.Is(err, ErrNoRevision) || strings.HasPrefix(rev, "-") {
		return commit, err
	}
	if !strings.HasPrefix(rev, ":/") { // all the rest of that is a pattern
		rev += "^{commit}"
	}
	if hash, gitErr := r.git(ctx, "", "rev-parse", "--verify", "--quiet", rev); gitErr == nil && hash != "" {
		return r.Commit(ctx, strings.TrimSpace(hash))
	}
	return commit, err
}

// Commit returns the commit that a revision names; see Resolve.
func (r *Repo) Commit(ctx context.Context, rev string) (Commit, error) {
	hash, err := r.Resolve(ctx, rev)
	if err != nil {
		return Commit{}, err
	}
	if known, ok := r.objects.commits.Load(hash); ok {
		return known.(Commit), nil
	}
	found, err := r.objects.read(ctx, hash)
	if err != nil {
		return Commit{}, err
	}
	if target, ok := bytes.CutPrefix(found.data, []byte("object ")); ok && found.kind == plumbing.TagObject && len(target) > len(hash) {
		return r.Commit(ctx, string(target[:len(hash)]))
	}
	commit := parseCommit(hash, found.data)
	if found.kind != plumbing.CommitObject || !isHash(commit.tree) {
		return Commit{}, fmt.Errorf("%w: %s is not a commit", ErrNoRevision, rev)
	}
	r.objects.commits.Store(hash, commit)
	return commit, nil
}

// parseCommit is our own because go-git's cuts SHA-256 hashes short.
func parseCommit(hash string, data []byte) Commit {
	commit := Commit{Hash: hash}
	header, message, _ := bytes.Cut(data, []byte("\n\n"))
	subject, _, _ := bytes.Cut(message, []byte("\n"))
	commit.Subject = string(subject)
	for line := range bytes.SplitSeq(header, []byte("\n")) {
		var who gitobject.Signature
		switch key, value, _ := bytes.Cut(line, []byte(" ")); string(key) {
		case "tree":
			commit.tree = string(value)
		case "parent":
			commit.Parents = append(commit.Parents, string(value))
		case "author":
			who.Decode(value)
			commit.author, commit.AuthorTime = strings.ToLower(who.Email), who.When.UTC()
		case "committer":
			who.Decode(value)
			commit.CommitTime = who.When.UTC()
		}
	}
	return commit
}
