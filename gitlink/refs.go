package gitlink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

const originPrefix = "refs/remotes/origin/"

// A ref's zero value means that there is none.
type ref struct {
	hash   string
	target string // set for a symbolic ref
}

// Branches returns the tip of each local branch, by name.
func (r *Repo) Branches(ctx context.Context) (map[string]string, error) {
	refs, err := r.branchRefs(ctx)
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	for name, found := range refs {
		if branch, ok := branchOf(name); ok && found.target == "" {
			tips[branch] = found.hash
		}
	}
	return tips, nil
}

// DefaultBranch returns the branch that origin/HEAD names, else main, else master, whether it
// is local or only on origin. It returns "" if there is none of them.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	origin, err := r.ref(ctx, originPrefix+"HEAD")
	if name, ok := strings.CutPrefix(origin.target, originPrefix); err != nil || ok && origin.hash != "" {
		return name, err
	}
	for _, name := range []string{"main", "master"} {
		for _, prefix := range []string{"refs/heads/", originPrefix} {
			if found, err := r.ref(ctx, prefix+name); err != nil {
				return "", err
			} else if found.hash != "" {
				return name, nil
			}
		}
	}
	return "", nil
}

// Resolve returns the hash that rev names, or ErrNoRevision. A revision is a full hash, HEAD,
// a full ref, or the name of a branch, a remote branch (origin/main) or a tag, tried in that order.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if err := r.local(ctx); err != nil {
		return "", err
	}
	if isHash(rev) {
		return rev, nil
	}
	if rev == "HEAD" {
		if head, err := r.readHead(ctx); err != nil || head.Commit != "" {
			return head.Commit, err
		}
	}
	for _, prefix := range []string{"", "refs/heads/", "refs/remotes/", "refs/tags/"} {
		if found, err := r.ref(ctx, prefix+rev); err != nil || found.hash != "" {
			return found.hash, err
		}
	}
	return "", fmt.Errorf("%w: %s", ErrNoRevision, rev)
}

// ref looks up one full name.
func (r *Repo) ref(ctx context.Context, name string) (ref, error) {
	if err := r.local(ctx); err != nil || !isRefName(name) {
		return ref{}, err
	}
	if !r.reftable && !r.sha256 {
		if found, err := r.refFromFiles(name); err == nil {
			return found, nil
		}
	}
	refs, err := r.refsFromGit(ctx, name)
	return refs[name], err
}

func (r *Repo) refFromFiles(name string) (ref, error) {
	const maxSymbolicDepth = 5
	var result ref
	for range maxSymbolicDepth {
		found, err := r.dotGit().Ref(plumbing.ReferenceName(name))
		switch {
		case errors.Is(err, plumbing.ErrReferenceNotFound):
			return result, nil
		case err != nil:
			return ref{}, err
		case found.Type() == plumbing.SymbolicReference:
			name = found.Target().String()
			result.target = name
		case found.Hash().IsZero():
			return ref{}, nil
		default:
			result.hash = found.Hash().String()
			return result, nil
		}
	}
	return ref{}, nil
}

func (r *Repo) branchRefs(ctx context.Context) (map[string]ref, error) {
	if err := r.local(ctx); err != nil {
		return nil, err
	}
	if _, err := r.read(ctx, "HEAD"); isAbsent(err) { // or all its branches would seem deleted
		return nil, fmt.Errorf("%s is %w", r.checkout.Root, ErrNoCheckout)
	}
	if !r.reftable && !r.sha256 {
		// One damaged ref fails the whole of go-git's listing; git skips it.
		if all, err := r.dotGit().Refs(); err == nil {
			refs := map[string]ref{}
			for _, found := range all {
				if name := found.Name(); name.IsBranch() && isRefName(name.String()) && !found.Hash().IsZero() {
					refs[name.String()] = ref{hash: found.Hash().String()}
				}
			}
			return refs, nil
		}
	}
	return r.refsFromGit(ctx, "refs/heads/")
}

func (r *Repo) refsFromGit(ctx context.Context, pattern string) (map[string]ref, error) {
	out, err := r.git(ctx, "", "for-each-ref", "--format=%(refname) %(objectname) %(symref)", pattern)
	refs := map[string]ref{}
	for _, line := range records(out, "\n") {
		if fields := strings.Split(line, " "); len(fields) == 3 {
			refs[fields[0]] = ref{hash: fields[1], target: fields[2]}
		}
	}
	return refs, err
}

func (r *Repo) dotGit() *dotgit.DotGit {
	return dotgit.New(osfs.New(r.checkout.CommonDir))
}

// isRefName applies git's rules for names, which also keep a name from leaving the git folder.
// go-git's Validate refuses some names that git allows, such as a/@.
func isRefName(name string) bool {
	badRune := func(c rune) bool { return c <= ' ' || c == 0x7f || strings.ContainsRune(`~^:?*[\`, c) }
	badPart := func(part string) bool { return part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") }
	return strings.HasPrefix(name, "refs/") && !strings.ContainsFunc(name, badRune) &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.HasSuffix(name, ".") &&
		!slices.ContainsFunc(strings.Split(name, "/"), badPart)
}
