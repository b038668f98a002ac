package doctor

import (
	"strings"
	"testing"

	"backstory/protocol"
)

func TestCursorsFolderIsAskedForOnlyWhileCursorIsOn(t *testing.T) {
	for off, want := range map[string]bool{"codex": true, "cursor": false} {
		if got := text(protocol.DoctorResult{AgentsOff: []string{off}}); strings.Contains(got, "--cursor-dir") != want {
			t.Errorf("with %s off:\n%s", off, got)
		}
	}
}
