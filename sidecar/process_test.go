package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
)

const chatsInBusyWorld = 60

func busyWorld(t *testing.T) *apptest.World {
	w := apptest.New(t)
	w.Cursor.Transaction(func() {
		for i := range chatsInBusyWorld {
			c := w.Chat(fmt.Sprint("chat ", i))
			for turn := range 5 {
				c.Turn(fmt.Sprint("prompt ", turn), cursortest.Say(strings.Repeat(fmt.Sprint("word", i, turn, " "), 200)))
			}
		}
	})
	return w
}

func commandIn(t testing.TB, w *apptest.World, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = w.Repo.Root, append(w.Git.Env(), "BACKSTORY_HOME="+w.DataDir())
	return command
}

func checkWholeList(t *testing.T, w *apptest.World) {
	t.Helper()
	var stderr strings.Builder
	command := commandIn(t, w, "backstory", "search", "prompt", "4", "--json")
	command.Stderr = &stderr
	out, err := command.Output()
	apptest.Equal(t, stderr.String(), "")
	apptest.Must(t, err)
	var hits []protocol.SearchHit
	apptest.Must(t, json.Unmarshal(out, &hits))
	apptest.Equal(t, len(hits), chatsInBusyWorld)
	for _, hit := range hits {
		apptest.Equal(t, []int{hit.TurnCount, len(hit.Branches)}, []int{5, 1})
	}
}

func folderSize(dir string) (size int64) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

func TestAKillAtAnyMomentLosesNothing(t *testing.T) {
	w := busyWorld(t)
	apptest.Must(t, commandIn(t, w, "backstory", "index").Run())
	whole, random := folderSize(w.DataDir()), rand.New(rand.NewPCG(1, 2))
	for round := range 10 {
		apptest.Must(t, os.RemoveAll(w.DataDir()))
		// The moments are told by how much has been written. The first fall while the files are being made.
		killAt := random.Int64N(whole * int64(round*round+1) / 60)
		command, ended := commandIn(t, w, "backstory", "index"), make(chan error, 1)
		apptest.Must(t, command.Start())
		go func() { ended <- command.Wait() }()
		for len(ended) == 0 && folderSize(w.DataDir()) <= killAt {
			runtime.Gosched()
		}
		_ = command.Process.Kill()
		<-ended
		checkWholeList(t, w)
	}
}

// serve starts a sidecar on the world's repository, and returns once it has answered.
func serve(t *testing.T, w *apptest.World) (command *exec.Cmd, stdin io.Closer, stdout *bufio.Reader) {
	command = commandIn(t, w, "backstory", "serve")
	input, err := command.StdinPipe()
	apptest.Must(t, err)
	output, err := command.StdoutPipe()
	apptest.Must(t, err)
	apptest.Must(t, command.Start())
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"folders":[%q]}}`, filepath.ToSlash(w.Repo.Root))
	_, err = fmt.Fprintf(input, "Content-Length: %d\r\n\r\n%s", len(message), message)
	apptest.Must(t, err)
	stdout = bufio.NewReader(output)
	apptest.Must(t, jsonrpc2.VSCodeObjectCodec{}.ReadObject(stdout, new(any)))
	return command, input, stdout
}

func TestTheSidecarExitsWithItsEditor(t *testing.T) {
	w := busyWorld(t)
	command, stdin, _ := serve(t, w)
	apptest.Must(t, stdin.Close())
	apptest.Must(t, command.Wait())
	checkWholeList(t, w)
}

// nextProgress reads a sidecar's next message, and gives the progress that it reports, if any.
func nextProgress(t *testing.T, stdout *bufio.Reader) protocol.Progress {
	var message struct{ Params protocol.Progress }
	apptest.Must(t, jsonrpc2.VSCodeObjectCodec{}.ReadObject(stdout, &message))
	return message.Params
}

func TestAWindowFinishesTheBackgroundWorkOfOneThatWasKilled(t *testing.T) {
	const chats = 300
	w := apptest.New(t)
	other := w.Git.Repo("code/other")
	w.Cursor.Transaction(func() {
		for i := range chats {
			w.Cursor.Chat(fmt.Sprint("elsewhere ", i), other.Root).Turn("Hello")
		}
	})
	first, _, reports := serve(t, w)
	read := 0
	for read == 0 {
		read = nextProgress(t, reports).Done
	}
	apptest.Must(t, first.Process.Kill())
	_ = first.Wait()

	x, err := index.Open(t.Context(), w.DataDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	second, stdin, reports := serve(t, w)
	for {
		ids, err := x.AllChats(t.Context())
		if apptest.Must(t, err); len(ids) == chats {
			break
		}
		if total := nextProgress(t, reports).Total; total > chats-read {
			t.Fatalf("%d of %d chats were read, and %d are being read now", read, chats, total)
		}
	}
	apptest.Must(t, errors.Join(stdin.Close(), second.Wait()))
}
