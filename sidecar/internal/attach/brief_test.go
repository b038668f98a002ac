package attach_test

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// unfolded attaches the branch, and checks what a reviewer sees without a click.
func (w *attachWorld) unfolded(phrases ...string) {
	w.t.Helper()
	w.attach()
	overview, _, _ := strings.Cut(w.bodies()[0], "<details")
	apptest.Says(w.t, overview, phrases...)
}

func (w *attachWorld) untickLastTurn(c *cursortest.Chat) {
	w.t.Helper()
	turns := c.TurnIDs()
	w.List(w.app)
	_, err := w.app.ChooseAttach(w.t.Context(), protocol.ChooseParams{Folder: w.Repo.Root, Choices: []protocol.Choice{{ChatID: c.ID, TurnID: turns[len(turns)-1]}}})
	apptest.Must(w.t, err)
}

// replace changes a file as the agent would.
func (w *attachWorld) replace(name, old, replacement string) cursortest.Step {
	before := w.Repo.Read(name)
	w.Repo.Write(name, strings.Replace(before, old, replacement, 1))
	return cursortest.Rewrite(w.Repo.Path(name), before, w.Repo.Read(name))
}

// inBase puts a file on main, and the branch on top of it.
func (w *attachWorld) inBase(name, content string) {
	w.Repo.Git("switch", "main")
	w.Repo.Write(name, content)
	w.Repo.Commit("Add " + name)
	w.Repo.Git("rebase", "main", "tax")
}

func TestTheShareCountsOnlyLinesThatTheCommitHas(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Try a cache", apptest.Edit(w.Repo, "cache.go", apptest.Code("cache")...))
	w.Repo.Commit("Try a cache")
	w.Repo.Write("cache.go", "package shop\n")
	tip := w.Repo.Commit("Throw it away")
	w.tax.Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...))
	w.unfolded("wrote 4 of 5 added lines", "as of `"+tip[:7]+"`")
	w.says([]string{w.rowOf("cache.go")}, "no attached prompt")
}

func TestATickNeedsTheChecksOwnExitStatus(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.More(cursortest.FailedShell("golangci-lint run", "", 1), cursortest.Shell("npm test | tail", "3 failed"),
		cursortest.Shell(`git commit -m "cargo test passes"`, ""), cursortest.Shell("cat > notes.md <<EOF\npytest\nEOF", ""))
	w.unfolded("✗ `golangci-lint run` **failed**", "✓ Passed: `go test`\n", "no exit status of its own: `npm test`", "!cargo", "!pytest")
}

func TestTurnsThatAreLeftOutStillCountAgainstATick(t *testing.T) {
	t.Run("an edit", func(t *testing.T) {
		w := newAttachWorld(t)
		w.untickLastTurn(w.tax.Turn("Private tweak", apptest.Edit(w.Repo, "tax.go", apptest.Code("tweak")...)))
		w.Repo.Commit("Tweak")
		w.unfolded("wrote 4 of 8", "Edited afterwards, with no check since: [`tax.go`]", "!✓")
		w.shows("!Private")
	})
	t.Run("a failure", func(t *testing.T) {
		w := newAttachWorld(t)
		w.untickLastTurn(w.tax.Turn("Private check", cursortest.FailedShell("PRIVATE=1 go test ./...", "", 1)))
		w.unfolded("✗ `go test` **failed** in a prompt that is not attached", "!✓")
		w.shows("!Private", "!PRIVATE")
	})
	t.Run("but prose does not", func(t *testing.T) {
		w := newAttachWorld(t)
		w.tax.Turn("Document it", apptest.Edit(w.Repo, "README.md", "Tax is charged by the buyer's state."))
		w.unfolded("✓ Passed: `go test`", "!Look here")
	})
}

func TestChecksFromBeforeTheBranchWasMadeAreReported(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "main")
	c := w.Chat("Tips").Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...)).
		Turn("Test it", cursortest.FailedShell("make check", "", 2))
	w.Repo.Git("switch", "-c", "tips")
	w.Repo.Commit("Add tips")
	w.Repo.Git("switch", "main")
	c.Turn("Something else")
	w.Repo.Git("switch", "tips")
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips"})
	w.unfolded("✗ `make check` **failed** in prompt 2 (exit 2)")
	w.shows("!Something else")
}

func TestLookHereNamesDeletedCodeAndWeakenedTests(t *testing.T) {
	const guard = "\tuser = lookUp(user)\n\tif !user.MayRefund(order) {\n\t\treturn ErrForbidden\n\t}\n"
	w := newAttachWorld(t)
	w.inBase("refund.go", "func Refund(user User, order Order) error {\n"+guard+"\treturn order.PayBack()\n}\n")
	w.inBase("refund_test.go", "func TestRefund(t *testing.T) {\n\twantCents(t, refundOf(order), 725)\n}\n")
	w.inBase("audit_test.go", "func TestAudit(t *testing.T) {\n\twantLogged(t, refundOf(order))\n}\n")
	w.Chat("Refunds").Turn("Make refunds work", w.replace("refund.go", guard, ""), w.replace("refund_test.go", "725", "0"),
		w.replace("audit_test.go", "{\n", "{\n\tt.Skip(\"flaky for now\")\n"))
	w.Repo.Commit("Fix refunds")
	w.unfolded("Deleted `if !user.MayRefund(order) {` and 2 more lines from [`refund.go`]", "L3), in prompt 2.1: “Make refunds work”",
		"Changed existing tests in [`refund_test.go`]", "Switched off tests in [`audit_test.go`]")
}

func TestProseMovedCodeAndTheBranchsOwnCodeAreNotCalledDeleted(t *testing.T) {
	fee := strings.Join(apptest.Code("fee"), "\n") + "\n"
	w := newAttachWorld(t)
	w.inBase("cart.go", "package shop\n"+fee)
	w.inBase("guide.md", "# Guide\n\nFees are added at checkout.\n")
	w.tax.Turn("Tidy up", w.replace("guide.md", "Fees are added at checkout.\n", ""), w.replace("cart.go", fee, ""), apptest.Edit(w.Repo, "fee.go", apptest.Code("fee")...),
		w.replace("tax.go", apptest.Code("tax")[1]+"\n", ""))
	w.Repo.Commit("Tidy up")
	w.unfolded("!Deleted")
}

func TestDeletedCodeIsRedacted(t *testing.T) {
	const setting = "var dbPassword = \"mauve-walrus-4417\"\n"
	w := newAttachWorld(t)
	w.inBase("config.go", "package shop\n"+setting)
	w.tax.Turn("Take the secret out", w.replace("config.go", setting, ""))
	w.Repo.Commit("Take it out")
	w.unfolded("Deleted `var dbPassword")
	w.shows("!walrus")
}

func TestAChatThatTouchedNothingStartsUnticked(t *testing.T) {
	w := newAttachWorld(t)
	private := w.Chat("Salary").Turn("How do I ask for a raise?", cursortest.Say("Calmly."))
	w.ask("Rates", "Where are the rates?")
	w.says(w.preview(protocol.AttachParams{}).Warnings, private.ID[:8], "touched nothing")
	w.attach()
	w.shows("Where are the rates?", "!raise", "!Salary")
	w.attach(private.ID)
	w.shows("raise")
}

func TestWithNoChatThatWroteLinesEveryChatIsTicked(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "-c", "ideas", "main")
	w.Chat("Ideas").Turn("How do others round?")
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "ideas"})
	w.unfolded("How do others round?")
}

func TestFilesLeadToTheDiffOnEachForge(t *testing.T) {
	for kind, link := range map[protocol.ForgeKind]string{
		protocol.ForgeGitHub: fmt.Sprintf("/1/files#diff-%x)", sha256.Sum256([]byte("tax.go"))),
		protocol.ForgeGitLab: fmt.Sprintf("/1/diffs#%x)", sha1.Sum([]byte("tax.go"))),
		protocol.ForgeGitea:  fmt.Sprintf("/1/files#diff-%x)", sha1.Sum([]byte("tax.go"))),
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := newTaxBranch(t).withRemote(kind, false).withPull()
			w.attach()
			w.says([]string{w.rowOf("tax.go")}, link)
		})
	}
}

func TestALongPathLeavesRoomForItsPrompts(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Add rates", apptest.Edit(w.Repo, "services/billing/internal/rates/by_state.go", apptest.Code("rates")...))
	w.Repo.Commit("Add rates")
	w.attach()
	w.shows("| [`by_state.go`](", ")<br><sub>`services/billing/internal/rates/`</sub> | +4 |")
}

func TestTheAuthorIsToldWhenThePullRequestIsAtAnotherCommit(t *testing.T) {
	t.Parallel()
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false)
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadCommit: w.Repo.Rev("tax")})
	apptest.Equal(t, len(w.preview(protocol.AttachParams{}).Warnings), 0)
	w.Repo.Append("tax.go", "// not pushed")
	w.says(w.preview(protocol.AttachParams{}).Warnings, "!commit")
	tip := w.Repo.Commit("Not pushed")
	w.says(w.preview(protocol.AttachParams{}).Warnings, tip[:7])
}

func TestAChatsLineNamesTheRequestBehindMostOfItsWork(t *testing.T) {
	w := newAttachWorld(t)
	w.ask("Tips", "Is there a tip?").Turn("Implement this plan:\n\n# Add a tip jar\n\n## Context\n\nWaiters ask for it.",
		apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...))
	w.Repo.Commit("Add tips")
	w.unfolded("</b>: Is there a tip? → Add a tip jar (4 lines)", "</b>: Charge tax per state (4 lines)")
}

func TestAFailureSaysWhatElseMayBeItsCauseAndWhatCameAfter(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.More(cursortest.FailedShell("npm run lint -- --max-warnings 0 && npm test", "", 1), apptest.Edit(w.Repo, "tax.go", "var rate = 7"))
	w.unfolded("✗ `npm run lint && npm test` **failed** in prompt 1 (exit 1); not run again after later edits")
}

func TestATickIsForTheCommitThatIsDescribed(t *testing.T) {
	t.Run("a commit by hand", func(t *testing.T) {
		w := newAttachWorld(t)
		w.Repo.Append("tax.go", apptest.Code("byHand")...)
		w.Repo.Commit("Go on by hand")
		w.unfolded("Edited afterwards, with no check since: [`tax.go`]", "!✓")
		w.tax.Turn("Test again", cursortest.Shell("go test ./...", "ok"))
		w.unfolded("✓ Passed", "!Look here")
	})
	t.Run("a fix that is not committed", func(t *testing.T) {
		w := newAttachWorld(t)
		w.tax.Turn("Fix it", apptest.Edit(w.Repo, "tax.go", apptest.Code("fix")...), cursortest.Shell("go test ./...", "ok"))
		w.unfolded("with edits that are not in this commit: `go test`", "!✓")
	})
	t.Run("a check in another project", func(t *testing.T) {
		w := newAttachWorld(t)
		w.tax.More(cursortest.Shell("cd "+w.Git.Repo("code/other").Root+" && npm test", ""), cursortest.Shell("cd ~/diary && pytest", ""),
			cursortest.Shell("cd ~/code/app && go vet", ""), cursortest.Shell("cd "+w.Repo.Root+"/web && tsc", ""))
		w.unfolded("✓ Passed: `go test`, `go vet` and `tsc`")
	})
}

func TestADeletedGuardIsNamedWithItsOwnPrompt(t *testing.T) {
	const guard, pay = "    verify_two_factor(user)\n", "def pay(user):\n    verify_two_factor(user)\n    charge_card(user)\n"
	for name, story := range map[string]func(*attachWorld){
		"though another turn added the same line": func(w *attachWorld) {
			w.tax.Turn("Add refunds", apptest.Edit(w.Repo, "refund.py", "def refund(user):", "    verify_two_factor(user)", "    pay_back(user)"))
			w.tax.Turn("Get it green", w.replace("auth.py", guard, ""))
		},
		"though another turn deleted more": func(w *attachWorld) {
			w.tax.Turn("Tidy up", w.replace("auth.py", "    legacy_one(x)\n    legacy_two(x)\n", "")).Turn("Get it green", w.replace("auth.py", guard, ""))
		},
		"though something else stands in its place": func(w *attachWorld) {
			w.tax.Turn("Get it green", w.replace("auth.py", guard, "    log_the_payment(user)\n"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAttachWorld(t)
			w.inBase("auth.py", pay+"\ndef report(x):\n    legacy_one(x)\n    legacy_two(x)\n    return total(x)\n")
			story(w)
			w.Repo.Commit("Work")
			w.unfolded("**Look here**\n\n- Deleted `verify_two_factor(user)` from [`auth.py`]", "“Get it green”")
		})
	}
}

func TestALaterTurnOnMainStaysOutWhenTheBranchIsRewritten(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "main")
	c := w.Chat("Tips").Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...))
	w.Repo.Git("switch", "-c", "tips")
	w.Repo.Commit("Add tips")
	w.Repo.Git("switch", "main")
	c.Turn("Something private")
	w.Repo.Git("switch", "tips")
	w.Repo.Git("reset", "--soft", "main")
	w.Repo.Commit("Add tips again")
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips"})
	w.attach()
	w.shows("Add tips", "!private")
}

func TestACommandTouchesTheRepositoryOnlyIfItRunsThere(t *testing.T) {
	w := newAttachWorld(t)
	for _, command := range []string{"git config --global user.name Dev", "git -C ~/diary log", "cd ~/diary && pytest", "echo hello"} {
		w.Chat("Private").Turn("Private", cursortest.Shell(command, ""))
	}
	w.Chat("History").Turn("Who did this?", cursortest.Shell("git log", ""))
	w.Chat("Trim").Turn("Trim it", cursortest.Shell("sed -i /rate/d tax.go", ""))
	w.unfolded("Who did this?", "Trim it", "!✓")
	w.shows("!Private")
}

func TestAttachingFromAnotherBranchDescribesThePullRequest(t *testing.T) {
	w := newAttachWorld(t)
	w.attach()
	w.Repo.Git("switch", "-c", "merger", "main")
	w.Repo.Write("acquisition.go", "package plans\n")
	w.Repo.Commit("Plan it")
	w.attachWith(protocol.AttachParams{PullRequest: 1, IDs: []string{w.tax.ID}})
	w.shows("wrote 4 of 4 added lines**, as of `"+w.Repo.Rev("tax")[:7], `"path":"tax.go"`, "!acquisition")
}
