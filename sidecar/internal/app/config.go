package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
)

// Config is all that the use cases take from their surroundings. Any field may be left out.
type Config struct {
	Version string
	// Home is the user's home folder, and DataDir Backstory's own.
	Home, DataDir string
	// CursorDir is Cursor's User folder, when it is not in its usual place.
	CursorDir string
	Getenv    func(string) string
	Now       func() time.Time
	Editor    Editor
	// Warn is told of problems that do not stop a request.
	Warn     func(protocol.Problem)
	Progress func(protocol.Progress)
}

// Editor is what only the extension can do.
type Editor interface {
	// Secrets returns the tokens or keys that the editor holds for one host, best first.
	Secrets(ctx context.Context, kind protocol.SecretKind, host string) ([]string, error)
	// ReadFile reads a file on another machine. A missing one is fs.ErrNotExist.
	ReadFile(ctx context.Context, at location.Location) ([]byte, error)
	ReadDirectory(ctx context.Context, at location.Location) (protocol.DirectoryResult, error)
	ChatsChanged()
}

// noEditor stands in for it in a terminal.
type noEditor struct{}

var errNoEditor = errors.New("a folder on another machine can be read only through the editor")

func (noEditor) Secrets(context.Context, protocol.SecretKind, string) ([]string, error) {
	return nil, nil
}
func (noEditor) ReadFile(context.Context, location.Location) ([]byte, error) { return nil, errNoEditor }
func (noEditor) ChatsChanged()                                               {}
func (noEditor) ReadDirectory(context.Context, location.Location) (protocol.DirectoryResult, error) {
	return protocol.DirectoryResult{}, errNoEditor
}

func (c Config) withDefaults() (Config, error) {
	if c.Editor == nil {
		c.Editor = noEditor{}
	}
	if c.Getenv == nil {
		c.Getenv = os.Getenv
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Warn == nil {
		c.Warn = func(protocol.Problem) {}
	}
	if c.Progress == nil {
		c.Progress = func(protocol.Progress) {}
	}
	if c.Home == "" {
		c.Home = homeDir(runtime.GOOS, c.Getenv)
	}
	if c.Home == "" {
		return c, errors.New("the home folder is unknown; set HOME (USERPROFILE on Windows)")
	}
	var err error
	if c.CursorDir != "" {
		if c.CursorDir, err = filepath.Abs(c.CursorDir); err != nil {
			return c, err
		}
	}
	c.DataDir, err = filepath.Abs(cmp.Or(c.DataDir, dataDir(runtime.GOOS, c.Home, c.Getenv)))
	return c, err
}

func homeDir(system string, getenv func(string) string) string {
	if system == "windows" {
		return cmp.Or(getenv("USERPROFILE"), getenv("HOME"))
	}
	return getenv("HOME")
}

func dataDir(system, home string, getenv func(string) string) string {
	if dir := getenv("BACKSTORY_HOME"); dir != "" {
		return dir
	}
	switch system {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "Backstory")
	case "windows":
		return filepath.Join(cmp.Or(getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), "Backstory")
	default:
		return filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "backstory")
	}
}
