package cli

import (
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// table lines up columns. Put text of unknown width, such as a title, last.
func table(rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = columns.Write([]byte(strings.Join(row, "\t") + "\n"))
	}
	_ = columns.Flush()
	return text.String()
}

func age(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return humanize.Time(*t)
}
