package app

import (
	"path/filepath"
	"testing"
)

func TestTheDataFolderIsThePlatformsOwn(t *testing.T) {
	for _, test := range []struct {
		system string
		env    map[string]string
		want   string
	}{
		{"linux", nil, "/home/a/.local/share/backstory"},
		{"linux", map[string]string{"XDG_DATA_HOME": "/data"}, "/data/backstory"},
		{"darwin", map[string]string{"XDG_DATA_HOME": "/data"}, "/home/a/Library/Application Support/Backstory"},
		{"windows", nil, "/home/a/AppData/Local/Backstory"},
		{"windows", map[string]string{"LOCALAPPDATA": "/local"}, "/local/Backstory"},
		{"darwin", map[string]string{"BACKSTORY_HOME": "/mine"}, "/mine"},
	} {
		got := dataDir(test.system, "/home/a", func(name string) string { return test.env[name] })
		if filepath.ToSlash(got) != test.want {
			t.Errorf("on %s with %v: got %s, want %s", test.system, test.env, got, test.want)
		}
	}
}
