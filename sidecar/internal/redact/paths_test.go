package redact

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
)

func TestPaths(t *testing.T) {
	for _, place := range []struct {
		home, root string
		want       map[string]string
	}{
		{"/home/ann", "/home/ann/code/app", map[string]string{
			"/home/ann/code/app/tax.go:12":                                 "tax.go:12",
			"cd /home/ann/code/app && ls /home/ann/code/app/":              "cd . && ls ./",
			"It is in /home/ann/code/app.":                                 "It is in ..",
			"/home/ann/code/app-old/a /home/ann/code/app.git":              "~/code/app-old/a ~/code/app.git",
			"/home/ann/.ssh/config and /home/anna/x":                       "~/.ssh/config and /home/anna/x",
			"PATH=/home/ann/bin:/home/ann/go/bin":                          "PATH=~/bin:~/go/bin",
			"file:///home/ann/code/app/tax.go":                             "tax.go",
			"--- a/home/ann/code/app/tax.go":                               "--- a/tax.go",
			"--- a//home/ann/code/app/tax.go":                              "--- a/tax.go",
			"-/home/ann/a\n+/home/ann/b\n-/home/ann/c":                     "-~/a\n+~/b\n-~/c",
			"cc -I/home/ann/code/app/include":                              "cc -Iinclude",
			"/mnt/backup/home/ann/notes":                                   "/mnt/backup/~/notes",
			`{"a":"x\n/home/ann/code/app\nnext"}`:                          `{"a":"x\n.\nnext"}`,
			`{"a":"\/home\/ann\/code\/app\/tax.go"}`:                       `{"a":"tax.go"}`,
			`{\"cwd\":\"/home/ann/code/app\"}`:                             `{\"cwd\":\".\"}`,
			"?file=%2Fhome%2Fann%2Fnotes":                                  "?file=~%2Fnotes",
			"/home/ann/code/app/税.go":                                      "税.go",
			"/home/ann/.cursor/projects/home-ann-code-app/terminals/1.txt": "~/.cursor/projects/~-code-app/terminals/1.txt",
		}},
		{"/home/dev", "", map[string]string{".home--dev, home-页面里的dev and home-dev": ".home--dev, home-页面里的dev and ~"}},
		{"/Users/Zoë Ng", "/Users/Zoë Ng/app", map[string]string{
			"file:///Users/Zo%C3%AB%20Ng/app/a.go": "a.go",
			`cat /Users/Zoë\ Ng/notes`:             "cat ~/notes",
			`"/Users/Zo\u00eb Ng/app/a.go"`:        `"a.go"`,
			"/users/zoë ng/APP/a.go":               "a.go",
			"projects/Users-Zo-Ng-app":             "projects/~-app",
		}},
		{"/Users/ann", "/app", map[string]string{
			"https://api.github.com/users/ann": "https://api.github.com/users/ann",
			"src/app/page.tsx /app/main.go":    "src/app/page.tsx main.go",
			"~/app/x and /Users/ann/app/x":     "~/app/x and ~/app/x",
			"postgres://db/app http://app/x":   "postgres://db/app http://app/x",
		}},
		{`C:\Users\Ann`, `C:\Users\Ann\code\app`, map[string]string{
			`C:\Users\Ann\code\app\tests\tax.go`:                `tests\tax.go`,
			`c:/users/ann/code/app/tax.go`:                      "tax.go",
			`{"p":"c:\\Users\\Ann\\code\\app\\new\\a.go"}`:      `{"p":"new\\a.go"}`,
			`{"p":"c:\\Users\\Ann\\code\\app\nnext"}`:           `{"p":".\nnext"}`,
			`C:\\\\Users\\\\Ann\\\\notes`:                       `~\\\\notes`,
			"file:///c%3A/Users/Ann/code/app/tax.go":            "tax.go",
			"/c:/Users/Ann/a /c/Users/Ann/b /mnt/c/Users/Ann/c": "~/a ~/b ~/c",
			`\\?\C:\Users\Ann\AppData`:                          `~\AppData`,
			`D:\Users\Ann\code\app\a.go`:                        `D:\a.go`,
			`projects\c-Users-Ann-code-app`:                     `projects\c-~-code-app`,
		}},
		{`C:\Users\Zoë Smith`, `C:\Users\Zoë Smith\app`, map[string]string{
			`C:\USERS\ZOË SMITH\APP\A.GO`:                  `A.GO`,
			`C:\Users\ZOSMIT~1\AppData\Local\Temp`:         `~\AppData\Local\Temp`,
			`C:\Users\ZOSMYT~1\a`:                          `C:\Users\ZOSMYT~1\a`,
			`C--Users-Zo--Smith-app c-Users-Zoë-Smith-app`: `C--~-app c-~-app`,
			`C--Users-Zo--Smithson-app`:                    `C--Users-Zo--Smithson-app`,
		}},
		{`C:\Users\ann.smithson`, "", map[string]string{`C:\Users\ANN~1.SMI\AppData`: `~\AppData`}},
		{"/Users/ann", "vscode-remote://ssh-remote%2Bbox/home/dev/app", map[string]string{
			"vscode-remote://ssh-remote%2Bbox/home/dev/app/tax.go": "tax.go",
			"/home/dev/app/tax.go /home/dev/.bashrc":               "tax.go ~/.bashrc",
		}},
		{"/", "", map[string]string{"/etc/hosts": "/etc/hosts"}},
	} {
		r := newRedactor(t, Options{Home: place.home, Roots: []string{place.root}})
		for text, want := range place.want {
			if got := redactText(t, r, text); got != want {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		}
	}
}

func TestAChatsRootKeepsItsName(t *testing.T) {
	for _, repo := range []string{"/home/ann/code/app", "vscode-remote://ssh-remote+box/home/dev/code/app"} {
		c := &chat.Chat{Title: "Fix " + repo + "/tax.go", Links: chat.Links{Repo: repo, Branches: []chat.BranchLink{{Name: "tax", Repo: repo}}}}
		want := &chat.Chat{Title: "Fix tax.go", Links: chat.Links{Repo: "~/code/app", Branches: []chat.BranchLink{{Name: "tax", Repo: "~/code/app"}}}}
		if diff := cmp.Diff(want, redactChat(t, newRedactor(t, Options{Home: "/home/ann"}), c).chat); diff != "" {
			t.Error(diff)
		}
	}
}
