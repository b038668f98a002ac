// Package shellsyntax parses commands of any length, and refuses those that nest too deeply to parse in good time.
package shellsyntax

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mostFrames allows some hundreds of levels.
const mostFrames = 4000

var errTooDeep = errors.New("the command is nested too deeply")

// Parse reads a command as Bash would.
func Parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(command)}, "")
}

// shallowReader stops a parser that has recursed too far. The parser has no limit of its own, and counting brackets
// would miss keywords and take a here-document for code.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	// Most commands are read at one go.
	if left := int64(r.text.Len()); 0 < left && left < r.text.Size() && runtime.Callers(mostFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(buffer)
}
