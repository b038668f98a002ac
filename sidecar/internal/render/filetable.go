package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/blame"
)

const (
	quotedWriters   = 2
	labelledWriters = 10
	// A longer path is named by its end, where a link leads to it.
	shortPath = 48
	pathWords = 3
	cellPath  = 40
)

func (f *ChangedFile) link(address string) string {
	name := oneLine(f.Path.String(), pathLimit)
	if folder, file := path.Split(name); len(name) > shortPath && strings.Count(folder, "/") > 1 {
		name = "…/" + path.Base(folder) + "/" + file
	}
	if words := strings.Fields(name); len(words) > pathWords {
		name = "…" + strings.Join(words[len(words)-pathWords:], " ")
	}
	return linked(name, address)
}

// linked is a name as code, which leads to an address if there is one.
func linked(name, address string) string {
	if address = linkTarget(address); address == "" || strings.ContainsAny(name, "`") {
		return codeSpan(name)
	}
	return "[" + codeSpan(name) + "](" + address + ")"
}

type fileRow struct {
	path, url      string
	added, removed int
	// written counts the added lines that the attached turns wrote, and is negative where git could not say.
	written int
	// writers come with the most lines first.
	writers []*storyTurn
	note    string
}

// fileRows puts the files that the chats worked on first, and the largest changes first among those.
func (s *story) fileRows() []fileRow {
	var rows []fileRow
	for i, file := range s.Files {
		row, lines := fileRow{path: file.Path.String(), url: file.URL, added: file.Added, removed: file.Removed}, map[*storyTurn]int{}
		for writer, count := range file.Written {
			lines[s.turns[writer]] += count
		}
		for _, removal := range file.Removals {
			lines[s.turns[removal.Writer]] += removal.Lines
		}
		for turn := range lines {
			if turn != nil {
				row.writers, row.written = append(row.writers, turn), row.written+file.Written[Writer{turn.chat.ID, turn.ID}]
			}
		}
		slices.SortFunc(row.writers, func(a, b *storyTurn) int {
			return cmp.Or(lines[b]-lines[a], a.chat.number-b.chat.number, a.position-b.position)
		})
		if losses := s.lossesOf(&s.Files[i]); len(losses) > 0 {
			row.note = lossNotes[losses[0].Kind]
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		rows = s.editedRows()
	}
	slices.SortStableFunc(rows, func(a, b fileRow) int {
		return cmp.Or(min(len(b.writers), 1)-min(len(a.writers), 1), b.added+b.removed-a.added-a.removed, cmp.Compare(a.path, b.path))
	})
	return rows
}

var lossNotes = map[blame.RemovalKind]string{blame.Skipped: "switches off a test", blame.Deleted: "deletes code", blame.FileDeleted: "deleted"}

// editedRows stands in for the pull request's diff where git could not give it.
func (s *story) editedRows() []fileRow {
	var rows []fileRow
	byPath := map[string]int{}
	for _, c := range s.chats {
		for _, turn := range c.turns {
			for _, tool := range turn.tools {
				if !tool.Applied() || tool.Path == "" || tool.Diff == "" {
					continue
				}
				if _, ok := byPath[tool.Path]; !ok {
					byPath[tool.Path] = len(rows)
					rows = append(rows, fileRow{path: tool.Path, written: -1})
				}
				row := &rows[byPath[tool.Path]]
				added, removed := tool.LineCounts()
				row.added, row.removed = row.added+added, row.removed+removed
				if !slices.Contains(row.writers, turn) {
					row.writers = append(row.writers, turn)
				}
			}
		}
	}
	return rows
}

// fileTable is folded, and has at most limit rows.
func fileTable(rows []fileRow, limit int) string {
	if len(rows) == 0 || limit == 0 {
		return ""
	}
	summary, heading := english.Plural(len(rows), "changed file", "")+", with the prompts behind each", "| File | Diff | By the chats | Prompts |\n| --- | --: | --: | --- |"
	if rows[0].written < 0 {
		summary, heading = "The chats' edits to "+english.Plural(len(rows), "file", "")+", committed or not", "| File | Edits | Prompts |\n| --- | --: | --- |"
	}
	lines := []string{heading}
	for _, row := range rows[:min(limit, len(rows))] {
		cells := []string{row.fileCell(), lineCounts(row.added, row.removed)}
		if row.written >= 0 {
			cells = append(cells, row.share())
		}
		lines = append(lines, tableRow(append(cells, row.writersCell())...))
	}
	var unlisted string
	if len(rows) > limit {
		unlisted = "_" + english.Plural(len(rows)-limit, "file", "") + " not listed_"
	}
	return details(summary, paragraphs(strings.Join(lines, "\n"), unlisted))
}

// fileCell gives a long path two lines, since forges do not wrap it and it would leave the prompts no room.
func (r fileRow) fileCell() string {
	name := oneLine(r.path, pathLimit)
	cell := linked(name, r.url)
	if folder, file := path.Split(name); len(name) > cellPath && folder != "" && file != "" {
		cell = linked(file, r.url) + "<br><sub>" + codeSpan(folder) + "</sub>"
	}
	if r.note != "" {
		cell += "<br>_" + r.note + "_"
	}
	return cell
}

func (r fileRow) share() string {
	if r.added == 0 {
		return ""
	}
	return fmt.Sprintf("%d\u00a0of\u00a0%d", r.written, r.added)
}

func lineCounts(added, removed int) string {
	var counts []string
	if added > 0 {
		counts = append(counts, fmt.Sprintf("+%d", added))
	}
	if removed > 0 {
		counts = append(counts, fmt.Sprintf("−%d", removed))
	}
	return strings.Join(counts, "\u00a0")
}

func (r fileRow) writersCell() string {
	if len(r.writers) == 0 {
		return "_no attached prompt_"
	}
	var quoted, labels []string
	for i, turn := range r.writers {
		if i < quotedWriters {
			quoted = append(quoted, strings.TrimSpace("**"+turn.label+"** "+gist(turn.request(), 10)))
		} else {
			labels = append(labels, "**"+turn.label+"**")
		}
	}
	if len(labels) > 0 {
		quoted = append(quoted, "also "+english.WordSeries(andMore(labels, labelledWriters), "and"))
	}
	return strings.Join(quoted, "<br>")
}
