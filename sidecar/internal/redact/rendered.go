package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"backstory/sidecar/internal/markup"
)

var (
	markdown = newParser(markup.BlockParsers())
	// A piece does not know whether it starts inside a block of code, so it takes nothing for one.
	markdownInPieces = newParser(append(
		markup.BlockParsers(parser.NewFencedCodeBlockParser(), parser.NewCodeBlockParser(), parser.NewHTMLBlockParser(), parser.NewParagraphParser()),
		util.Prioritized(anyLine{parser.NewParagraphParser()}, 1000)))
)

// anyLine takes an indented line too. A parser gives up on the rest of its text at a line that starts no block.
type anyLine struct{ parser.BlockParser }

func (anyLine) CanAcceptIndentedLine() bool { return true }

func newParser(blocks []util.PrioritizedValue) parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), 500))...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
}

// pieceSize is how much is parsed at a time of a text that would cost too much whole.
const pieceSize = 2048

// shownParts gives yield the stretches of some Markdown that are not its marks.
func shownParts(text string, yield func(span)) {
	if !markup.Costly(text) {
		parseShownParts(markdown, text, yield)
		return
	}
	for start := 0; start < len(text); {
		piece := firstPiece(text[start:])
		parseShownParts(markdownInPieces, piece, func(part span) { yield(part.shift(start)) })
		start += len(piece)
	}
}

// firstPiece ends with a paragraph or a line if it can, or else inside a word, since a parser drops the spaces around a piece.
func firstPiece(text string) string {
	if len(text) <= pieceSize {
		return text
	}
	for _, gap := range []string{"\n\n", "\n\r\n", "\n"} {
		if end := strings.LastIndex(text[:pieceSize], gap); end >= 0 {
			return text[:end+len(gap)]
		}
	}
	for end := pieceSize; end > pieceSize/2; end-- {
		if alnums[text[end-1]] && alnums[text[end]] {
			return text[:end]
		}
	}
	return text[:pieceSize]
}

func parseShownParts(blocks parser.Parser, text string, yield func(span)) {
	yieldAll := func(segments ...mdtext.Segment) {
		for _, segment := range segments {
			yield(span{segment.Start, segment.Stop})
		}
	}
	_ = ast.Walk(blocks.Parse(mdtext.NewReader([]byte(text))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			yieldAll(node.Segment)
		case *ast.RawHTML:
			yieldAll(node.Segments.Sliced(0, node.Segments.Len())...)
		case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
			yieldAll(node.Lines().Sliced(0, node.Lines().Len())...)
		}
		return ast.WalkContinue, nil
	})
}

// rendered is Markdown as it reads: without its marks, and with one space wherever a line or a block ends.
func rendered(text string) view {
	edit, shownUntil := editor{source: text}, 0
	shownParts(text, func(part span) {
		if part.start < shownUntil {
			return
		}
		if gap := (span{shownUntil, part.start}); strings.Contains(gap.of(text), "\n") {
			edit.replace(gap, " ")
		} else if gap.length() > 0 {
			edit.replace(gap, "")
		}
		shownUntil = part.end
	})
	return edit.view()
}

// withPlainSpaces is rendered text as a selection gives it, in which a table has no bars and every space is the same.
func withPlainSpaces(text string) view {
	edit := editor{source: text}
	for at, char := range text {
		if char == '|' || char != ' ' && unicode.Is(unicode.Zs, char) {
			edit.replace(span{at, at + utf8.RuneLen(char)}, " ")
		}
	}
	return edit.view()
}

const markChars = "*_~`"

var marks = classOf(markChars)

// withOwnMarks widens a span that holds one end of an emphasis over the other end, where that stands beside it.
func withOwnMarks(text string, s span) span {
	before, after := span{marks.skipBack(text, s.start), s.start}, span{s.end, marks.skip(text, s.end)}
	inner := s.of(text)
	if before.length() > 0 && strings.Contains(inner, before.of(text)) {
		s.start = before.start
	}
	if after.length() > 0 && strings.Contains(inner, after.of(text)) {
		s.end = after.end
	}
	return s
}
