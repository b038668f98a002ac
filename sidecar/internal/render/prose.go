package render

import (
	"strconv"
	"strings"
	"sync"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/markup"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// blockParser sees only blocks, and no HTML: tags and link definitions are paragraphs like any other.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(markup.BlockParsers(parser.NewHTMLBlockParser())...))
})

// document is chat text as Markdown blocks. It is written out again in one plain form, with its text made inert,
// so what a forge parses is our structure and never the chat's own.
type document struct {
	source []byte
	root   ast.Node
}

func parseDocument(markdown string) document {
	source := []byte(printable(markdown))
	return document{source, blockParser().Parse(text.NewReader(source))}
}

// prose is chat text as Markdown that reads the same and does nothing.
func prose(markdown string) string {
	d := parseDocument(markdown)
	return d.children(d.root)
}

func (d document) children(parent ast.Node) string {
	var out strings.Builder
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		block := d.block(child)
		if block != "" && out.Len() > 0 {
			out.WriteString(d.gapBefore(child))
		}
		out.WriteString(block)
	}
	return out.String()
}

// gapBefore keeps a tight list tight where one is nested in it.
func (d document) gapBefore(node ast.Node) string {
	list, isList := node.(*ast.List)
	if isList && list.Start <= 1 && node.PreviousSibling().Kind() == ast.KindTextBlock {
		return "\n"
	}
	return "\n\n"
}

func (d document) block(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Blockquote:
		return quote(d.children(node))
	case *ast.List:
		return d.list(node)
	case *ast.ThematicBreak:
		return "___"
	default:
		return d.leafWriter(node)(d.content(node))
	}
}

func (d document) content(node ast.Node) string {
	var content strings.Builder
	if info := d.info(node); len(info) > pathLimit {
		// That is no label, but code that starts on the fence's own line.
		content.WriteString(info + "\n")
	}
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		content.WriteString(strings.TrimSuffix(string(line.Value(d.source)), "\n") + "\n")
	}
	return content.String()
}

// info is the label of a fence.
func (d document) info(node ast.Node) string {
	if fence, ok := node.(*ast.FencedCodeBlock); ok && fence.Info != nil {
		return string(fence.Info.Value(d.source))
	}
	return ""
}

// leafWriter returns what writes a leaf's content, or any part of it.
func (d document) leafWriter(node ast.Node) func(content string) string {
	switch node.(type) {
	case *ast.FencedCodeBlock:
		info := d.info(node)
		if len(info) > pathLimit {
			info = ""
		}
		return func(content string) string { return paragraphs(caption(info), codeBlock(info, content)) }
	case *ast.CodeBlock:
		return func(content string) string { return codeBlock("", content) }
	case *ast.Heading:
		// A reply's headings must not outrank the comment's own.
		return func(content string) string {
			return prefixLines(inline(strings.Join(strings.Fields(content), " ")), "##### ", "")
		}
	default:
		return paragraph
	}
}

// caption shows a fence's label where it is more than a language, as when Cursor cites a file.
func caption(info string) string {
	if file, ok := citedFile(info); ok {
		return codeSpan(oneLine(file.String(), pathLimit))
	}
	if len(info) > 16 || strings.ContainsAny(info, " ./:") {
		return codeSpan(oneLine(info, pathLimit))
	}
	return ""
}

func (d document) list(list *ast.List) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = strconv.Itoa(min(max(list.Start, 1)+len(items), 999_999_999)) + ". "
		}
		body := d.children(item)
		// Parsers differ on an item that is empty, or that starts with a fence.
		if body == "" || strings.HasPrefix(body, "```") || strings.HasPrefix(body, "> ") {
			body = strings.TrimSuffix(breaker+"\n"+body, "\n")
		}
		items = append(items, prefixLines(body, marker, strings.Repeat(" ", len(marker))))
	}
	if list.IsTight {
		return strings.Join(items, "\n")
	}
	return strings.Join(items, "\n\n")
}

// paragraph writes lines of text, which may end in a table.
func paragraph(content string) string {
	lines := lists.Without(lists.Map(strings.Split(content, "\n"), strings.TrimSpace), []string{""})
	var rows string
	for i := 1; i < len(lines); i++ {
		if strings.Contains(lines[i], "|") && strings.Trim(lines[i], "|-: ") == "" {
			if rows = table(lines[i-1:]); rows != "" {
				lines = lines[:i-1]
			}
			break
		}
	}
	if len(lines) == 0 {
		return rows
	}
	return paragraphs(inline(strings.Join(lines, "\n")), rows)
}

// table writes a heading, a rule and rows. It is empty if they make no table, or one that would drop a cell or
// have a forge fill in a great many.
func table(lines []string) string {
	rule := splitCells(lines[1])
	rows := make([]string, len(lines))
	for i, line := range lines {
		cells := splitCells(line)
		if len(cells) > len(rule) || i == 0 && len(cells) != len(rule) {
			return ""
		}
		for j, content := range cells {
			if i == 1 {
				cells[j] = alignment(content)
			} else if content != "" {
				cells[j] = inline(content)
			}
		}
		rows[i] = tableRow(cells...)
	}
	if written := strings.Join(rows, "\n"); !markup.Ragged(written) {
		return written
	}
	return ""
}

func alignment(rule string) string {
	switch left, right := strings.HasPrefix(rule, ":"), strings.HasSuffix(rule, ":"); {
	case left && right:
		return ":-:"
	case right:
		return "--:"
	default:
		return "---"
	}
}

func splitCells(row string) []string {
	// Printable text holds no NUL, so it can stand for an escaped pipe.
	row = strings.ReplaceAll(row, `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, content := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(content), "\x00", "|")
	}
	return cells
}
