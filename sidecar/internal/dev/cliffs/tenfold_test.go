// These benchmarks run the real program on an input, and on one ten times as large. They need GNU time.
//
//	go test ./sidecar/internal/dev/cliffs -run '^$' -bench . -benchtime 1x
package cliffs

import (
	"bytes"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
)

const (
	// mostGrowth is what ten times the input may cost, in time and in memory.
	mostGrowth = 12
	tries      = 3
	patience   = "2m"
)

// cost is the CPU time of some commands, which other load changes less than it does their duration, and their peak memory.
type cost struct{ seconds, megabytes float64 }

// world is a user's machine on which the program's costs are counted.
type world struct {
	*apptest.World
	b       *testing.B
	program string
	spent   cost
	names   []string
	costs   map[string]cost
}

// tenfold plays a scene at a size and at ten times that, and compares what it measures in each.
func tenfold(b *testing.B, size int, scene func(w *world, size int)) {
	b.Helper()
	program := filepath.Join(b.TempDir(), "backstory")
	build := exec.Command("go", "build", "-o", program, "backstory/sidecar")
	build.Stderr = os.Stderr
	apptest.Must(b, build.Run())
	play := func(size int) *world {
		w := &world{World: apptest.New(b), b: b, program: program, costs: map[string]cost{}}
		scene(w, size)
		return w
	}
	small, large := play(size), play(10*size)
	for _, name := range small.names {
		b.Run(name, func(b *testing.B) { compare(b, small.costs[name], large.costs[name]) })
	}
}

func compare(b *testing.B, small, large cost) {
	b.Helper()
	growth := cost{large.seconds / small.seconds, large.megabytes / small.megabytes}
	for unit, value := range map[string]float64{
		"ns/op": 0, "s-small": small.seconds, "s-large": large.seconds, "x-time": growth.seconds,
		"MB-small": small.megabytes, "MB-large": large.megabytes, "x-memory": growth.megabytes,
	} {
		b.ReportMetric(value, unit)
	}
	if growth.seconds > mostGrowth || growth.megabytes > mostGrowth {
		b.Errorf("from %.3f to %.3f, a growth of %.1f (seconds, megabytes), against at most %d", small, large, growth, mostGrowth)
	}
}

// measure notes the least that the commands in work cost, over several tries.
func (w *world) measure(name string, work func()) {
	least := cost{math.Inf(1), math.Inf(1)}
	for range tries {
		w.spent = cost{}
		work()
		least = cost{min(least.seconds, w.spent.seconds), min(least.megabytes, w.spent.megabytes)}
	}
	w.names, w.costs[name] = append(w.names, name), least
}

// dropIndex makes the next command the first.
func (w *world) dropIndex() { apptest.Must(w.b, os.RemoveAll(w.DataDir())) }

// run runs a command in Repo, and returns its output.
func (w *world) run(args ...string) string {
	var output []byte
	w.talk(func(_ io.WriteCloser, stdout io.Reader) {
		var err error
		output, err = io.ReadAll(stdout)
		apptest.Must(w.b, err)
	}, args...)
	return string(output)
}

// talk is run for a server, which ends when the dialogue does.
func (w *world) talk(dialogue func(stdin io.WriteCloser, stdout io.Reader), args ...string) {
	// A child of this process would count our memory as its own peak, so a small program starts it.
	peakFile := filepath.Join(w.b.TempDir(), "peak")
	command := exec.Command("time", append([]string{"-f", "%M", "-o", peakFile, "timeout", patience, w.program}, args...)...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = w.Repo.Root, &stderr
	for name, value := range w.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	stdin, err := command.StdinPipe()
	apptest.Must(w.b, err)
	stdout, err := command.StdoutPipe()
	apptest.Must(w.b, err)
	apptest.Must(w.b, command.Start())
	dialogue(stdin, stdout)
	_ = stdin.Close()
	if err := command.Wait(); err != nil {
		w.b.Fatalf("%s: %v\n%s", args[0], err, &stderr)
	}
	peak, err := os.ReadFile(peakFile)
	apptest.Must(w.b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	apptest.Must(w.b, err)
	w.spent.seconds += (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	w.spent.megabytes = max(w.spent.megabytes, kilobytes/1024)
}
