package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
)

// startOpik is `opik`. It connects the script to a stand-in for Opik Cloud that refuses the prompt "Unwelcome".
func startOpik(script *testscript.TestScript, _ bool, _ []string) {
	options := opiktest.Cloud()
	options.Reject = func(row opiktest.Row) int {
		return map[string]int{"Unwelcome": http.StatusUnprocessableEntity}[row.Prompt()]
	}
	server := opiktest.Start(options)
	script.Defer(server.Close)
	script.Setenv("OPIK_URL_OVERRIDE", server.URL)
	script.Setenv("OPIK_API_KEY", options.Key)
}

func syncCommand(tb testing.TB, w *apptest.World, server *opiktest.Server) *exec.Cmd {
	command := commandIn(tb, w, "backstory", "sync", "--all")
	command.Env = append(command.Env, "OPIK_URL_OVERRIDE="+server.URL, "OPIK_API_KEY="+opiktest.Cloud().Key)
	return command
}

func TestASyncThatIsKilledAtEachWriteSendsEachTurnOnce(t *testing.T) {
	w, server := apptest.New(t), opiktest.ForTest(t, opiktest.Options{})
	c := w.Chat("killed").Turn("One", cursortest.Shell("ls", "a.go")).Turn("Two")
	for _, call := range []string{"traces/batch", "spans/batch"} {
		command, started := syncCommand(t, w, server), make(chan struct{})
		server.SetFaults(opiktest.Fault{Match: call, Then: func() {
			<-started
			_ = command.Process.Kill()
		}})
		apptest.Must(t, command.Start())
		close(started)
		if command.Wait() == nil {
			t.Fatalf("the sync outlived %s", call)
		}
	}
	apptest.Must(t, syncCommand(t, w, server).Run())
	apptest.Equal(t, []any{server.Prompts(c.ID), len(server.Spans(""))}, []any{[]string{"One", "Two"}, 5})
}

// BenchmarkBackfill sends 100,000 messages that were never indexed. The target is a peak of 250 MB.
//
//	go test ./sidecar -run '^$' -bench Backfill -timeout 30m
func BenchmarkBackfill(b *testing.B) {
	const chats, turns, steps = 500, 20, 9
	w := apptest.New(b)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range chats {
		w.Cursor.Transaction(func() { writeBusyChat(w.Chat(fmt.Sprint("chat ", i)), random, turns, steps) })
	}
	for b.Loop() {
		apptest.Must(b, os.RemoveAll(w.DataDir()))
		var pid, peak atomic.Int64
		options := opiktest.Cloud()
		options.Forgetful = true
		options.Check = func(*http.Request, []byte) { peak.Store(max(peak.Load(), peakKilobytes(pid.Load()))) }
		server := opiktest.Start(options)
		command := syncCommand(b, w, server)
		apptest.Must(b, command.Start())
		pid.Store(int64(command.Process.Pid))
		apptest.Must(b, command.Wait())
		apptest.Equal(b, len(server.Traces()), chats*turns)
		b.ReportMetric(float64(len(server.TakeRequests())), "requests")
		if peak.Load() > 0 {
			b.ReportMetric(float64(peak.Load())/1024, "peak-MB")
		}

		b.StopTimer()
		apptest.Must(b, syncCommand(b, w, server).Run())
		b.ReportMetric(float64(len(server.TakeRequests())), "requests-when-repeated")
		server.Close()
		b.StartTimer()
	}
}

func writeBusyChat(c *cursortest.Chat, random *rand.Rand, turns, steps int) {
	words := strings.Fields("func order total return err nil if for range the cart item price tax round region := { } \n \n")
	text := func(length int) string {
		var out strings.Builder
		for length = random.IntN(2 * length); out.Len() <= length; {
			out.WriteString(words[random.IntN(len(words))] + " ")
		}
		return out.String()
	}
	for range turns {
		var answer []cursortest.Step
		for range steps / 3 {
			answer = slices.Concat(answer, []cursortest.Step{cursortest.Say(text(400)), cursortest.Read("a.go", text(6000)), cursortest.Shell("go test", text(1000))})
		}
		c.Turn(text(200), answer...)
	}
}

// peakKilobytes is the most memory that a running process has held, or 0 where the system does not say.
// The figure that wait gives will not do: it starts at that of the parent, which holds the stand-in's rows.
func peakKilobytes(pid int64) (peak int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, _ = fmt.Sscan(string(line), &peak)
	return peak
}
