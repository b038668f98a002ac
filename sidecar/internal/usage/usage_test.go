package usage_test

import (
	"fmt"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func priced(cents map[string]float64) cursortest.Object {
	usage := cursortest.Object{}
	for model, cost := range cents {
		usage[model] = cursortest.Object{"costInCents": cost, "amount": 1}
	}
	return usage
}

func usedTokens(input int) cursortest.Step { return cursortest.Say("Done.").Tokens(input, input/10) }

// usageLines gives each row, then the total, as "name chats turns tokens/covered cents/covered".
func usageLines(t *testing.T, w *apptest.World, params protocol.UsageParams) []string {
	t.Helper()
	result, err := w.Open().Usage(t.Context(), params)
	apptest.Must(t, err)
	var lines []string
	for _, row := range append(result.Rows, protocol.UsageRow{Name: new("total"), Usage: result.Total}) {
		name, tokens, cents := "?", "?", "?"
		if row.Name != nil {
			name = *row.Name
		}
		if row.Tokens != nil {
			tokens = fmt.Sprint(row.Tokens.Input, "+", row.Tokens.Output)
		}
		if row.CostCents != nil {
			cents = fmt.Sprint(*row.CostCents)
		}
		lines = append(lines, fmt.Sprintf("%s %d %d %s/%d %s/%d", name, row.Chats, row.Turns, tokens, row.TurnsWithTokens, cents, row.TurnsWithCost))
	}
	if result.UnsplitCents != nil {
		lines = append(lines, fmt.Sprint("unsplit ", *result.UnsplitCents))
	}
	return lines
}

func TestUsageSaysHowManyTurnsItCovers(t *testing.T) {
	w := apptest.New(t)
	spanning := w.Chat("spanning").With("usageData", priced(map[string]float64{"gpt-5": 30})).Turn("On main", usedTokens(100))
	w.Repo.Git("switch", "-c", "tax")
	spanning.Turn("On tax, with a recorded zero")
	parent := w.Chat("parent").With("usageData", priced(map[string]float64{"gpt-5": 12})).Turn("Delegate", usedTokens(200))
	parent.Subagent("child").Turn("Explore", usedTokens(400))
	w.Cursor.Chat("elsewhere", "").TurnAt(time.Time{}, "Undated", usedTokens(800))

	here := protocol.UsageParams{Folder: w.Repo.Root, By: protocol.ByBranch}
	apptest.Equal(t, usageLines(t, w, here), []string{"tax 2 3 600+60/2 12/1", "main 1 1 100+10/1 ?/0", "total 2 4 700+70/3 42/3", "unsplit 30"})
	here.Branch, here.By = "main", protocol.ByModel
	apptest.Equal(t, usageLines(t, w, here), []string{"gpt-5 1 2 100+10/1 30/2", "total 1 2 100+10/1 30/2"})
	outside := usageLines(t, w, protocol.UsageParams{Folder: w.Git.Home, By: protocol.ByChat})
	apptest.Equal(t, outside[len(outside)-1], "total 3 5 1500+150/4 42/3")
}

func TestUsageByDay(t *testing.T) {
	w := apptest.New(t)
	evening := time.Date(2026, 3, 2, 23, 30, 0, 0, time.Local)
	w.Chat("late").TurnAt(evening, "A", usedTokens(10)).TurnAt(evening.Add(time.Hour), "B", usedTokens(20)).TurnAt(time.Time{}, "C")
	apptest.Equal(t, usageLines(t, w, protocol.UsageParams{By: protocol.ByDay}),
		[]string{"2026-03-03 1 1 20+2/1 ?/0", "2026-03-02 1 1 10+1/1 ?/0", "? 1 1 ?/0 ?/0", "total 1 3 30+3/2 ?/0"})
}

func TestAForksCopiedTurnsCountOnce(t *testing.T) {
	for name, test := range map[string]struct {
		forkCents float64
		want      string
	}{
		"with the original's cost": {96, "total 2 2 300+30/2 96/1"},
		"with more on top":         {100, "total 2 2 300+30/2 100/2"},
		"with a cost of its own":   {10, "total 2 2 300+30/2 106/2"},
	} {
		t.Run(name, func(t *testing.T) {
			w := apptest.New(t)
			original := w.Chat("original").With("usageData", priced(map[string]float64{"gpt-5": 96})).Turn("A", usedTokens(100))
			original.Fork("fork").With("usageData", priced(map[string]float64{"gpt-5": test.forkCents})).Turn("B", usedTokens(200))
			apptest.Equal(t, usageLines(t, w, protocol.UsageParams{By: protocol.ByModel})[1], test.want)
		})
	}
}

func TestContextPercentIsWorkedOutAgain(t *testing.T) {
	w := apptest.New(t)
	for used, percent := range map[int]int{96716: 38, 62296: 24, 122768: 48} {
		breakdown := cursortest.Object{
			"totalUsedTokens": used, "maxTokens": 256000, "categories": []cursortest.Object{{"id": "tools", "estimatedTokens": used}},
		}
		written := w.Chat("context").With("contextUsagePercent", 99).With("promptTokenBreakdown", breakdown).Turn("Hi")
		apptest.Equal(t, w.Show(w.Open(), written.ID).Context.Percent, percent)
	}
}
