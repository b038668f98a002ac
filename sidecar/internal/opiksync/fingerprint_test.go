package opiksync

import (
	"testing"

	"backstory/sidecar/internal/chat"
)

// The values are those that released builds keep in their ledgers.
func TestFingerprintsWithoutAnotherBranchAreAsReleased(t *testing.T) {
	links := chat.TurnLinks{Branch: "tax", BranchID: 2, Commits: []string{"abc"}, WroteIn: []int64{2}}
	turn := &chat.Turn{ID: "one", Prompt: "Add tax", Links: links}
	if got := turnFingerprint(turn, nil, "app", "", nil); got != "2bvh4zqw03v0e" {
		t.Errorf("the turn's fingerprint is %s", got)
	}
	if got := (syncFacts{content: "hash", links: map[string]chat.TurnLinks{"one": links}}).signature(); got != "2li4udtpczas2" {
		t.Errorf("the chat's signature is %s", got)
	}
}
