package link

import "testing"

func TestARemoteLocationHasOneSpelling(t *testing.T) {
	const want = "vscode-remote://ssh-remote%2Bbox/home/d%C3%A9v/my%20app+"
	for _, uri := range []string{
		want,
		"vscode-remote://ssh-remote+Box/home/dév/my app+/",
		"vscode-remote://ssh-remote%2bbox/home/d%c3%a9v/src/../my%20app%2B",
	} {
		if got := Canonical(uri); got != want {
			t.Errorf("Canonical(%q) = %q", uri, got)
		}
	}
	file := Locate(want, "/home/dév/my app+/100% a.go")
	if relative, inside := Within(want, file); !inside || relative != "100% a.go" || Join(want, relative) != file {
		t.Errorf("%q is %q in its folder", file, relative)
	}
	if _, inside := Within(want, want+"s/a.go"); inside {
		t.Error("a sibling lies inside")
	}
}
