package cli

import (
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
)

// filePosition also takes the column that compilers and grep put after the line.
var filePosition = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::\d+)?:?$`)

func newWhyCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "why FILE:LINE",
		Short:   "Name the turns that wrote a line, the latest first",
		Example: "  backstory why src/tax.go:42",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			position := filePosition.FindStringSubmatch(args[0])
			if position == nil {
				return usageErrorf("%q is not a file and a line, as in src/tax.go:42; lines count from 1", args[0])
			}
			file, err := filepath.Abs(position[1])
			if err != nil {
				return err
			}
			line, _ := strconv.Atoi(position[2])
			result, err := call(command.Context(), t, (*app.App).Why, protocol.WhyParams{File: file, Line: line})
			if err != nil {
				return err
			}
			return t.report(result.Writers, writerTable(result.Writers))
		},
	}
}

func writerTable(writers []protocol.Writer) string {
	if len(writers) == 0 {
		return "No chat wrote this line."
	}
	rows := [][]string{{"ID", "TURN", "CHAT", "PROMPT"}}
	for _, writer := range writers {
		rows = append(rows, []string{
			shortID(writer.ChatID), strconv.Itoa(writer.Turn + 1), chat.Excerpt(writer.Title, titleWidth/2), chat.Excerpt(writer.Prompt, titleWidth),
		})
	}
	return table(rows)
}
