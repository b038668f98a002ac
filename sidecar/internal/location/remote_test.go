package location

import "testing"

func TestARemoteIsTakenApart(t *testing.T) {
	for text, want := range map[string]Remote{
		"https://Forge.example:443/acme/app.git/":   {"https", "forge.example", "acme/app"},
		"https://me:token@forge.example:8443/a/b/c": {"https", "forge.example:8443", "a/b/c"},
		"http://127.0.0.1:80/acme/app":              {"http", "127.0.0.1", "acme/app"},
		"ssh://git@forge.example:2222/acme/app.git": {"ssh", "forge.example", "acme/app"},
		"git+ssh://forge.example/acme/app":          {"ssh", "forge.example", "acme/app"},
		"git://forge.example/acme/app.git":          {"git", "forge.example", "acme/app"},
		"git@forge.example:acme/app.git":            {"ssh", "forge.example", "acme/app"},
		"work:/acme/app":                            {"ssh", "work", "acme/app"},
		"git@[::1]:acme/app":                        {"ssh", "::1", "acme/app"},
	} {
		if got, named := ParseRemote(text); !named || got != want || got.IsWeb() != (text[0] == 'h') {
			t.Errorf("%s: got %+v, %t; want %+v", text, got, named, want)
		}
	}
}

func TestWhatNamesNoHostOrNoProjectIsNoRemote(t *testing.T) {
	for _, text := range []string{
		"", "/srv/app.git", "../app", "./a:b", `C:\code\app`, "C:/code/app", "file:///srv/app.git", "ext::helper app", "https://forge.example/", "https://%/app",
	} {
		if got, named := ParseRemote(text); named {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestAProjectIsTheSameUnderEverySpellingAndNoOther(t *testing.T) {
	project := Project("https://forge.example/acme/app")
	for text, same := range map[string]bool{
		"git@Forge.example:Acme/App.git": true, "ssh://git@forge.example:2222/acme/app": true, "http://me@forge.example:3000/acme/app.git/": true,
		"ssh://git@ssh.forge.example:443/acme/app": true, "git@mirror.forge.example:acme/app": false,
		"https://forge.example/rival/app": false, "https://other.example/acme/app": false, "git@forge.example:acme/app2": false, "/acme/app": false,
	} {
		if got := Project(text); (got == project) != same {
			t.Errorf("%s is %s, and the project is %s", text, got, project)
		}
	}
	if Project("/srv/one") == Project("/srv/two") {
		t.Error("two local remotes are one project")
	}
}
