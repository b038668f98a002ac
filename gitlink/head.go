package gitlink

import (
	"context"
	"fmt"
	"strings"
)

// Head is what a checkout has checked out.
type Head struct {
	Branch   string // "" when detached; during a rebase, the branch being rebased
	Commit   string // "" when Unborn, and on a branch of a Repo from OpenFiles
	Rebasing bool   // HEAD is detached for a rebase
	Unborn   bool   // Branch has no commit yet
}

// Head returns what is checked out now.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	head, err := r.readHead(ctx)
	if err != nil || head.Branch != "" {
		return head, err
	}
	for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name"} {
		if text, err := r.read(ctx, file); err == nil {
			head.Rebasing = true
			head.Branch, _ = branchOf(strings.TrimSpace(string(text)))
			break
		}
	}
	return head, ctx.Err()
}

func (r *Repo) readHead(ctx context.Context) (Head, error) {
	value, err := r.headValue(ctx)
	if err != nil {
		return Head{}, err
	}
	if isHash(value) {
		return Head{Commit: value}, nil
	}
	name, ok := strings.CutPrefix(value, "ref:")
	if name = strings.TrimSpace(name); !ok || !strings.HasPrefix(name, "refs/") {
		return Head{}, fmt.Errorf("HEAD is damaged in %s: check out a branch to repair it", r.checkout.Root)
	}
	var head Head
	if head.Branch, _ = branchOf(name); r.remote {
		return head, nil
	}
	target, err := r.ref(ctx, name)
	head.Commit, head.Unborn = target.hash, err == nil && target.hash == ""
	return head, err
}

// headValue returns what the HEAD file holds, or would hold without reftable.
func (r *Repo) headValue(ctx context.Context) (string, error) {
	text, err := r.read(ctx, "HEAD")
	if isAbsent(err) {
		return "", fmt.Errorf("%s is %w", r.checkout.Root, ErrNoCheckout)
	}
	value := strings.TrimSpace(string(text))
	if err != nil || value != "ref: refs/heads/.invalid" {
		return value, err
	}
	if value, err = r.git(ctx, "", "symbolic-ref", "--quiet", "HEAD"); value != "" || err != nil {
		return "ref: " + value, err
	}
	value, err = r.git(ctx, "", "rev-parse", "--quiet", "--verify", "HEAD")
	return strings.TrimSpace(value), err
}

func branchOf(ref string) (string, bool) {
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return name, true
	}
	return "", false
}

func isHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && isHex(s)
}

func isHex(s string) bool {
	return strings.Trim(s, "0123456789abcdef") == ""
}

// isNull reports whether hash is all zeros, which is how git writes "no commit".
func isNull(hash string) bool {
	return hash != "" && strings.Trim(hash, "0") == ""
}
