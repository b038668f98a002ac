package cliffs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// A history writes commits and reflogs as git would, but with one process for them all. Until it is saved, a commit goes
// by its mark in the stream.
type history struct {
	*apptest.World
	stream strings.Builder
	marks  int
	branch string
	tips   map[string]string
	logs   map[string][]logLine
}

type logLine struct {
	from, to, message string
	at                time.Time
}

const noCommit = "0000000000000000000000000000000000000000"

// newHistory starts on main, with a clock that leaves room for a long past.
func newHistory(w *apptest.World) *history {
	w.Git.Step = 10 * time.Second
	return &history{World: w, branch: "main", tips: map[string]string{"main": w.Repo.Rev("HEAD")}, logs: map[string][]logLine{}}
}

func (h *history) log(ref, from, to, message string) {
	h.logs[ref] = append(h.logs[ref], logLine{from, to, message, h.Git.Now})
}

// object makes a commit that no branch has yet. Files are pairs of a name and a text.
func (h *history) object(parent string, authored time.Time, files ...string) string {
	h.marks++
	fmt.Fprintf(&h.stream, "commit refs/scratch\nmark :%d\nauthor Dev <dev@example.invalid> %d +0000\ncommitter Dev <dev@example.invalid> %d +0000\ndata 5\nWork\nfrom %s\n",
		h.marks, authored.Unix(), h.Git.Now.Unix(), parent)
	for file := range slices.Chunk(files, 2) {
		fmt.Fprintf(&h.stream, "M 100644 inline %s\ndata %d\n%s\n", file[0], len(file[1]), file[1])
	}
	return fmt.Sprint(":", h.marks)
}

func (h *history) commit(files ...string) {
	old := h.tips[h.branch]
	h.tips[h.branch] = h.object(old, h.Git.Tick(), files...)
	h.log("HEAD", old, h.tips[h.branch], "commit: Work")
	h.log("refs/heads/"+h.branch, old, h.tips[h.branch], "commit: Work")
}

// checkout makes the branch if it is new.
func (h *history) checkout(branch string) {
	if h.Git.Tick(); h.tips[branch] == "" {
		h.tips[branch] = h.tips[h.branch]
		h.log("refs/heads/"+branch, noCommit, h.tips[branch], "branch: Created from HEAD")
	}
	h.log("HEAD", h.tips[h.branch], h.tips[branch], "checkout: moving from "+h.branch+" to "+branch)
	h.branch = branch
}

func (h *history) rename(to string) {
	h.Git.Tick()
	from, tip := "refs/heads/"+h.branch, h.tips[h.branch]
	message := "Branch: renamed " + from + " to refs/heads/" + to
	h.log("HEAD", tip, noCommit, message)
	h.log("HEAD", noCommit, tip, message)
	h.log(from, tip, tip, message)
	h.logs["refs/heads/"+to], h.tips[to] = h.logs[from], tip
	delete(h.logs, from)
	delete(h.tips, h.branch)
	h.branch = to
}

// rebase leaves one commit, first written at some time, on top of main.
func (h *history) rebase(authored time.Time, files ...string) {
	h.Git.Tick()
	ref, old, base := "refs/heads/"+h.branch, h.tips[h.branch], h.tips["main"]
	tip := h.object(base, authored, files...)
	h.log("HEAD", old, base, "rebase (start): checkout main")
	h.log("HEAD", base, tip, "rebase (pick): Work")
	h.log("HEAD", tip, tip, "rebase (finish): returning to "+ref)
	h.log(ref, old, tip, "rebase (finish): "+ref+" onto main")
	h.tips[h.branch] = tip
}

// write has a new chat write a file, and returns its name and text.
func (h *history) write(n int) []string {
	name, lines := fmt.Sprintf("pkg%d/part%d/rule%d.go", n%20, n/20%20, n), apptest.Code(fmt.Sprint("rule", n))
	h.Chat(name).Turn("Add "+name, cursortest.Edit(h.Repo.Path(name), lines...))
	return []string{name, text(lines)}
}

func text(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// save leaves Repo with the last branch checked out.
func (h *history) save() {
	for branch, tip := range h.tips {
		fmt.Fprintf(&h.stream, "reset refs/heads/%s\nfrom %s\n", branch, tip)
	}
	h.Repo.Feed(strings.NewReader(h.stream.String()), "-c", "core.logAllRefUpdates=false", "fast-import", "--quiet", "--force", "--export-marks=.git/marks")
	hashes := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(h.Repo.Read(".git/marks")), 2) {
		hashes[pair[0]] = pair[1]
	}
	for ref, lines := range h.logs {
		var log strings.Builder
		if ref == "HEAD" || ref == "refs/heads/main" { // both have their first commit's line, and may have fast-import's
			first, _, _ := strings.Cut(h.Repo.Read(".git/logs/"+ref), "\n")
			log.WriteString(first + "\n")
		}
		for _, l := range lines {
			fmt.Fprintf(&log, "%s %s Dev <dev@example.invalid> %d +0000\t%s\n", cmp.Or(hashes[l.from], l.from), cmp.Or(hashes[l.to], l.to), l.at.Unix(), l.message)
		}
		h.Repo.Write(".git/logs/"+ref, log.String())
	}
	h.Repo.Write(".git/HEAD", "ref: refs/heads/"+h.branch+"\n")
	h.Repo.Git("read-tree", "--reset", "-u", "HEAD")
	h.Repo.Git("pack-refs", "--all")
}
