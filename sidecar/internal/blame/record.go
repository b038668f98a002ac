package blame

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// Record is what a pull request's author says of its lines: which turn wrote which. It holds no text, so a reader finds
// the lines again by the file's hash, or where that differs by their marks. It is stored as it is.
type Record struct {
	Commit string `json:"commit"`
	// Authored has the author's time of each of the pull request's commits, in Unix seconds. Rewritten copies keep it.
	Authored []int64        `json:"authored"`
	Files    []RecordedFile `json:"files"`
}

// RecordedFile is a file as the record's commit has it.
type RecordedFile struct {
	Path string `json:"path"`
	// Blob is the start of its hash, and Lines its length.
	Blob  string `json:"blob"`
	Lines int    `json:"lines"`
	// Runs are in order.
	Runs []RecordedRun `json:"runs"`
	// Marks has a short hash of each line in and around the runs. It is empty where there was no room for it.
	Marks []byte `json:"marks,omitempty"`
}

// RecordedRun is some lines and their writer, by the numbers that the comment gives its chats and prompts.
type RecordedRun struct {
	Run
	Chat int `json:"chat"`
	Turn int `json:"turn"`
}

const (
	blobLength = 12
	markBytes  = 2
)

// RecordFile describes a version of a file.
func RecordFile(path, blob string, text Text, runs []RecordedRun) RecordedFile {
	f := RecordedFile{Path: path, Blob: blob[:min(len(blob), blobLength)], Lines: len(text), Runs: runs}
	for _, at := range f.marked() {
		f.Marks = binary.BigEndian.AppendUint16(f.Marks, uint16(text[at].key))
	}
	return f
}

// marked lists the lines that have a mark.
func (f RecordedFile) marked() (lines []int) {
	next := 0
	for _, run := range f.Runs {
		for next = max(next, run.Start-neighbours); next < min(run.End+neighbours, f.Lines); next++ {
			lines = append(lines, next)
		}
	}
	return lines
}

// mostRecordedLines is more than a file of 16 MiB has in practice.
const mostRecordedLines = 4_000_000

// IsSound reports whether the parts of a file's record agree. No other method may be called unless they do.
func (f RecordedFile) IsSound() bool {
	end, written := 0, 0
	for _, run := range f.Runs {
		if run.Start < end || run.End <= run.Start || run.End > f.Lines || run.Chat < 1 || run.Turn < 1 {
			return false
		}
		end, written = run.End, written+run.End-run.Start
	}
	return len(f.Blob) == blobLength && f.Lines <= mostRecordedLines &&
		(len(f.Marks) == 0 || written <= len(f.Marks) && len(f.Marks) == markBytes*len(f.marked()))
}

// Lists reports whether a commit with that author's time is one of the pull request's, or a copy of one.
func (r Record) Lists(authored time.Time) bool { return slices.Contains(r.Authored, authored.Unix()) }

// Locate finds the runs in some version of the file. Whole means that it holds most of them, among their neighbours.
func (f RecordedFile) Locate(blob string, text Text) (runs []RecordedRun, whole bool) {
	if strings.HasPrefix(blob, f.Blob) && len(text) == f.Lines {
		return f.Runs, true
	}
	if len(f.Marks) == 0 {
		return nil, false
	}
	recorded := f.marked()
	was, now := make(Text, len(recorded)), make(Text, len(text))
	for i := range was {
		was[i].key = uint64(binary.BigEndian.Uint16(f.Marks[i*markBytes:]))
	}
	for i := range now {
		now[i].key = uint64(uint16(text[i].key))
	}
	kept, found, run := keptLines(was, now, skipNone), 0, 0
	for at, mark := range kept {
		// One line alone may be any closing brace.
		inCompany := at > 0 && mark > 0 && kept[at-1] == mark-1 || at+1 < len(kept) && kept[at+1] == mark+1
		if mark == none || len(was) > 1 && !inCompany {
			continue
		}
		for found++; run < len(f.Runs) && f.Runs[run].End <= recorded[mark]; run++ {
		}
		if run < len(f.Runs) && f.Runs[run].Start <= recorded[mark] {
			runs = withLine(runs, at, f.Runs[run])
		}
	}
	return runs, 3*found > 2*len(recorded)
}

// withLine adds a line that has the same writer as a run.
func withLine(runs []RecordedRun, line int, like RecordedRun) []RecordedRun {
	if last := len(runs) - 1; last >= 0 {
		if like.Start, like.End = runs[last].Start, line; runs[last] == like {
			runs[last].End++
			return runs
		}
	}
	like.Start, like.End = line, line+1
	return append(runs, like)
}

// Vouched credits located runs, but only those of which the pull request's commits brought a line: git bounds an author's
// word as it does an edit. Brought has those lines, with their commits.
func Vouched(runs []RecordedRun, brought []Credit, edit func(RecordedRun) int64) (credits []Credit) {
	for _, run := range runs {
		commits := make([]string, run.End-run.Start)
		for i := range commits {
			commits[i] = creditAt(brought, run.Start+i, false).Commit
		}
		// A diff may have taken the brace at one end of a run for the one at the other.
		first := slices.IndexFunc(commits, func(commit string) bool { return commit != "" })
		for i := 0; first >= 0 && i < len(commits); i++ {
			if commits[i] == "" {
				commits[i] = commits[max(first, i-1)]
			}
			if i > 0 && commits[i] == commits[i-1] {
				credits[len(credits)-1].End++
			} else {
				credits = append(credits, Credit{Run{run.Start + i, run.Start + i + 1, run.Changed}, edit(run), commits[i]})
			}
		}
	}
	return credits
}

// Overlaid adds to some credits those of others' lines that they leave out.
func Overlaid(credits, others []Credit) []Credit {
	if len(credits) == 0 || len(others) == 0 {
		return append(credits, others...)
	}
	byLine := make([]Credit, max(credits[len(credits)-1].End, others[len(others)-1].End))
	for line := range byLine {
		byLine[line] = cmp.Or(creditAt(credits, line, false), creditAt(others, line, false))
	}
	return joined(byLine)
}
