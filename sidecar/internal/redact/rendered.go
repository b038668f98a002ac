package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	mdtext "github.com/yuin/goldmark/text"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Strikethrough))

// rendered is Markdown as it reads: without its marks, and with one space wherever a line or a block ends.
func rendered(text string) view {
	edit, shownUntil := editor{source: text}, 0
	show := func(segment mdtext.Segment) {
		if segment.Start < shownUntil {
			return
		}
		if gap := (span{shownUntil, segment.Start}); strings.Contains(gap.of(text), "\n") {
			edit.replace(gap, " ")
		} else if gap.length() > 0 {
			edit.replace(gap, "")
		}
		shownUntil = segment.Stop
	}
	showAll := func(segments *mdtext.Segments) {
		for i := range segments.Len() {
			show(segments.At(i))
		}
	}
	_ = ast.Walk(markdown.Parser().Parse(mdtext.NewReader([]byte(text))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Text:
			show(node.Segment)
		case *ast.RawHTML:
			showAll(node.Segments)
		case *ast.CodeBlock, *ast.FencedCodeBlock, *ast.HTMLBlock:
			showAll(node.Lines())
		}
		return ast.WalkContinue, nil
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
