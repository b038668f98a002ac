package cli

import (
	"strings"
	"testing"

	"backstory/protocol"
)

func TestALargeSyncSaysItsSpansAndTakesThreeAnswers(t *testing.T) {
	plan := protocol.SyncPlan{Chats: 40, Turns: 400, Spans: 5000, ToolSpans: 2400, Large: true}
	for typed, want := range map[string]struct{ goes, lean bool }{"y": {true, false}, "W": {true, true}, "n": {}, "": {}} {
		var asked strings.Builder
		var params protocol.SyncParams
		err := askAboutQuota(t.Context(), &terminal{stdin: strings.NewReader(typed + "\n"), stderr: &asked}, plan, &params)
		if (err == nil) != want.goes || params.NoToolSpans != want.lean {
			t.Errorf("%q gave %v and %+v", typed, err, params)
		}
		if !strings.Contains(asked.String(), "up to 5,000 spans, or 2,600 without tool spans") {
			t.Errorf("asked %q", asked.String())
		}
	}
}
