package agent

import (
	"io"
	"strings"

	"backstory/sidecar/internal/source/internal/textlines"
)

// ReadJSONLines reads a .jsonl transcript. It fails only if the file does.
func (c *Conversation) ReadJSONLines(file io.Reader) error {
	c.unmarkedThinking = true
	return textlines.Each(file, func(line textlines.Line) error { return textlines.Feed(line, c, c.found) })
}

// AddLine takes one line of a .jsonl transcript.
func (c *Conversation) AddLine(line textlines.Line) error {
	return c.AddRecord(strings.Clone(line.Text))
}
