package gitlink

import (
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffTimeout bounds the work on one file. Past it, the rest counts as rewritten.
const diffTimeout = 2 * time.Second

// normalizeEndings ends every line, the last one too, with a bare newline.
func normalizeEndings(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

func diffLines(before, after string) (added, removed []string) {
	if before == "" || after == "" {
		return records(after, "\n"), records(before, "\n")
	}
	for _, part := range diff.DoWithTimeout(before, after, diffTimeout) {
		switch part.Type {
		case diffmatchpatch.DiffInsert:
			added = append(added, records(part.Text, "\n")...)
		case diffmatchpatch.DiffDelete:
			removed = append(removed, records(part.Text, "\n")...)
		}
	}
	return added, removed
}
