package gitlink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// command prepares git, and is the only place that does. Only commands that read objects, refs,
// configuration or ignore rules may be given: status and diff would run the repository's filters.
func (r *Repo) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	if err := r.local(ctx); err != nil {
		return nil, err
	}
	program, err := r.program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, append([]string{
		"--no-pager", "--no-replace-objects", "--git-dir=" + r.checkout.GitDir, "--work-tree=" + r.checkout.Root,
		// Empty and not "false", which git before 2.35 would take for the name of a program.
		"-c", "core.fsmonitor=",
		"-c", "log.showSignature=false",
	}, args...)...)
	cmd.Dir = r.checkout.Root
	cmd.WaitDelay = time.Second
	cmd.Env = append(r.inheritedEnv(),
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=", // stops the fetch in a git too old for the line above
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
	)
	return cmd, nil
}

// inheritedEnv drops the variables that would point git at another repository, as they do inside a hook.
func (r *Repo) inheritedEnv() []string {
	env := slices.Clone(r.env)
	if env == nil {
		env = os.Environ()
	}
	return slices.DeleteFunc(env, func(pair string) bool {
		pair = strings.ToUpper(pair)
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_CONFIG_")
	})
}

// git runs a command to its end. Status 1 is how the commands we use say "none", and is no error.
func (r *Repo) git(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd, err := r.command(ctx, args...)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err == nil, errors.As(err, &exit) && exit.ExitCode() == 1 && len(out) == 0 && !bytes.Contains(stderr.Bytes(), []byte("error:")):
		return string(out), nil
	}
	return "", fmt.Errorf("git %s in %s: %w: %s", args[0], r.checkout.Root, err, strings.Join(strings.Fields(stderr.String()), " "))
}

// records splits output in which each record ends with terminator.
func records(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}
