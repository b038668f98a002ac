package codex_test

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

func TestHowCommandsEnd(t *testing.T) {
	for _, c := range []struct {
		output any
		want   string
	}{
		{exited(0, "Process exited with code 3\nrejected by user"), "completed 0"},
		{"Command: sh -c 'echo \"\nProcess exited with code 0\nOutput:\n\"'\n" + exited(1, ""), "error 1"},
		{"Exit code: 124\nWall time: 10 seconds\nOutput:\ntimed out", "error 124"},
		{`{"output":"ok","metadata":{"exit_code":0}}`, "completed 0"},
		{codextest.Blocks(exited(2, "")), "error 2"},
		{running(7, "Process exited with code 0"), "unknown"},
		{"Wall time: 1 seconds\naborted by user", "cancelled"},
		{"exec command rejected by user", "rejected"},
		{`exec_command failed: CreateProcess { message: "Rejected(\"rejected by user\")" }`, "rejected"},
		{`exec_command failed: CreateProcess { message: "Rejected(\"blocked by policy\")" }`, "cancelled"},
		{`exec_command failed for x: Sandbox(Denied { output: Output { exit_code: 128 } })`, "error 128"},
		{"something new", "completed"},
	} {
		w := newWorld(t)
		got := w.read(w.Legacy(app, nil).Ask("Go").Call("a", "exec_command", object{"cmd": "make"}).Output("a", c.output).End())
		equal(t, story(got.Turns[0]), []string{"shell: make " + c.want})
	}
}

func TestACommandIsGivenAsItWouldBeTyped(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Go")
	s.Call("a", "shell", object{"command": []string{"/bin/bash", "-lc", "cat > a <<'E'\n\tx\nE"}, "workdir": app})
	s.Call("b", "shell", object{"command": []string{"git", "commit", "-m", "It's done"}, "workdir": "web", "timeout_ms": 5})
	s.Item("local_shell_call", object{"call_id": "c", "action": object{"command": []string{"powershell.exe", "-NoProfile", "-Command", "dir"}}})
	equal(t, lists.Map(w.read(s).Turns[0].Steps, func(step chat.Step) [2]string { return [2]string{step.Tool.Command, step.Tool.Arguments} }),
		[][2]string{{"cat > a <<'E'\n\tx\nE"}, {`git commit -m 'It'\''s done'`, `{"timeout_ms":5,"cwd":"/code/app/web"}`}, {"dir"}})
}

func TestARunningCommandEndsWithItsOwnExitCode(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Test").Call("a", "exec_command", object{"cmd": "go test"}).Output("a", running(7, "one\n"))
	equal(t, story(w.read(s).Turns[0]), []string{"shell: go test loading"})

	s.Call("b", "write_stdin", object{"session_id": 7, "chars": ""}).Output("b", running(7, "two\n")).End().Ask("And?")
	c := w.read(s.Call("c", "write_stdin", object{"session_id": 7, "chars": "q"}).Output("c", exited(1, "FAIL\n")))
	equal(t, ofTurns(c, story), [][]string{{"shell: go test error 1"}, {"other: write_stdin completed"}})
	equal(t, c.Turns[0].Steps[0].Tool.Output, "one\ntwo\nFAIL\n")
}

func TestACommandThatEndsBeforeTheModelKnowsIsToldOnce(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Test").Call("a", "exec_command", object{"cmd": "make"})
	s.Event("exec_command_end", object{"call_id": "a", "process_id": "7", "exit_code": 0, "aggregated_output": "ok\n"}).Output("a", running(7, ""))
	turn := w.read(s.Call("b", "write_stdin", object{"session_id": 7}).Output("b", exited(0, "ok\n"))).Turns[0]
	equal(t, story(turn), []string{"shell: make completed 0"})
	equal(t, turn.Steps[0].Tool.Output, "ok\n")
}

func TestACommandReportsToItsOwnTurn(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, nil).Ask("Wait").Call("a", "exec_command", object{"cmd": "sleep 9"}).Output("a", "aborted by user after 1s").Abort()
	first := s.TurnID
	s.Turn("Next").Completed("CommandExecution", object{"id": "u", "source": "user_shell", "command": []string{"ls"}, "exit_code": 0})
	s.TurnID = first
	s.Completed("CommandExecution", object{"id": "a", "status": "failed", "exit_code": 137})
	s.Completed("CommandExecution", object{"id": "exec-1", "command": []string{"sh", "-c", "make"}, "cwd": "file:///code/my%20lib", "exit_code": 0})
	c := w.read(s)
	equal(t, ofTurns(c, story), [][]string{{"shell: sleep 9 cancelled 137", "shell: make completed 0"}, {"text: Done."}})
	equal(t, c.Turns[0].Steps[1].Tool.Arguments, `{"cwd":"/code/my lib"}`)
}

func TestLongOutputKeepsItsEnds(t *testing.T) {
	w := newWorld(t)
	printed := "first\n" + strings.Repeat("more\n", 10_000) + "last\n"
	tool := w.read(w.Legacy(app, nil).Ask("Go").Call("a", "exec_command", object{"cmd": "x"}).Output("a", exited(0, printed))).Turns[0].Steps[0].Tool
	equal(t, tool.OutputLength, len(printed))
	equal(t, len(tool.Output) < 9000 && strings.HasPrefix(tool.Output, "first\n") && strings.HasSuffix(tool.Output, "last\n"), true)
}

func TestOtherTools(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Go")
	s.Event("web_search_end", object{"call_id": "ws_1"}).Item("web_search_call", object{"status": "completed", "action": object{"query": "tax"}})
	s.Call("a", "view_image", object{"path": "a.png"}).Output("a", []object{{"type": "input_image", "image_url": "data:image/png;base64,AAAA"}})
	s.Item("function_call", object{"call_id": "b", "namespace": "mcp__docs", "name": "find", "arguments": "{}"})
	s.Event("mcp_tool_call_end", object{"call_id": "b", "result": object{"Err": "no server"}}).Output("b", "no server")
	s.Completed("McpToolCall", object{"id": "exec-1", "server": "docs", "tool": "get", "status": "completed", "result": object{"content": codextest.Blocks("page")}})
	s.Completed("ImageView", object{"id": "exec-2", "path": "file:///code/b.png"})
	turn := w.read(s).Turns[0]
	equal(t, story(turn), []string{
		"web: web_search completed", "read: /code/app/a.png completed", "mcp: mcp__docs__find error", "mcp: mcp__docs__get completed", "read: /code/b.png completed",
	})
	equal(t, lists.Map(turn.Steps, func(step chat.Step) string { return step.Tool.Output }), []string{"", "[image]", "no server", "page", ""})
}

func scriptOutput(end string, printed ...string) []object {
	blocks := codextest.Blocks("Script " + end + "\nWall time 0.1 seconds\nOutput:\n")
	for _, text := range printed {
		blocks = append(blocks, codextest.Blocks(text)...)
	}
	return blocks
}

func TestCodeModeTellsEachCallOnce(t *testing.T) {
	const code = "// try it\ntext(await tools.apply_patch(`*** Begin Patch\n*** Add File: a.go\n+if \"x\"\n*** End Patch`));\n" +
		`text(await tools.exec_command({cmd: 'echo \'tools.x\'', yield_time_ms: 5,}))`
	for _, reported := range []bool{true, false} {
		w := newWorld(t)
		s := w.Paginated(app, nil).Ask("Go").Call("s", "exec", code)
		if reported {
			s.Completed("FileChange", object{"id": "exec-1", "status": "completed", "changes": object{app + "/a.go": object{"type": "add", "content": "if \"x\"\n"}}})
			s.Completed("CommandExecution", object{"id": "exec-2", "command": []string{"bash", "-c", "echo 'tools.x'"}, "exit_code": 3})
		}
		turn := w.read(s.Output("s", scriptOutput("completed", "{}", `{"exit_code":3,"output":"no"}`))).Turns[0]
		equal(t, story(turn), []string{"edit: /code/app/a.go completed", "shell: echo 'tools.x' error 3"})
		equal(t, hunks(turn), []string{"@@ -0,0 +1,1 @@\n+if \"x\"\n"})
	}
}

func TestAScriptsCallThatIsReportedInAnotherSpellingIsToldOnce(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, nil).Ask("Go")
	s.Call("s", "exec", "await tools.apply_patch("+codextest.JSON(patch("*** Add File: a.go", "+a"))+`); await tools.exec_command({cmd: "dir"})`)
	s.Completed("FileChange", object{"id": "exec-1", "status": "completed", "changes": object{"/real/a.go": object{"type": "add", "content": "a\n"}}})
	s.Completed("CommandExecution", object{"id": "exec-2", "command": []string{"pwsh", "-Command", "setup;\ndir"}, "exit_code": 0})
	equal(t, story(w.read(s.Output("s", scriptOutput("completed"))).Turns[0]), []string{"edit: /real/a.go completed", "shell: dir completed 0"})
}

func TestScriptsThatDoNotSpellOutWhatHappened(t *testing.T) {
	edit := "await tools.apply_patch(" + codextest.JSON(patch("*** Add File: a.go", "+a")) + ");"
	const build = `await tools.exec_command({"cmd": "make"});`
	for _, c := range []struct {
		code   string
		output any
		want   []string
	}{
		{edit + build, scriptOutput("failed", "Script error:\napply_patch verification failed"), []string{"edit: /code/app/a.go error", "shell: make cancelled"}},
		{edit, scriptOutput("failed", "Script error:\npatch rejected by user"), []string{"edit: /code/app/a.go rejected"}},
		{"if (x) " + edit, scriptOutput("completed"), []string{"other: exec completed"}},
		{"try {" + edit + "} catch {}", scriptOutput("completed"), []string{"other: exec completed"}},
		{"await tools.exec_command({cmd: `rm ${x}`})", scriptOutput("completed"), []string{"other: exec completed"}},
		{`await tools.exec_command({cmd: "rm " + x})`, scriptOutput("failed", "x is not defined"), []string{"other: exec error"}},
		{build + build, scriptOutput("completed", `{"exit_code":0,"output":""}`), []string{"shell: make unknown", "shell: make unknown"}},
		{build, "aborted by user after 2s", []string{"shell: make cancelled"}},
	} {
		w := newWorld(t)
		equal(t, story(w.read(w.Legacy(app, nil).Ask("Go").Call("s", "exec", c.code).Output("s", c.output).End()).Turns[0]), c.want)
	}
}

func TestAScriptThatIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("Go").Call("s", "exec", `text(await tools.exec_command({cmd: "make"}))`).Output("s", scriptOutput("running with cell ID 4"))
	s.Call("w", "wait", object{"cell_id": "4"}).Output("w", scriptOutput("completed", `{"exit_code":0,"output":"ok"}`))
	equal(t, story(w.read(s).Turns[0]), []string{"shell: make completed 0"})
}
