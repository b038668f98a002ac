package cliffs

import (
	"fmt"
	"testing"

	"github.com/google/uuid"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// turnAndCommit has a new chat add to long.go, and commits that.
func (w *world) turnAndCommit() {
	w.Chat("More").Turn("Add a rule", apptest.Edit(w.Repo, "long.go", apptest.Code("rule"+uuid.NewString()[:8])...))
	w.Repo.Commit("More")
}

// longReflog repeats a step until HEAD's log has so many lines. A chat writes a commit after every 25th.
func longReflog(b *testing.B, size int, step func(h *history, number int)) {
	tenfold(b, size, func(w *world, lines int) {
		h := newHistory(w.World)
		w.Cursor.Transaction(func() {
			for number := 0; len(h.logs["HEAD"]) < lines; number++ {
				if step(h, number); number%25 == 0 {
					h.commit(h.write(number)...)
				}
			}
			h.commit(h.write(lines)...)
		})
		h.save()
		w.follow(`"edits"`, w.turnAndCommit, "list", "--json")
	})
}

func BenchmarkReflogOfFewBranches(b *testing.B) {
	longReflog(b, 5000, func(h *history, number int) { h.checkout(fmt.Sprint("task", number%4)) })
}

func BenchmarkReflogOfManyBranches(b *testing.B) {
	longReflog(b, 5000, func(h *history, number int) {
		if h.checkout("main"); number%5 == 0 {
			h.commit("count", fmt.Sprintln(number))
		}
		h.checkout(fmt.Sprint("task", number/5))
	})
}

func BenchmarkReflogOfCommits(b *testing.B) {
	longReflog(b, 2000, func(h *history, number int) { h.commit("count", fmt.Sprintln(number)) })
}

func BenchmarkReflogOfRebases(b *testing.B) {
	longReflog(b, 2000, func(h *history, number int) {
		h.checkout("main")
		h.commit("count", fmt.Sprintln(number))
		h.checkout(fmt.Sprint("task", number/10))
		h.commit("own", fmt.Sprintln(number))
		h.rebase(h.Git.Now, "own", fmt.Sprintln(number))
	})
}

func BenchmarkReflogOfRenames(b *testing.B) {
	longReflog(b, 5000, func(h *history, number int) {
		if number == 0 {
			h.checkout("task")
		}
		h.rename(fmt.Sprint("task", number))
	})
}

func BenchmarkWorktrees(b *testing.B) {
	tenfold(b, 20, func(w *world, worktrees int) {
		for number := range worktrees {
			tree := w.Repo.Worktree(fmt.Sprint("trees/task", number), fmt.Sprint("task", number))
			write := func(name string) {
				w.Cursor.Chat(name, tree.Root).Turn("Add a rule", apptest.Edit(tree, name+".go", apptest.Code(name)...))
			}
			write(fmt.Sprint("committed", number))
			tree.Commit("Work")
			write(fmt.Sprint("waiting", number))
			w.Cursor.Transcript(tree.Root, uuid.NewString(), exchange("Explain the rule")...)
		}
		w.follow("waiting19", w.turnAndCommit, "list", "--all")
	})
}

func BenchmarkFilesInOneCommit(b *testing.B) {
	tenfold(b, 500, func(w *world, count int) {
		h := newHistory(w.World)
		var files []string
		w.Cursor.Transaction(func() {
			for number := range count {
				files = append(files, h.write(number)...)
			}
		})
		h.commit(files...)
		h.save()
		w.follow(`"edits"`, w.turnAndCommit, "list", "--json")
	})
}

// longHistory has a turn rewrite four lines of a file in each commit.
func longHistory(w *world, lines, commits int, line func(number int) string) {
	h, file := newHistory(w.World), make([]string, lines)
	for number := range file {
		file[number] = line(number)
	}
	h.commit("long.go", text(file))
	w.Cursor.Transaction(func() {
		var c *cursortest.Chat
		for number := range commits {
			if number%10 == 0 {
				c = w.Chat("Rules")
			}
			code := apptest.Code(fmt.Sprint("rule", number))
			copy(file[number*7919%(lines/4)*4:], code)
			c.Turn(fmt.Sprint("Change rule ", number), cursortest.Edit(w.Repo.Path("long.go"), code...))
			h.commit("long.go", text(file))
		}
	})
	h.save()
	last := fmt.Sprint("Change rule ", commits-1)
	w.follow(last, w.turnAndCommit, "blame", "long.go", "--json")
	w.measure("why", func() { apptest.Says(w.b, w.run("why", fmt.Sprint("long.go:1-", lines), "--json"), last) })
}

func uniqueLine(number int) string {
	return fmt.Sprintf("var limit%d = lookUpLimit(%d)", number, number)
}

func BenchmarkBlameOfManyLines(b *testing.B) {
	tenfold(b, 2000, func(w *world, lines int) { longHistory(w, lines, 200, uniqueLine) })
}

func BenchmarkBlameOfRepeatedLines(b *testing.B) {
	block := []string{"\tif err != nil {", "\t\treturn nil, err", "\t}", ""}
	tenfold(b, 2000, func(w *world, lines int) {
		longHistory(w, lines, 200, func(number int) string { return block[number%len(block)] })
	})
}

func BenchmarkBlameOfManyCommits(b *testing.B) {
	tenfold(b, 300, func(w *world, commits int) { longHistory(w, 2000, commits, uniqueLine) })
}
