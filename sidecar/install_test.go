package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
)

// installer runs install.sh on a stand-in for the binary, which prints its arguments.
type installer struct {
	t           *testing.T
	home, built string
}

func newInstaller(t *testing.T) installer {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	i := installer{t: t, home: t.TempDir(), built: filepath.Join(t.TempDir(), "backstory")}
	apptest.Must(t, os.WriteFile(i.built, []byte("#!/bin/sh\necho \"$@\"\n"), 0o700))
	return i
}

func (i installer) try(action string, env ...string) (string, error) {
	command := exec.CommandContext(i.t.Context(), "sh", "install.sh", action, i.built)
	command.Env = append([]string{"HOME=" + i.home, "PATH=/usr/bin:/bin"}, env...)
	out, err := command.CombinedOutput()
	return string(out), err
}

func (i installer) run(action string, env ...string) string {
	i.t.Helper()
	out, err := i.try(action, env...)
	if err != nil {
		i.t.Fatal(err, out)
	}
	return out
}

func (i installer) files() (names []string) {
	apptest.Must(i.t, fs.WalkDir(os.DirFS(i.home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestInstallPutsEachFileWhereItIsLookedFor(t *testing.T) {
	i := newInstaller(t)
	for _, c := range []struct{ setting, bin, data string }{
		{"PREFIX=", ".local/bin", ".local/share"},
		{"XDG_DATA_HOME=" + i.home + "/data", ".local/bin", "data"},
		{"PREFIX=~/it's my $tools/", "it's my $tools/bin", "it's my $tools/share"},
		{"DESTDIR=~/stage", "stage" + i.home + "/.local/bin", "stage" + i.home + "/.local/share"},
	} {
		i.run("install", c.setting)
		apptest.Equal(t, i.files(), []string{
			c.bin + "/backstory", c.data + "/bash-completion/completions/backstory",
			c.data + "/fish/vendor_completions.d/backstory.fish", c.data + "/zsh/site-functions/_backstory",
		})
		script, err := os.ReadFile(filepath.Join(i.home, c.data, "zsh/site-functions/_backstory"))
		apptest.Must(t, err)
		apptest.Equal(t, string(script), "completion zsh\n")
		apptest.Must(t, exec.Command(filepath.Join(i.home, c.bin, "backstory")).Run())
		i.run("uninstall", c.setting)
		apptest.Equal(t, len(i.files()), 0)
	}
}

func TestInstallSaysWhenTheCommandWillNotBeFound(t *testing.T) {
	i := newInstaller(t)
	path := i.home + "/.local/bin/:/usr/bin:/bin"
	apptest.Says(t, i.run("install"), "is not on your PATH")
	apptest.Says(t, i.run("install", "PATH="+filepath.Dir(i.built)+":"+path), i.built+" comes first")
	apptest.Equal(t, strings.Contains(i.run("install", "PATH="+path), "your PATH"), false)

	out, err := i.try("install", "PREFIX="+i.built)
	apptest.Equal(t, err != nil, true)
	apptest.Says(t, out, "Set PREFIX")
}

func TestInstallLeavesTheExtensionsBinaryAlone(t *testing.T) {
	i := newInstaller(t)
	extensions, link := filepath.Join(t.TempDir(), "backstory"), filepath.Join(i.home, ".local/bin/backstory")
	apptest.Must(t, os.WriteFile(extensions, []byte("the extension's"), 0o700))
	apptest.Must(t, os.MkdirAll(filepath.Dir(link), 0o700))
	apptest.Must(t, os.Symlink(extensions, link))

	i.run("uninstall")
	apptest.Equal(t, i.files(), []string{".local/bin/backstory"})
	apptest.Says(t, i.run("install"), "Replacing the link")
	content, err := os.ReadFile(extensions)
	apptest.Must(t, err)
	apptest.Equal(t, string(content), "the extension's")
}
