package usage_test

import (
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestSinceNarrowsEveryView(t *testing.T) {
	w := apptest.New(t)
	w.Chat("old").With("usageData", priced(map[string]float64{"gpt-5": 1})).Turn("Old", usedTokens(100))
	spanning := w.Chat("spanning").With("usageData", priced(map[string]float64{"gpt-5": 20})).Turn("Before", usedTokens(200))
	since := w.Git.Advance(time.Hour)
	spanning.TurnAt(since, "At once", usedTokens(400))
	w.Chat("new").With("usageData", priced(map[string]float64{"gpt-5": 300})).Turn("New", usedTokens(800))

	for _, by := range protocol.UsageGroupings() {
		params := protocol.UsageParams{Folder: w.Repo.Root, By: by, Since: since.Format(time.RFC3339)}
		lines := usageLines(t, w, params)
		apptest.Equal(t, lines[len(lines)-1], "total 2 2 1200+120/2 300/1")
		result, err := w.Open().Usage(t.Context(), params)
		apptest.Must(t, err)
		turns := 0
		for _, row := range result.Rows {
			turns += row.Turns
			apptest.Equal(t, row.Turns > 0, true)
		}
		apptest.Equal(t, []any{turns, *result.StraddlingCents, result.Since.Equal(since)}, []any{2, 20.0, true})
	}
}

func TestSinceADateBeginsAtLocalMidnight(t *testing.T) {
	w := apptest.New(t)
	midnight := time.Date(2026, 3, 2, 0, 0, 0, 0, time.FixedZone("", 9*60*60))
	w.Chat("late").TurnAt(midnight.Add(-time.Second), "A", usedTokens(10)).TurnAt(midnight, "B", usedTokens(20))
	config := w.Config()
	config.Now = func() time.Time { return midnight }
	result, err := w.OpenWith(config).Usage(t.Context(), protocol.UsageParams{By: protocol.ByDay, Since: "2026-03-02"})
	apptest.Must(t, err)
	apptest.Equal(t, []any{len(result.Rows), *result.Rows[0].Name, result.Total.Tokens.Input}, []any{1, "2026-03-02", 20})
}

func TestSinceCountsAnUndatedTurnOnlyWhereItsNeighboursPlaceIt(t *testing.T) {
	w := apptest.New(t)
	var undated time.Time
	c := w.Chat("tax").Turn("Early").TurnAt(undated, "Between early ones", usedTokens(100)).Turn("Early too").TurnAt(undated, "Either", usedTokens(200))
	since := w.Git.Advance(time.Hour).Format(time.RFC3339)
	c.Turn("Late").TurnAt(undated, "After a late one", usedTokens(400))
	w.Chat("new").TurnAt(undated, "In a late chat", usedTokens(800))

	result, err := w.Open().Usage(t.Context(), protocol.UsageParams{By: protocol.ByModel, Since: since})
	apptest.Must(t, err)
	apptest.Equal(t, []int{result.Total.Turns, result.Total.Tokens.Input, result.UndatedTurns}, []int{3, 1200, 1})
}

func TestSinceKeepsTheRowOfAChatWhoseSubagentWentOn(t *testing.T) {
	w := apptest.New(t)
	breakdown := cursortest.Object{"totalUsedTokens": 50, "maxTokens": 100, "categories": []cursortest.Object{{"id": "tools", "estimatedTokens": 50}}}
	parent := w.Chat("parent").With("promptTokenBreakdown", breakdown).Turn("Delegate")
	since := w.Git.Advance(time.Hour).Format(time.RFC3339)
	parent.Subagent("child").Turn("Explore")

	result, err := w.Open().Usage(t.Context(), protocol.UsageParams{By: protocol.ByChat, Since: since})
	apptest.Must(t, err)
	apptest.Equal(t, []any{len(result.Rows), result.Rows[0].Turns, *result.Rows[0].Title, result.Rows[0].Context != nil}, []any{1, 1, "parent", true})
}

func TestSinceRefusesWhatIsNoDate(t *testing.T) {
	a := apptest.New(t).Open()
	for _, since := range []string{"yesterday", "2026-02-30", "12/01/2026", "2026-12-01T09:00:00"} {
		_, err := a.Usage(t.Context(), protocol.UsageParams{By: protocol.ByDay, Since: since})
		apptest.Equal(t, protocol.IsProblem(err, protocol.ProblemInvalid), true)
	}
}
