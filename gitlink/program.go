package gitlink

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// FindProgram returns the absolute path of a program such as git or gh, or ErrNoProgram.
// It looks on PATH and then in the usual install folders, because an editor started from the
// desktop lacks the shell's PATH. If configured is not empty it is used instead: an absolute
// path, one that starts with ~, or another name to look for.
//
// Relative paths, on PATH too, are never used: the working folder may be an untrusted repository.
func FindProgram(name, configured string) (string, error) {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(filepath.ToSlash(configured), "~/"); ok && home != "" {
		configured = filepath.Join(home, rest)
	}
	switch {
	case filepath.IsAbs(configured):
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("%w: %s cannot be run; correct the path set for %s", ErrNoProgram, configured, name)
		}
		return path, nil
	case strings.ContainsAny(configured, `/\`):
		return "", fmt.Errorf("%w: the path set for %s, %s, is relative; use an absolute one", ErrNoProgram, name, configured)
	case configured != "":
		name = configured
	}
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), installDirs(home)...) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: install %s, or add its folder to PATH", ErrNoProgram, name)
}

func installDirs(home string) []string {
	if runtime.GOOS != "windows" {
		return []string{
			"/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin", "/bin", "/snap/bin",
			"/home/linuxbrew/.linuxbrew/bin", "/run/current-system/sw/bin",
			filepath.Join(home, ".local", "bin"), filepath.Join(home, ".nix-profile", "bin"),
		}
	}
	local := os.Getenv("LOCALAPPDATA")
	dirs := []string{filepath.Join(local, "Microsoft", "WinGet", "Links"), filepath.Join(home, "scoop", "shims")}
	for _, programs := range []string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), filepath.Join(local, "Programs")} {
		dirs = append(dirs, filepath.Join(programs, "Git", "cmd"), filepath.Join(programs, "GitHub CLI"))
	}
	return dirs
}
