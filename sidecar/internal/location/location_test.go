package location

import (
	"cmp"
	"encoding/hex"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestARemoteLocationHasOneSpelling(t *testing.T) {
	const want Location = "vscode-remote://ssh-remote%2Bbox/home/d%C3%A9v/my%20app+"
	for _, uri := range []string{
		string(want),
		"vscode-remote://ssh-remote+Box/home/dév/my app+/",
		"vscode-remote://ssh-remote%2bbox/home/d%c3%a9v/src/../my%20app%2B",
	} {
		if got := Parse(uri); got != want {
			t.Errorf("Parse(%q) = %q", uri, got)
		}
	}
	file := want.Resolve("/home/dév/my app+/100% a.go")
	if relative, inside := want.Rel(file); !inside || relative != "100% a.go" || want.Join(relative) != file {
		t.Errorf("%q is %q in its folder", file, relative)
	}
	if _, inside := want.Rel(want + "s/a.go"); inside {
		t.Error("a sibling lies inside")
	}
}

func TestAPathHasOneSpellingOnEverySystem(t *testing.T) {
	for want, spellings := range map[Location][]string{
		"":                   {""},
		"/":                  {"/", "/..", "file:///"},
		"/home/a/100% #1":    {"/home/a/100% #1/", "/home//a/b/../100% #1", "file:///home/a/100%25%20%231", "FILE://localhost/home/a/100% #1"},
		"/tmp/a:/b":          {"/tmp/a://b"},
		`/srv/back\slash`:    {`/srv/back\slash`},
		`C:\`:                {"c:", `C:\..`, "file:///c%3A/"},
		`C:\Users\a\my app`:  {`c:\Users\a\my app\`, "c:/Users/a/b/../my app", "/c:/Users/a/my app", "file:///c%3A/Users/a/my%20app", `\\?\c:\Users\a\my app`},
		`\\server\share\app`: {`\\server\share\x\..\app\`, "file://Server/share/app", `\\SERVER\share\app`, `\\?\UNC\Server\share\app`},
	} {
		for _, spelling := range append(spellings, string(want)) {
			if got := Parse(spelling); got != want || got.IsRemote() {
				t.Errorf("Parse(%q) = %q; want %q", spelling, got, want)
			}
		}
	}
}

func TestAFileIsFoundFromItsFolder(t *testing.T) {
	const remote = "vscode-remote://wsl%2Bubuntu"
	for _, test := range []struct {
		folder   Location
		file     string
		want     Location
		relative string // "-" for outside
	}{
		{"/app", "src/a.go", "/app/src/a.go", "src/a.go"},
		{"/app", ".", "/app", ""},
		{"/app", "../apple/a.go", "/apple/a.go", "-"},
		{"/app", "file:///app/a%20b.go", "/app/a b.go", "a b.go"},
		{"/", "a.go", "/a.go", "a.go"},
		{"", "/a.go", "/a.go", "-"},
		{`C:\app`, `src\a.go`, `C:\app\src\a.go`, "src/a.go"},
		{`C:\app`, "c:/app/src/a.go", `C:\app\src\a.go`, "src/a.go"},
		{`C:\app`, `D:\app\a.go`, `D:\app\a.go`, "-"},
		{`C:\`, "a.go", `C:\a.go`, "a.go"},
		{`\\server\share`, "src/a.go", `\\server\share\src\a.go`, "src/a.go"},
		{remote + "/app", "/app/a b.go", remote + "/app/a%20b.go", "a b.go"},
		{remote + "/app", "/etc/hosts", remote + "/etc/hosts", "-"},
		{remote + "/app", "file:///app/a.go", "/app/a.go", "-"},
	} {
		got := test.folder.Resolve(test.file)
		relative, inside := test.folder.Rel(got)
		if !inside {
			relative = "-"
		}
		if got != test.want || relative != test.relative {
			t.Errorf("%q from %q is %q, at %q", test.file, test.folder, got, relative)
		}
	}
}

func TestEverySpellingLeadsUpToItsRoot(t *testing.T) {
	for file, root := range map[Location]Location{"/my app/a.go": "/", `C:\my app\a.go`: `C:\`, "vscode-remote://box/my%20app/a.go": "vscode-remote://box/"} {
		folder := file.Parent()
		if Name(string(folder)) != "my app" || folder.Parent() != root || root.Parent() != root {
			t.Errorf("%q is in %q, which is in %q", file, folder, folder.Parent())
		}
		if above := slices.Collect(file.Upward()); !slices.Equal(above[:2], []Location{file, folder}) {
			t.Errorf("above %q are %q", file, above)
		}
	}
}

func TestAnSSHHostHasOneAuthority(t *testing.T) {
	for target, plain := range map[string]string{
		`{"hostName":"Box"}`:                          "box",
		`{"hostName":"ann@box"}`:                      "ann@box",
		`{"user":"ann","hostName":"box","port":2222}`: "ann@box:2222",
		`{"hostName":"box","jump":"elsewhere"}`:       "",
		`{"user":"ann"}`:                              "",
		"\xca\xfe":                                    "",
	} {
		encoded := hex.EncodeToString([]byte(target))
		got, want := Parse("vscode-remote://ssh-remote%2B"+encoded+"/srv/app"), "ssh-remote+"+cmp.Or(plain, encoded)
		if Split(string(got)).Authority != want || got != Parse("vscode-remote://"+want+"/srv/app") || got != Parse(string(got)) {
			t.Errorf("%s gives %s; want it on %s", target, got, want)
		}
	}
}

func TestADriveIsAboveItsFolders(t *testing.T) {
	if above := slices.Collect(Location(`S:\src\a.go`).Upward()); !slices.Equal(above, []Location{`S:\src\a.go`, `S:\src`, `S:\`}) {
		t.Errorf("got %q", above)
	}
}

func TestUpwardSkipsFoldersTooDeepToExist(t *testing.T) {
	file := Location("/app" + strings.Repeat("/d", 10_000))
	above := slices.Collect(file.Upward())
	if above[0] != file || len(above[1]) != longestPath || above[len(above)-1] != "/app" {
		t.Errorf("got %d folders, the nearest of %d bytes", len(above), len(above[1]))
	}
}

func TestAnotherSystemsPathIsForeign(t *testing.T) {
	onWindows := runtime.GOOS == "windows"
	for at, want := range map[Location]bool{`C:\app`: !onWindows, `\\server\share\app`: !onWindows, "/app": onWindows, "vscode-remote://box/app": true, "app": false} {
		if at.IsForeign() != want {
			t.Errorf("%q: want %t", at, want)
		}
	}
}
