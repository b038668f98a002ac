//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// runWithin runs a command that may make no file larger than some blocks of 512 bytes.
func runWithin(t *testing.T, w *apptest.World, blocks string, args ...string) (stdout, stderr string, err error) {
	var out, warnings strings.Builder
	command := commandIn(t, w, "sh", append([]string{"-c", `ulimit -f "$0" && exec backstory "$@"`, blocks}, args...)...)
	command.Stdout, command.Stderr = &out, &warnings
	err = command.Run()
	return out.String(), warnings.String(), err
}

// blameWithin asks as the editor does, under the same limit.
func blameWithin(t *testing.T, w *apptest.World, blocks, file string) protocol.BlameResult {
	command := commandIn(t, w, "sh", "-c", `ulimit -f "$0" && exec backstory serve`, blocks)
	input, err := command.StdinPipe()
	apptest.Must(t, err)
	output, err := command.StdoutPipe()
	apptest.Must(t, err)
	apptest.Must(t, command.Start())
	replies, codec := bufio.NewReader(output), jsonrpc2.VSCodeObjectCodec{}
	var reply struct {
		ID     int
		Result json.RawMessage
	}
	ask := func(id int, method string, params any) {
		apptest.Must(t, codec.WriteObject(input, map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
		for reply.ID != id {
			apptest.Must(t, codec.ReadObject(replies, &reply))
		}
	}
	ask(1, "initialize", protocol.InitializeParams{})
	ask(2, "links/blame", protocol.BlameParams{File: filepath.Join(w.Repo.Root, file)})
	apptest.Must(t, errors.Join(input.Close(), command.Wait()))
	var result protocol.BlameResult
	apptest.Must(t, json.Unmarshal(reply.Result, &result))
	return result
}

func TestAFullDiskAnswersFromTheIndexAndLaterCatchesUp(t *testing.T) {
	// No room at all, none to open the files for writing, and none for a large chat.
	for _, blocks := range []string{"0", "40", "200"} {
		t.Run(blocks, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t)
			w.Repo.Git("switch", "-c", "tax")
			kept := w.Chat("kept").Turn("Add tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
			w.Repo.Commit("Tax")
			roomy := func(args ...string) string {
				out, warnings, err := runWithin(t, w, "unlimited", args...)
				apptest.Equal(t, warnings, "")
				apptest.Must(t, err)
				return out
			}
			roomy("list")
			var long strings.Builder
			for n := range 40_000 {
				fmt.Fprintf(&long, "%x ", n*7919)
			}
			w.Chat("latest").Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...), cursortest.Say(long.String()))
			w.Repo.Commit("Tips")

			for line, says := range map[string]string{
				"list": "kept", "search tax": "kept", "why tax.go:2": "Add tax", "blame tax.go": "Add tax", "usage": "Total", "doctor": "Cursor",
				"why tip.go:2": "unknown whether a chat wrote", "blame tip.go": "unknown whether a chat wrote",
			} {
				out, warnings, err := runWithin(t, w, blocks, strings.Fields(line)...)
				if err != nil || !strings.Contains(out, says) || strings.Count(warnings, "may be out of date") != 1 {
					t.Errorf("%s gave %v, %q and %q", line, err, out, warnings)
				}
			}
			apptest.Equal(t, blameWithin(t, w, blocks, "tip.go").Outdated, true)
			out, _, err := runWithin(t, w, blocks, "show", kept.ID)
			apptest.Must(t, err)
			apptest.Says(t, out, "Add tax")

			refused := [][]string{{"unlink", kept.ID}, {"index"}, {"attach", "--yes"}}
			if blocks != "200" {
				refused = append(refused, []string{"forget", kept.ID}, []string{"privacy", "add-pattern", "tax"})
			}
			for _, args := range refused {
				if _, warnings, err := runWithin(t, w, blocks, args...); err == nil || !strings.Contains(warnings, "To go on, free some disk space") {
					t.Errorf("%v gave %v and %q", args, err, warnings)
				}
			}

			apptest.Says(t, roomy("list"), "kept", "latest")
			apptest.Says(t, roomy("why", "tip.go:2"), "Add tips")
			apptest.Equal(t, blameWithin(t, w, "unlimited", "tip.go").Outdated, false)
			files, err := os.ReadDir(w.DataDir())
			apptest.Must(t, err)
			apptest.Says(t, fmt.Sprint(files), "!damaged", "!probe")
		})
	}
}
