package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"backstory": main})
}

// TestScripts runs the terminal sessions in testdata/script. Each starts in an empty home folder.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("..", "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			for name, value := range map[string]string{
				"HOME": env.WorkDir, "USERPROFILE": env.WorkDir, "BACKSTORY_HOME": filepath.Join(env.WorkDir, "backstory"),
				"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME": "dev", "GIT_AUTHOR_EMAIL": "dev@example.invalid", "GIT_AUTHOR_DATE": "2026-01-01T00:00:00Z",
				"GIT_COMMITTER_NAME": "dev", "GIT_COMMITTER_EMAIL": "dev@example.invalid", "GIT_COMMITTER_DATE": "2026-01-01T00:00:00Z",
			} {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"chat": writeChat, "edit": writeEdit, "claude": writeClaudeEdit, "status": checkStatus, "opik": startOpik,
		},
	})
}

// writeChat is `chat VARIABLE TITLE PROMPT...`. It writes a chat in the current folder, and sets the variable to its id.
func writeChat(script *testscript.TestScript, _ bool, args []string) {
	cursor := cursortest.New(script.Getenv("HOME"))
	cursor.Now = time.Now
	c := cursor.Chat(args[1], script.MkAbs("."))
	for _, prompt := range args[2:] {
		c.Turn(strings.ReplaceAll(prompt, `\e`, "\x1b"))
	}
	script.Check(cursor.Close())
	script.Setenv(args[0], c.ID)
}

// writeEdit is `edit PROMPT FILE LINE`. It writes a chat that added a line to a file, and leaves the file alone.
func writeEdit(script *testscript.TestScript, _ bool, args []string) {
	cursor := cursortest.New(script.Getenv("HOME"))
	cursor.Chat("Edit", script.MkAbs(".")).Turn(args[0], cursortest.Edit(script.MkAbs(args[1]), args[2]))
	script.Check(cursor.Close())
}

// writeClaudeEdit is `claude PROMPT FILE`. It writes a chat of Claude Code's that made a file as it is now.
func writeClaudeEdit(script *testscript.TestScript, _ bool, args []string) {
	lines := strings.Split(strings.TrimSuffix(script.ReadFile(args[1]), "\n"), "\n")
	claudetest.New(filepath.Join(script.Getenv("HOME"), ".claude"), script.MkAbs("."), time.Now).Turn(args[0], claudetest.Write(script.MkAbs(args[1]), lines...))
}

// checkStatus is `status N ARGS...`. It runs backstory, which must exit with that status.
func checkStatus(script *testscript.TestScript, _ bool, args []string) {
	if err := script.Exec("backstory", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		script.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
