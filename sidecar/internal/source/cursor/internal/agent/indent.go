package agent

import (
	"strings"
)

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func isIndented(line string) bool { return line != "" && (line[0] == ' ' || line[0] == '\t') }

// isFlush reports whether a line has text, and starts with it.
func isFlush(line string) bool { return line != "" && !isIndented(line) }
