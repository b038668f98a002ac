package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

// BenchmarkIdleWatch has a hundred repositories, each with a chat and automatic sync. The target is 1% of a core.
//
//	go test ./sidecar -run '^$' -bench IdleWatch
func BenchmarkIdleWatch(b *testing.B) {
	const repositories, seconds = 100, 30
	w := newWatchWorld(b)
	a := w.Open()
	for i := range repositories {
		repo := w.Git.Repo(fmt.Sprint("code/app", i))
		w.Cursor.Chat("chat", repo.Root).Turn("Add tax", apptest.Edit(repo, "tax.go", apptest.Code("tax")...))
		_, err := a.SetAutoSync(b.Context(), protocol.AutoSyncParams{Folder: repo.Root, Enabled: true})
		apptest.Must(b, err)
	}
	p := w.watch()
	w.awaitInOpik(w.finishedTurn(w.Git.At("code/app0"), "The first round is over"))
	percentOfACore := func(eachSecond func(beat int)) float64 {
		start, used := time.Now(), cpuTime(b, p.Process.Pid)
		for beat := range seconds {
			eachSecond(beat)
			time.Sleep(time.Second)
		}
		return 100 * float64(cpuTime(b, p.Process.Pid)-used) / float64(time.Since(start))
	}
	percentOfACore(func(int) {}) // the new turn's work dies down
	for b.Loop() {
		b.ReportMetric(percentOfACore(func(int) {}), "%-at-rest")
		b.ReportMetric(percentOfACore(func(beat int) { w.Cursor.PutItem("workbench.state", fmt.Sprint(beat)) }), "%-while-Cursor-writes")
	}
	p.stop(syscall.SIGTERM)
}

func cpuTime(b *testing.B, pid int) (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if err != nil || len(threads) == 0 {
		b.Fatal("the system gives no CPU times ", err)
	}
	for _, thread := range threads {
		var used time.Duration
		stat, _ := os.ReadFile(thread) // a thread may have ended
		_, _ = fmt.Sscan(string(stat), &used)
		total += used
	}
	return total
}
