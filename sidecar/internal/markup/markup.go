// Package markup keeps the cost of parsing Markdown in step with its size. On odd input a parser's work grows with the
// square of the marks in a paragraph, of the depth of nesting, and of the sides of a table whose rows lack cells.
package markup

import (
	"iter"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// MaxDepth is more quotes and lists inside each other than anyone reads.
const MaxDepth = 12

// BlockParsers are the usual ones less some, and take the marks of quotes and lists beyond MaxDepth for text.
func BlockParsers(without ...parser.BlockParser) (parsers []util.PrioritizedValue) {
	for _, each := range parser.DefaultBlockParsers() {
		blocks := each.Value.(parser.BlockParser)
		if blocks == parser.NewBlockquoteParser() || blocks == parser.NewListParser() {
			each.Value = shallow{blocks}
		}
		if !slices.Contains(without, blocks) {
			parsers = append(parsers, each)
		}
	}
	return parsers
}

type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindBlockquote || node.Kind() == ast.KindListItem {
			depth++
		}
	}
	if depth >= MaxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

// A text may cost a parser so many looks from a mark at another mark or line, and so many more for each of its bytes.
const (
	freeLooks    = 4000 * 4000
	looksPerByte = 200
)

// Costly reports whether the text within the blocks of some Markdown could take a parser far longer than its size
// warrants.
func Costly(markdown string) bool {
	// These are looked for in every table of the text.
	escapedPipes := int64(strings.Count(markdown, `\|`))
	looks := escapedPipes * escapedPipes
	for paragraph := range paragraphs(markdown) {
		var marks int64
		for _, mark := range []string{"[", "*", "_", "~", "`", "<"} {
			marks += int64(strings.Count(paragraph, mark))
		}
		if looks += marks * (marks + int64(strings.Count(paragraph, "\n"))); Ragged(paragraph) {
			return true
		}
	}
	return looks > freeLooks+looksPerByte*int64(len(markdown))
}

// Ragged reports whether some lines hold a table for which a parser would make more cells than they have bytes. It
// fills each short row up to the width of the rule.
func Ragged(lines string) bool {
	columns, cells := 0, 0
	for line := range strings.Lines(lines) {
		if strings.Trim(line, "|-:> \t\r\n") == "" {
			columns = max(columns, strings.Count(line, "|"))
		}
		if cells += columns; cells > len(lines)+freeCells {
			return true
		}
	}
	return false
}

const freeCells = 100

// paragraphs yields the stretches between blank lines, which neither a table nor a mark reaches across.
func paragraphs(markdown string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end := 0, 0
		for line := range strings.Lines(markdown) {
			if end += len(line); end < len(markdown) && strings.Trim(line, " \t\r\n") != "" {
				continue
			}
			if !yield(markdown[start:end]) {
				return
			}
			start = end
		}
	}
}
