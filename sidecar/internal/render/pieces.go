package render

import (
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
)

// prosePieces is chat text in pieces that each stand alone, and fit in limit bytes once wrapped.
// A list or quotation that is too long loses its nesting, and none of its text.
func prosePieces(markdown string, limit int, wrap func(string) string) []string {
	d := parseDocument(markdown)
	var pieces []string
	var add func(node ast.Node, written string)
	add = func(node ast.Node, written string) {
		if written == "" {
			return
		}
		if whole := wrap(written); len(whole) <= limit {
			pieces = append(pieces, whole)
			return
		}
		if node.Lines().Len() > 0 || !node.HasChildren() {
			write := d.leafWriter(node)
			pieces = append(pieces, split(d.content(node), limit, func(part string) string { return wrap(write(part)) })...)
			return
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			if child.Kind() == ast.KindListItem {
				add(child, d.children(child))
			} else {
				add(child, d.block(child))
			}
		}
	}
	add(d.root, d.children(d.root))
	return pieces
}

// split writes text in pieces of at most limit bytes. It cuts the text and not what was written,
// so no escape, fence or breaker is ever parted from what it guards.
func split(text string, limit int, write func(part string) string) []string {
	var pieces []string
	for text != "" {
		part := head(text, limit)
		piece := write(part)
		for len(piece) > limit && len(part) > utf8.UTFMax {
			part = head(part, max(utf8.UTFMax, int(0.97*float64(len(part))*float64(limit)/float64(len(piece)))))
			piece = write(part)
		}
		pieces = append(pieces, piece)
		text = text[len(part):]
	}
	return pieces
}

// head is the start of text, of at most limit bytes. It ends with a line or a word if one ends in its second half.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = clip(text, limit)
	for _, boundary := range []byte{'\n', ' '} {
		if end := strings.LastIndexByte(text, boundary); end >= len(text)/2 {
			return text[:end+1]
		}
	}
	return text
}

// Pages cuts Markdown into pages of at most limit bytes, at line ends where it can.
func Pages(markdown string, limit int) []string {
	return split(markdown, limit, func(page string) string { return page })
}
