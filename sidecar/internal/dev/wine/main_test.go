//go:build wine && linux

// Package wine tests the Windows build under Wine, which is not Windows: it has no git.exe, no junctions and no virus
// scanner. The repositories and the agents' files are written from Linux, with Windows paths in them.
package wine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"backstory/sidecar/internal/dev/opiktest"
)

const (
	compiler = "x86_64-w64-mingw32-gcc"
	program  = `C:\backstory.exe`
)

// prefix is a Wine installation of this run's own.
type prefix struct {
	dir string
	// ctx ends on a signal, or before go test's own limit, which would leave no time to stop Wine.
	ctx context.Context
}

var wine prefix

func TestMain(m *testing.M) {
	if err := withWine(func() { m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withWine(work func()) (err error) {
	for _, name := range []string{"wine", "wineserver", compiler} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("these tests need %s, which is not on PATH. On Debian, install wine, wine64 and gcc-mingw-w64-x86-64-win32", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // go test may end first, and Wine must still be stopped
	ctx, cancel := context.WithTimeout(ctx, 25*time.Minute)
	defer cancel()
	wine.ctx = ctx
	if wine.dir, err = os.MkdirTemp("", "backstory-wine-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, wine.remove()) }()
	if err = wine.install(); err == nil {
		work()
	}
	return err
}

func (p prefix) install() error {
	// A server that is started apart holds no pipe of a test's. It ends a minute after its last program, even if we are killed.
	if err := p.command("wineserver", "-p60").Run(); err != nil {
		return fmt.Errorf("starting wineserver: %w", err)
	}
	if err := p.command("wine", "wineboot", "--init").Run(); err != nil {
		return fmt.Errorf("making a Wine prefix: %w", err)
	}
	for _, build := range []*exec.Cmd{
		exec.CommandContext(p.ctx, compiler, "-shared", "-o", p.onC("windows/system32/bcryptprimitives.dll"), "testdata/prng.c", "-ladvapi32"),
		p.goForWindows("build", "-o", p.onC("backstory.exe"), "./sidecar"),
		p.goForWindows("build", "-o", p.onC("launch.exe"), "./sidecar/internal/dev/wine/launch"),
	} {
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", build, err, out)
		}
	}
	return nil
}

// remove ends the server of this prefix alone, with its programs.
func (p prefix) remove() error {
	p.ctx = context.WithoutCancel(p.ctx)
	_ = p.command("wineserver", "--kill").Run() // it fails if none runs
	return errors.Join(p.command("wineserver", "--wait").Run(), os.RemoveAll(p.dir))
}

// onC is where Linux sees a slash-separated path of drive C.
func (p prefix) onC(path string) string { return filepath.Join(p.dir, "drive_c", path) }

// command passes on nothing of the user's environment but PATH.
func (p prefix) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(p.ctx, name, args...)
	command.Dir, command.WaitDelay = p.dir, time.Minute
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "TMPDIR=" + p.dir, "LC_ALL=C.UTF-8",
		"WINEPREFIX=" + p.dir, "WINEDEBUG=-all,err+all", "WINEDLLOVERRIDES=mscoree=;mshtml=;winemenubuilder.exe=",
	}
	return command
}

func (p prefix) goForWindows(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.ctx, "go", args...)
	command.Dir, command.Env = opiktest.RepositoryRoot(), append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	return command
}
