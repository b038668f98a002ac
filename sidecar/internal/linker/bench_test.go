package linker_test

import (
	"fmt"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source"
)

// BenchmarkListInALargeRepository opens the index for each list, as the command does.
func BenchmarkListInALargeRepository(b *testing.B) {
	w := openWorld(b)
	repo := w.Git.Large("code/large", 100_000, 50_000)
	repo.Git("switch", "-q", "-f", "-c", "tax", "main")
	for n := range 10 {
		w.wrote(repo, fmt.Sprint("rule", n))
		repo.Commit("Work")
	}
	list := func(b *testing.B) {
		w.app = w.Open()
		apptest.Equal(b, len(w.list(repo, "")), 10)
		apptest.Must(b, w.app.Close())
	}
	began := time.Now()
	list(b)
	first := time.Since(began)

	var listing, status time.Duration
	for b.Loop() {
		began := time.Now()
		list(b)
		listed := time.Now()
		repo.Git("--no-optional-locks", "status", "--porcelain")
		listing, status = listing+listed.Sub(began), status+time.Since(listed)
	}
	b.ReportMetric(float64(first.Milliseconds()), "first-list-ms")
	b.ReportMetric(listing.Seconds()*1000/float64(b.N), "list-ms")
	b.ReportMetric(status.Seconds()*1000/float64(b.N), "status-ms")
	b.ReportMetric(float64(listing)/float64(status), "list/status")
}

// BenchmarkUpdate times the Linker alone, in a repository whose chats each have their files in a commit.
func BenchmarkUpdate(b *testing.B) {
	for _, size := range []struct{ chats, turns int }{{130, 12}, {1300, 12}, {130, 400}} {
		b.Run(fmt.Sprintf("%d chats, the last of %d turns", size.chats, size.turns), func(b *testing.B) {
			l := newLinkBench(b)
			var last *chat.Chat
			for n := range size.chats {
				last = &chat.Chat{ID: fmt.Sprint("chat", n), Source: chat.SourceIDE, Place: chat.Place{Folders: []string{l.Repo.Root}}}
				for len(last.Turns) < 12 || (n == size.chats-1 && len(last.Turns) < size.turns) {
					l.addTurn(last)
				}
				if l.save(last); n%10 == 9 {
					l.Repo.Commit("Work")
				}
			}
			l.update()
			l.measure(b, "nothing changed", func() {})
			l.measure(b, "a new turn", func() { l.addTurn(last); l.save(last) })
			l.measure(b, "a new commit", func() { l.Repo.Commit("More") })
		})
	}
}

type linkBench struct {
	*world
	index  *index.Index
	linker *linker.Linker
}

func newLinkBench(b *testing.B) *linkBench {
	l := &linkBench{world: openWorld(b)}
	var err error
	l.index, err = index.Open(b.Context(), l.DataDir(), index.Options{})
	apptest.Must(b, err)
	b.Cleanup(func() { _ = l.index.Close() })
	l.linker = linker.New(l.index, linker.Options{Git: func() string { return "" }})
	l.Git.Step = time.Second
	l.Repo.Git("switch", "-c", "tax")
	return l
}

func (l *linkBench) addTurn(c *chat.Chat) {
	number := len(c.Turns)
	file, line := fmt.Sprintf("%s/file%d.go", c.ID, number/2), fmt.Sprintf("total += rateFor(%q, %d)", c.ID, number)
	l.Repo.Append(file, line)
	edit := &chat.Tool{Kind: chat.ToolEdit, Path: l.Repo.Path(file), Diff: "@@ -0,0 +1 @@\n+" + line + "\n"}
	c.Turns = append(c.Turns, chat.Turn{ID: fmt.Sprint(number), StartedAt: l.Git.Tick(), Steps: []chat.Step{{Kind: chat.StepTool, Tool: edit}}})
}

func (l *linkBench) save(c *chat.Chat) {
	apptest.Must(l.t, l.index.SaveReads(l.t.Context(), []index.Read{{Store: "store", ChatID: c.ID, At: time.Now(), Result: source.Result{Chat: c}}}))
}

func (l *linkBench) update() {
	workspace, err := l.linker.Locate(l.t.Context(), location.Parse(l.Repo.Root))
	apptest.Must(l.t, err)
	apptest.Must(l.t, l.linker.Update(l.t.Context(), workspace))
}

func (l *linkBench) measure(b *testing.B, name string, change func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			change()
			b.StartTimer()
			l.update()
		}
	})
}
