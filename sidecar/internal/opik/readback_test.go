package opik

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/opiktest"
)

func TestOpiksOwnClientReadsBackWhatWasSent(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("node is not on the PATH")
	}
	if _, err := os.Stat(filepath.Join(opiktest.RepositoryRoot(), "node_modules", "opik")); err != nil {
		t.Skip("the opik package is not in node_modules; run npm ci")
	}
	r := newRig(t, opiktest.Cloud())
	r.turn("One", 30*day, say("Planned.")).Tokens = &chat.Tokens{Input: 900, Output: 40}
	r.turn("Two", time.Hour, shell("ls", "a.go"))
	r.sync()

	// The client looks for a server in .env and in its own file, so it gets an empty folder and an empty file.
	dir := t.TempDir()
	emptyConfig := filepath.Join(dir, "opik.config")
	check(t, os.WriteFile(emptyConfig, nil, 0o600))
	script, err := filepath.Abs(filepath.Join("testdata", "readback.mjs"))
	check(t, err)
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), node, script, r.server.URL, r.config.key, r.chat.ID)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = []string{"OPIK_CONFIG_PATH=" + emptyConfig, "OPIK_URL_OVERRIDE=" + r.server.URL, "HOME=" + dir}
	output, err := command.Output()
	var lines []string
	if err != nil || json.Unmarshal(output, &lines) != nil {
		t.Fatalf("%v\n%s\n%s", err, output, &stderr)
	}
	equal(t, []string{
		"2026-02-08T12:00:00.000Z chat-1: One -> Planned.", "-/llm_turn llm 940", "llm_turn/assistant llm -",
		"2026-03-10T11:00:00.000Z chat-1: Two -> [shell]", "-/llm_turn llm -", "llm_turn/assistant llm -", "llm_turn/shell tool -",
	}, lines)
}
