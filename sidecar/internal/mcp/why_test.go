package mcp_test

import (
	"encoding/json"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func (a agent) why(arguments args) (result protocol.WhyResult) {
	a.t.Helper()
	apptest.Must(a.t, json.Unmarshal([]byte(a.ask("why", arguments)), &result))
	return result
}

func TestWhyTellsAnAgentWhatItTellsTheUser(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("tax").Turn("Invoices are short", cursortest.Say("Shall I round?")).Turn("yes", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
	w.Repo.Commit("Round (#42)")
	c.Turn("Add tips", apptest.Edit(w.Repo, "tax.go", apptest.Code("tip")...))
	w.Repo.Write("tax.go", strings.Replace(w.Repo.Read("tax.go"), "cart.Region", "cart.Country", 1))
	a := connect(t, w, w.Repo.Path(""))

	got := a.why(args{"file": "tax.go", "line": 2, "endLine": 6})
	local, err := w.Open().Why(t.Context(), protocol.WhyParams{File: w.Repo.Path("tax.go"), Line: 2, EndLine: 6})
	apptest.Must(t, err)
	apptest.Equal(t, got, local)
	yes := got.Writers[1]
	apptest.Equal(t, []any{yes.Request, *yes.Proposal, *yes.PullRequest, yes.Match}, []any{"Invoices are short", "Shall I round?", 42, protocol.MatchChanged})
	a.refused("why", args{"file": "tax.go", "line": 6, "endLine": 2}, "ends before it begins")
}

func TestEveryTextOfWhyIsRedactedBeforeAnyCut(t *testing.T) {
	const secret = "mauve-walrus-umbrella"
	w := apptest.New(t)
	w.Repo.Git("switch", "-c", "fix/"+secret)
	many, name := strings.Repeat(secret+" ", 120), secret+".go"
	c := w.Chat("title "+many).Turn("deploy "+many, cursortest.Shell("env", "DB_PASSWORD="+secret), cursortest.Say(many+"in "+w.Repo.Path("a.go")+"?"))
	c.Turn("job "+many, apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
	for i, bubble := range c.Bubbles {
		if bubble["text"] == "job "+many {
			bubble["isSimulatedMsg"], bubble["modelInfo"] = true, cursortest.Object{"modelName": "model " + secret}
			c.SaveBubble(i)
		}
	}
	a := connect(t, w, w.Repo.Path(""))

	arguments := args{"file": "tax.go", "line": 1, "endLine": 4}
	if text := a.ask("why", arguments); strings.Contains(text, "mau") || strings.Contains(text, "lla") || strings.Contains(text, w.Env["HOME"]) {
		t.Errorf("why leaks: %s", text)
	}
	writer := a.why(arguments).Writers[0]
	for start, text := range map[string]string{
		"title ": writer.Title, "deploy ": writer.Request, "job ": writer.Prompt, "model ": *writer.Model, "fix/": *writer.Branch, "": *writer.Proposal,
	} {
		if !strings.Contains(text, start+"[REDACTED]") {
			t.Errorf("%q lacks %q", text, start+"[REDACTED]")
		}
	}

	// A warning names the file.
	w.Repo.Write(".env", "PAYMENTS_PASSWORD="+secret)
	w.Repo.Write(name, "package app\n")
	warning := a.why(args{"file": name, "line": 1}).Warnings[0]
	apptest.Equal(t, strings.HasPrefix(warning, "[REDACTED].go is untracked"), true)
}
