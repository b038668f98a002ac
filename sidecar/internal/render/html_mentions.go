package render

import (
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"backstory/sidecar/internal/location"
)

// mention is a line of a file that plain prose names, as in src/tax.go:20. Without the line, too much else would fit.
type mention struct {
	start, end int
	file       fileReference
}

var (
	// The second group takes what would show the number to be something else, such as a port or a version.
	mentionShape = regexp.MustCompile(`([\pL\pN\pM_./\\@~+$()\[\]:-]+?(?::\d+(?:-\d+|:\d+)?|#L\d+(?:-L?\d+)?))([A-Za-z_]|/.*|[.:-]\d)?`)
	lineHint     = regexp.MustCompile(`(?::|#L)\d`)
	// Unspaced text runs up to a path with no gap.
	unspacedLead = regexp.MustCompile(`^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]+([A-Za-z.])`)
	hostStart    = regexp.MustCompile(`^(?://|[^/]+@|(?:[\w-]+\.)+(?:com|org|net|io|dev|app|ai|co|sh|rs|local|internal|test)/|[\d.]{7,}/)`)

	// These end the names of both files and hosts, and these numbers are then more likely ports than lines.
	countryExtensions = strings.Fields(`.cc .md .py .rs .sh .tf`)
	usualPorts        = strings.Fields(`443 3000 5000 5432 8000 8080 8443`)
	productNames      = strings.Fields(`node.js next.js nuxt.js vue.js react.js`)
)

func mentionsIn(prose string) (mentions []mention) {
	if !lineHint.MatchString(prose) {
		return nil
	}
	offset := 0
	for word := range strings.FieldsFuncSeq(prose, unicode.IsSpace) {
		offset += strings.Index(prose[offset:], word)
		if lineHint.MatchString(word) && !strings.Contains(word, "://") {
			for _, at := range mentionShape.FindAllStringSubmatchIndex(word, -1) {
				start := at[2] + leadLength(word[at[2]:at[3]])
				if file, ok := mentionedFile(word[start:at[3]]); ok && at[4] < 0 && !isAddress(file) {
					mentions = append(mentions, mention{offset + start, offset + at[3], file})
				}
			}
		}
		offset += len(word)
	}
	return mentions
}

// leadLength measures what stands before a path and is no part of it: up to a bracket that the path does not close.
func leadLength(candidate string) int {
	depth := 0
	for i := len(candidate) - 1; i >= 0; i-- {
		switch candidate[i] {
		case ')', ']':
			depth++
		case '(', '[':
			if depth--; depth < 0 {
				return i + 1
			}
		}
	}
	if at := unspacedLead.FindStringSubmatchIndex(candidate); at != nil {
		return at[2]
	}
	return 0
}

// isAddress reports whether what looks like a file and a line is rather a host and a port, or a product and a version.
func isAddress(file fileReference) bool {
	name := location.Slashed(file.path)
	return hostStart.MatchString(name) || slices.Contains(productNames, strings.ToLower(name)) ||
		!strings.Contains(name, "/") && slices.Contains(countryExtensions, path.Ext(name)) && slices.Contains(usualPorts, file.line)
}

// PlainHTML renders text that is not Markdown, with links to the lines that it names. It is empty if there are none.
func PlainHTML(plain string) string {
	var out strings.Builder
	done := 0
	for _, m := range mentionsIn(plain) {
		out.WriteString(html.EscapeString(plain[done:m.start]) + m.file.anchor() + html.EscapeString(plain[m.start:m.end]) + "</a>")
		done = m.end
	}
	if done == 0 {
		return ""
	}
	return out.String() + html.EscapeString(plain[done:])
}

// mentionNode is a link around the text of a mention.
type mentionNode struct {
	ast.BaseInline
	file fileReference
}

var kindMention = ast.NewNodeKind("Mention")

func (n *mentionNode) Kind() ast.NodeKind            { return kindMention }
func (n *mentionNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// mentionLinker puts a mentionNode around each mention that is in neither code nor another link.
type mentionLinker struct{}

// Transform implements parser.ASTTransformer.
func (mentionLinker) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	if lineHint.Match(reader.Source()) {
		linkMentionsBelow(document, reader.Source())
	}
}

func linkMentionsBelow(parent ast.Node, source []byte) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch node := child.(type) {
		case *ast.Link, *ast.Image, *ast.CodeSpan:
		case *ast.Text:
			// The parser ends a piece of text at each character that might have been markup.
			for next, ok := node.NextSibling().(*ast.Text); ok && node.Merge(next, source); next, ok = node.NextSibling().(*ast.Text) {
				parent.RemoveChild(parent, next)
			}
			splitAtMentions(node, source)
		default:
			linkMentionsBelow(child, source)
		}
	}
}

// splitAtMentions leaves the node with the text after the last mention, and so with its line break.
func splitAtMentions(node *ast.Text, source []byte) {
	parent, from := node.Parent(), node.Segment.Start
	for _, m := range mentionsIn(string(source[from:node.Segment.Stop])) {
		link := &mentionNode{file: m.file}
		link.file.path = strings.ReplaceAll(m.file.path, `\_`, "_")
		link.AppendChild(link, ast.NewTextSegment(text.NewSegment(from+m.start, from+m.end)))
		parent.InsertBefore(parent, node, ast.NewTextSegment(text.NewSegment(node.Segment.Start, from+m.start)))
		parent.InsertBefore(parent, node, link)
		node.Segment.Start = from + m.end
	}
}
