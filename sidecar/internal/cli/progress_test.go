package cli

import (
	"strings"
	"testing"

	"backstory/protocol"
)

func TestProgressIsRewrittenInPlaceAndClearedAtTheEnd(t *testing.T) {
	var out strings.Builder
	line := progressLine{out: &out}
	for _, done := range []int{9, 10, 20, 20} {
		line.show(protocol.Progress{Task: protocol.TaskIndex, Done: done, Total: 20})
	}
	want := "\r\rReading chats: 9 of 20" +
		"\r" + strings.Repeat(" ", 22) + "\rReading chats: 10 of 20" +
		"\r" + strings.Repeat(" ", 23) + "\r"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
