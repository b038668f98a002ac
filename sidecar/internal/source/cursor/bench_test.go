package cursor_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

// heavyWorld has chats of 12 turns whose messages are mostly long reads. CURSOR_BENCH_HOME names a home to use instead.
func heavyWorld(b *testing.B) *world {
	w := newWorld(b)
	if home := os.Getenv("CURSOR_BENCH_HOME"); home != "" {
		w.reader = cursor.NewReader(cursor.Env{OS: runtime.GOOS, Home: home})
		return w
	}
	source := strings.Repeat("\tif err != nil {\n\t\treturn fmt.Errorf(\"reading %s: %w\", name, err)\n\t}\n", 200)
	steps := []ct.Step{ct.Think("Hm"), ct.Say("Done."), ct.Shell("go test", source[:1500]), ct.Edit("a.go", strings.Split(source[:900], "\n")...)}
	for range 7 {
		steps = append(steps, ct.Read("a.go", source))
	}
	for i := range steps {
		for unused := range 65 {
			steps[i] = steps[i].With(fmt.Sprint("unusedList", unused), []string{})
		}
	}
	w.Transaction(func() {
		for range 20 {
			written := w.Chat("heavy", w.app)
			for range 12 {
				written.Turn("Go", steps...)
			}
		}
	})
	return w
}

func benchmarkEveryChat[T any](b *testing.B, work func(pass source.Pass, ctx context.Context, id string) (T, error)) {
	w := heavyWorld(b)
	entries := w.list(global)
	pass := must(w.store(global).Open(b.Context()))
	defer pass.Close()
	for b.Loop() {
		for _, entry := range entries {
			must(work(pass, b.Context(), entry.ID))
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(entries)), "ms/chat")
}

func BenchmarkRead(b *testing.B) {
	benchmarkEveryChat(b, func(pass source.Pass, ctx context.Context, id string) (source.Result, error) {
		return pass.Read(ctx, id, nil)
	})
}

func BenchmarkPeek(b *testing.B)        { benchmarkEveryChat(b, source.Pass.Peek) }
func BenchmarkFingerprint(b *testing.B) { benchmarkEveryChat(b, source.Pass.Fingerprint) }

// BenchmarkQuietPass is what each of Cursor's writes costs when it changes no chat.
func BenchmarkQuietPass(b *testing.B) {
	w := heavyWorld(b)
	mark := w.touched("").Next
	for b.Loop() {
		w.touched(mark)
	}
}

// BenchmarkNewTurnInALongChat is a read of 5,000 messages, all but the last turns of which the caller holds.
func BenchmarkNewTurnInALongChat(b *testing.B) {
	w := newWorld(b)
	written := w.Chat("long", w.app).In(ct.Chunks)
	w.Transaction(func() {
		for range 100 {
			written.Turn("Go", manySteps(49)...)
		}
	})
	held := w.shapes(written)
	for b.Loop() {
		w.fingerprint(global, written.ID)
		w.readHolding(written, held)
	}
}
