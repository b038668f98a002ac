package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"

	"github.com/dustin/go-humanize/english"
)

const (
	title        = "### The AI chats behind this change"
	chatsHeading = "**Chats**"
)

const (
	maxModels = 6
	// openRows are shown at once. The table's other rows are folded.
	openRows       = 12
	quotedWriters  = 2
	labelledWriter = 10
)

// overview is what a reviewer reads first: the tool, what was asked, who wrote which file, and what was run.
type overview struct {
	opening string
	asked   []string
	files   []fileRow
	checks  []string
	ranAny  bool
}

func (s *story) overview() overview {
	o := overview{opening: s.opening(), files: s.fileRows()}
	for _, c := range s.chats {
		if first := slices.IndexFunc(c.turns, func(t *storyTurn) bool { return !t.Simulated && strings.TrimSpace(t.Prompt) != "" }); first >= 0 {
			line := fmt.Sprintf("- **%s** %s", c.turns[first].label, excerpt(c.turns[first].Prompt, 240))
			if more := len(c.turns) - first - 1; more > 0 {
				line += " · " + english.Plural(more, "more prompt", "")
			}
			o.asked = append(o.asked, line)
		}
		o.ranAny = o.ranAny || slices.ContainsFunc(c.turns, func(t *storyTurn) bool { return len(t.commands()) > 0 })
	}
	o.checks = lists.Map(s.checks(), (*check).item)
	return o
}

// write shows at most listed requests and checks, and rows files.
func (o overview) write(listed, rows int) string {
	blocks := []string{o.opening}
	if len(o.asked) > 0 && listed > 0 {
		blocks = append(blocks, "**Asked for**", strings.Join(o.asked[:min(listed, len(o.asked))], "\n")+moreItem(len(o.asked)-listed, "more chat"))
	}
	if len(o.files) > 0 && rows > 0 {
		blocks = append(blocks, fileTables(o.files, rows))
	}
	switch earlier := max(0, len(o.checks)-listed); {
	case listed == 0:
	case len(o.checks) > 0:
		blocks = append(blocks, "**Checks that the AI ran**", strings.Join(o.checks[earlier:], "\n")+moreItem(earlier, "earlier check"))
	case o.ranAny:
		blocks = append(blocks, "None of the commands in these prompts looks like a test, lint or build.")
	default:
		blocks = append(blocks, "The AI ran no commands in these prompts.")
	}
	return paragraphs(blocks...)
}

func moreItem(n int, noun string) string {
	if n <= 0 {
		return ""
	}
	return "\n- and " + english.Plural(n, noun, "")
}

func (s *story) opening() string {
	opening := fmt.Sprintf("%s in %s with **Cursor**", english.Plural(len(s.turns), "prompt", ""), english.Plural(len(s.chats), "chat", ""))
	if models := s.models(); len(models) > 0 {
		named := models[:min(len(models), maxModels)]
		for i, model := range named {
			named[i] = codeSpan(model)
		}
		if others := len(models) - len(named); others > 0 {
			named = append(named, english.Plural(others, "other model", ""))
		}
		opening += ", using " + english.WordSeries(named, "and")
	}
	opening += "."
	if share := s.AIShare; share != nil && share.Commits > 0 {
		commits := english.Plural(share.Commits, "commit", "")
		if share.TotalCommits > share.Commits {
			commits = fmt.Sprintf("%d of the %d commits", share.Commits, share.TotalCommits)
		}
		opening += fmt.Sprintf(" By Cursor's own count, AI wrote **%.0f%%** of the lines in %s.", share.Percent, commits)
	}
	return opening
}

// models lists those of the attached turns, in order of first use. A chat's own is only its latest choice,
// so it stands in only where no turn names one.
func (s *story) models() []string {
	var models []string
	add := func(model string) bool {
		if model = oneLine(model, modelLimit); model != "" && !slices.Contains(models, model) {
			models = append(models, model)
		}
		return model != ""
	}
	for _, c := range s.chats {
		for _, each := range slices.Insert(slices.Clone(c.subagents), 0, c.Chat) {
			named := false
			for i := range each.Turns {
				named = add(each.Turns[i].Model) || named
			}
			if !named {
				add(each.Model)
			}
		}
	}
	return models
}

type fileRow struct {
	path           string
	added, removed int
	writers        []*storyTurn
}

// fileRows puts the files that the AI wrote first, and the largest changes first among those.
func (s *story) fileRows() []fileRow {
	var rows []fileRow
	for _, file := range s.Files {
		row := fileRow{path: file.Path.String(), added: file.Added, removed: file.Removed}
		for _, writer := range file.Writers {
			if turn := s.turns[writer]; turn != nil && !slices.Contains(row.writers, turn) {
				row.writers = append(row.writers, turn)
			}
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
					rows = append(rows, fileRow{path: tool.Path})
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

func fileTables(rows []fileRow, limit int) string {
	written := 0
	for _, row := range rows {
		written += min(len(row.writers), 1)
	}
	heading := fmt.Sprintf("**Files** · the AI wrote in %d of %d", written, len(rows))
	shown := rows[:min(limit, len(rows))]
	if len(shown) < len(rows) {
		heading += fmt.Sprintf(" · %d not listed", len(rows)-len(shown))
	}
	if len(shown) <= openRows+3 {
		return paragraphs(heading, fileTable(shown))
	}
	return paragraphs(heading, fileTable(shown[:openRows]), details(english.Plural(len(shown)-openRows, "more file", ""), fileTable(shown[openRows:])))
}

func fileTable(rows []fileRow) string {
	lines := []string{"| File | Lines | Written for prompt |", "| --- | --: | --- |"}
	for _, row := range rows {
		lines = append(lines, tableRow(codeSpan(oneLine(row.path, pathLimit)), lineCounts(row.added, row.removed), row.writersCell()))
	}
	return strings.Join(lines, "\n")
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
	for i, turn := range r.writers[:min(len(r.writers), labelledWriter)] {
		if i < quotedWriters {
			quoted = append(quoted, strings.TrimSpace("**"+turn.label+"** "+excerpt(turn.Prompt, 70)))
		} else {
			labels = append(labels, "**"+turn.label+"**")
		}
	}
	if others := len(r.writers) - labelledWriter; others > 0 {
		labels = append(labels, english.Plural(others, "other", ""))
	}
	if len(labels) > 0 {
		quoted = append(quoted, "also "+english.WordSeries(labels, "and"))
	}
	return strings.Join(quoted, "<br>")
}
