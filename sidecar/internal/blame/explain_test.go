package blame_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

// scene is a file, the edits to it, and its next commits.
type scene struct {
	before  string
	edits   []string
	commits []string
	// want has a character for each last line: its edit's number, a letter from a if it has changed, or a dot.
	want string
	// landed lists the edits that landed, where the lines do not show it.
	landed string
	stale  bool
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func editsOf(steps ...*chat.Tool) (diffs []string) {
	turn := &chat.Turn{}
	for _, tool := range steps {
		turn.Steps = append(turn.Steps, chat.Step{Kind: chat.StepTool, Tool: tool})
	}
	for _, edit := range blame.EditsOf(turn) {
		diffs = append(diffs, edit.Diff)
	}
	return diffs
}

func replace(old, added string) string {
	return "@@ -1 +1 @@\n" + marked("-", lines(old)) + marked("+", lines(added))
}

func after(file, added string) string {
	return hunkAt(lines(file), len(lines(file)), len(lines(file)), lines(added), 3)
}

const (
	refund  = "func mayRefund(order *Order) bool {\n\tif order.Disputed {\n\t\treturn false\n\t}\n\treturn order.Paid\n}\n"
	mayShip = "func mayShip(parcel *Parcel) bool {\n\tif parcel.Fragile {\n\t\treturn false\n\t}\n\treturn parcel.Packed\n}\n"
	levy    = "func levy(basket Basket) Money {\n\ttotal := basket.Subtotal()\n\ttotal = total.Plus(shippingFee)\n\treturn total.Times(levyRate)\n}\n"
	tip     = "func tip(waiter Waiter) Money {\n\treturn waiter.Share(eveningTakings)\n}\n"
	setUp   = "\tdatabase := openTestDatabase(t, defaultFixtures)\n\tdefer database.CloseAndWipe(t)\n\tshop := newTestShop(database)\n"
	feeTest = "func TestFee(t *testing.T) {\n" + setUp + "\trequireFee(t, shop.Basket(), flatFee)\n}\n"
	taxTest = "func TestTax(t *testing.T) {\n" + setUp + "\tassertVatShown(t, shop.Invoice())\n}\n"
	tipTest = "func TestTip(t *testing.T) {\n" + setUp + "\tcheckGratuity(t, shop.Receipt(), generous)\n}\n"
	calls   = "first := loadAccount(primary)\nprint(first.balance)\nsecond := loadAccount(backup)\nprint(second.balance)\nthird := loadAccount(spare)\n"
)

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

var found = map[string]scene{
	"a function, with its braces": {before: refund, edits: []string{after(refund, levy)}, commits: []string{refund + levy}, want: "......11111"},
	"a lone import": {
		before: "import os\nimport sys\n\nmain()\n", edits: []string{"@@ -1 +1 @@\n import os\n+import re\n import sys\n"},
		commits: []string{"import os\nimport re\nimport sys\n\nmain()\n"}, want: ".1...",
	},
	"a lone import that a sorter moved": {
		before: "import os\nimport sys\n\nmain()\n", edits: []string{"@@ -1 +1 @@\n import os\n import sys\n+from billing import invoices\n \n"},
		commits: []string{"from billing import invoices\nimport os\nimport sys\n\nmain()\n"}, want: "1....",
	},
	"a brace below a line that was changed by hand": {
		edits: []string{wholeFile(lines(levy))}, commits: []string{levy, with(levy, "levyRate", "reducedLevyRate") + tip}, want: "111a1...",
	},
	"a fix of common words":   {before: refund, edits: []string{replace("return false", "return true")}, commits: []string{with(refund, "false", "true")}, want: "..1..."},
	"a part of a line":        {before: levy, edits: []string{replace("shippingFee", "courierFee")}, commits: []string{with(levy, "shippingFee", "courierFee")}, want: "..1.."},
	"only a deletion":         {before: levy, edits: []string{hunkAt(lines(levy), 2, 3, nil, 2)}, commits: []string{with(levy, lines(levy)[2]+"\n", "")}, want: "....", landed: "1"},
	"a file written shorter":  {before: levy + tip, edits: []string{wholeFile(lines(levy))}, commits: []string{levy}, want: ".....", landed: "1"},
	"CRLF, a BOM and spaces":  {edits: []string{wholeFile(lines(levy))}, commits: []string{"\ufeff" + with(levy, "\n", "\r\n", "\t", "    ")}, want: "11111"},
	"a script without spaces": {before: "# 説明\n", edits: []string{after("# 説明\n", "消費税は切り捨てで計算します\n")}, commits: []string{"# 説明\n消費税は切り捨てで計算します\n"}, want: ".1"},
	"a renamed variable":      {edits: []string{wholeFile(lines(levy))}, commits: []string{with(levy, "total :=", "sum :=", "total = total", "sum = sum", "n total", "n sum")}, want: "1aaa1"},
	"a variable renamed later": {
		edits: []string{wholeFile(lines(levy))}, commits: []string{levy, with(levy, "total :=", "sum :=", "total = total", "sum = sum", "n total", "n sum")}, want: "1aaa1",
	},
	"wrapped later": {
		edits:   []string{wholeFile([]string{"const reply = fetchWithRetry(invoiceAddress, { attempts: 5, retryOn: [502, 503] })"})},
		commits: []string{"const reply = fetchWithRetry(invoiceAddress, { attempts: 5, retryOn: [502, 503] })\n", "const reply = fetchWithRetry(invoiceAddress, {\n  attempts: 5,\n  retryOn: [502, 503],\n});\n"},
		want:    "1111",
	},
	"joined by a formatter": {
		edits:   []string{wholeFile(lines("total = compute_total(\n    basket_items,\n    'eur',\n)\n"))},
		commits: []string{"total = compute_total(basket_items, \"eur\")\n"}, want: "1",
	},
	"moved later":            {before: refund, edits: []string{after(refund, levy)}, commits: []string{refund + levy, levy + refund}, want: "11111......"},
	"split over two commits": {before: refund, edits: []string{after(refund, levy+tip)}, commits: []string{refund + levy, refund + levy + tip}, want: "......11111111"},
	"a third of an edit":     {edits: []string{wholeFile(lines(levy + feeTest + calls))}, commits: []string{levy}, want: "11111"},
	"a value that was adjusted": {
		before: levy, edits: []string{replace("\treturn total.Times(levyRate)", "\treturn total.Times(levyRate).RoundTo(cents, halfEven)")},
		commits: []string{with(levy, "(levyRate)", "(levyRate).RoundTo(cents, halfUp)")}, want: "...a.",
	},
	"an edit to an edit": {
		edits:   []string{wholeFile(lines(levy)), replace("\treturn total.Times(levyRate)", "\treturn roundHalfUp(total, currency)")},
		commits: []string{with(levy, "total.Times(levyRate)", "roundHalfUp(total, currency)")}, want: "11121",
	},
	"a file written whole twice": {edits: []string{wholeFile(lines(levy)), wholeFile(lines(levy + tip))}, commits: []string{levy + tip}, want: "11111222"},
	"the closing brace of each": {
		edits:   []string{wholeFile(lines(levy)), after(levy, tip)},
		commits: []string{levy, with(levy, "levyRate", "reducedLevyRate") + "// Tips are pooled.\n" + tip}, want: "111a1.222",
	},
	"each test's own set-up": {
		before: feeTest, edits: []string{after(feeTest, taxTest), after(feeTest+taxTest, tipTest)}, commits: []string{feeTest + taxTest + tipTest}, want: "......111111222222",
	},
	"every place of a search and replace": {
		before: calls, commits: []string{with(calls, "loadAccount", "fetchLedger")}, want: "1.1.1",
		edits: editsOf(&chat.Tool{Kind: chat.ToolEdit, Diff: replace("loadAccount", "fetchLedger"), Arguments: `{"replace_all":true}`}),
	},
	"every place of a substitution": {
		before: calls, commits: []string{with(calls, "loadAccount", "fetchLedger")}, want: "1.1.1",
		edits: editsOf(&chat.Tool{Kind: chat.ToolShell, Command: "sed -i 's/loadAccount/fetchLedger/g' a.go"}),
	},
	"two appended texts that share lines": {
		before: tip, edits: []string{wholeFile(lines(feeTest)), wholeFile(lines(taxTest))}, commits: []string{tip + feeTest + taxTest}, want: "...111111222222",
	},
	"a line appended by a command": {
		before: "node_modules\ndist\n", commits: []string{"node_modules\ndist\ncoverage/reports\n"}, want: "..1",
		edits: editsOf(&chat.Tool{Kind: chat.ToolShell, Command: "echo coverage/reports >> .gitignore"}),
	},
}

var refused = map[string]scene{
	"set-up that has landed":   {edits: []string{wholeFile(lines(feeTest))}, commits: []string{feeTest, feeTest + taxTest}, want: "111111......"},
	"set-up of a dropped test": {before: feeTest, edits: []string{after(feeTest, taxTest)}, commits: []string{feeTest + tipTest}, want: "............"},
	"a file's older lines":     {before: refund, edits: []string{wholeFile(lines(refund + tip))}, commits: []string{refund + tip}, want: "......111"},
	"older lines, formatted":   {before: refund, edits: []string{wholeFile(lines(with(refund, "\t", "  ") + tip))}, commits: []string{with(refund, "\t", "  ") + tip}, want: "......111"},
	"the same fix at another place": {
		before: refund + levy, edits: []string{hunkAt(lines(refund), 2, 3, []string{"\t\treturn true"}, 2)},
		commits: []string{refund + with(levy, "\ttotal :=", "\t\treturn true\n\ttotal :=")}, want: "............",
	},
	"the same replacement in another function": {
		before: refund + mayShip, edits: []string{hunkAt(lines(refund+mayShip), 2, 3, []string{"\t\treturn true"}, 2)},
		commits: []string{refund + with(mayShip, "false", "true")}, want: "............",
	},
	"the same line in a function that begins alike": {
		before: feeTest + taxTest, edits: []string{hunkAt(lines(feeTest+taxTest), 2, 2, []string{"\tseedCustomers(database)"}, 3)},
		commits: []string{feeTest + with(taxTest, "\tdefer", "\tseedCustomers(database)\n\tdefer")}, want: ".............",
	},
	"another value for the same setting": {
		before: "REQUEST_TIMEOUT = 30\n", edits: []string{replace("REQUEST_TIMEOUT = 30", "REQUEST_TIMEOUT = 60")}, commits: []string{"REQUEST_TIMEOUT = 5\n"}, want: ".",
	},
	"another version": {
		before: `"version": "1.0.0"` + "\n", edits: []string{replace(`"version": "1.0.0"`, `"version": "1.1.0"`)}, commits: []string{`"version": "1.0.1"` + "\n"}, want: ".",
	},
	"a line written anew": {
		edits: []string{wholeFile(lines(levy))}, commits: []string{levy, with(levy, "return total.Times(levyRate)", "panic(errNotSupported)")}, want: "111.1",
	},
	"deleted, and typed again": {before: refund, edits: []string{after(refund, tip)}, commits: []string{refund + tip, refund, refund + tip}, want: ".........", landed: "1"},
	"the work that an edit went on to change": {
		edits: []string{hunkAt(lines(levy), 2, 3, []string{"\ttotal = total.Plus(shippingFee, customsFee)"}, 2)}, commits: []string{levy}, want: ".....",
	},
	"a line inside a larger deletion": {before: refund + levy, edits: []string{hunkAt(lines(refund+levy), 8, 9, nil, 0)}, commits: []string{refund}, want: "......"},
	"an attempt that another chat replaced": {
		edits:   []string{wholeFile(lines(levy)), wholeFile(lines(with(levy, "total.Times(levyRate)", "applyBands(total, bands)")))},
		commits: []string{with(levy, "total.Times(levyRate)", "applyBands(total, bands)")}, want: "22222",
	},
}

func (s scene) check(t *testing.T) {
	h := newHistory(s.before)
	h.stale = s.stale
	for _, diff := range s.edits {
		h.edit(diff)
	}
	landed := ""
	for _, text := range s.commits {
		for _, landing := range h.commit(text) {
			landed += fmt.Sprint(landing.Edit)
		}
	}
	got := ""
	for _, credit := range h.writers() {
		if marks := ".123"; credit.Changed {
			got += string(".abc"[credit.Edit])
		} else {
			got += string(marks[credit.Edit])
		}
	}
	if unseen := strings.Trim(s.want, ".") == ""; got != s.want || unseen && landed != s.landed {
		t.Errorf("the lines went to %s, want %s; edits %q landed, want %q", got, s.want, landed, s.landed)
	}
}

func TestWhatIsFound(t *testing.T) {
	for name, s := range found {
		t.Run(name, s.check)
	}
}

func TestAllOfThatIsFoundLongAfterTheEdit(t *testing.T) {
	for name, s := range found {
		s.stale = true
		t.Run(name, s.check)
	}
}

func TestAStaleEditIsNotSearchedForWithoutATrace(t *testing.T) {
	stale := []blame.Candidate{{Patch: blame.NewPatch(after(refund, levy)), ID: 1, Stale: true}}
	for added, want := range map[string]bool{tip: false, levy: true, with(levy, "total", "sum"): true} {
		if got := blame.NewText(refund).Revise(refund + added).Rough().MayHold(stale); got != want {
			t.Errorf("got %t for\n%s", got, added)
		}
	}
}

func TestWhatGetsNoCredit(t *testing.T) {
	for name, s := range refused {
		t.Run(name, s.check)
	}
}

func TestAnEditThatHasLandedElsewhereCountsOnlyInACopy(t *testing.T) {
	candidate := blame.Candidate{Patch: blame.NewPatch(after(refund, levy+tip)), ID: 1}
	explain := func(text string) []blame.Landing {
		return blame.Compare("file", blame.NewText(refund), blame.NewText(refund+text)).Explain([]blame.Candidate{candidate})
	}
	first := explain(levy + tip)[0]
	for _, c := range []struct {
		kinship blame.Kinship
		text    string
		lands   bool
	}{
		{blame.Unrelated, levy + tip, true}, {blame.Unrelated, levy, false}, {blame.Alike, levy, false}, {blame.Original, levy, true}, {blame.Ancestor, levy + tip, false},
	} {
		candidate.Earlier = []blame.EarlierLanding{{Landing: first, Kinship: c.kinship}}
		if lands := len(explain(c.text)) > 0; lands != c.lands {
			t.Errorf("kinship %d with %d lines: landed = %v", c.kinship, len(lines(c.text)), lands)
		}
	}
}

func TestASquashHoldsATurnWhoseDraftWasReplaced(t *testing.T) {
	draft := with(levy, "levy(", "draft(", "levyRate", "draftRate", "shippingFee", "draftFee", "Subtotal", "Draft")
	h := newHistory("")
	h.edit(wholeFile(lines(levy)))
	h.edit(after(levy, draft))
	h.edit(hunkAt(lines(levy+draft), 5, 10, lines(tip), 3))
	h.candidates[1].Chat = h.candidates[0].Chat
	h.commit(levy + draft)
	h.commit(levy + tip)
	for _, candidate := range h.candidates {
		candidate.Earlier[0].Kinship = blame.Alike
	}
	var landed []int64
	for _, landing := range blame.Compare("", nil, blame.NewText(levy+tip)).Explain(h.candidates) {
		landed = append(landed, landing.Edit)
	}
	if !slices.Equal(landed, []int64{1, 3}) {
		t.Errorf("edits %v landed", landed)
	}
}
