package render

import (
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// inertRenderer replaces goldmark's rendering of every node that could run, load or lead somewhere.
type inertRenderer struct {
	// fileLinks marks references to files, for the viewer to open.
	fileLinks bool
}

// RegisterFuncs implements renderer.NodeRenderer.
func (r inertRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindLink, aroundChildren(r.link))
	registry.Register(ast.KindImage, aroundChildren(func(ast.Node, []byte) (string, string) { return "[image: ", "]" }))
	registry.Register(ast.KindAutoLink, wholeNode(autoLinkHTML))
	if r.fileLinks {
		registry.Register(kindMention, aroundChildren(func(node ast.Node, _ []byte) (string, string) {
			return node.(*mentionNode).file.anchor(), "</a>"
		}))
		registry.Register(ast.KindCodeSpan, wholeNode(codeSpanHTML))
		registry.Register(ast.KindFencedCodeBlock, wholeNode(fencedCodeHTML))
	}
}

func aroundChildren(tags func(ast.Node, []byte) (before, after string)) renderer.NodeRendererFunc {
	return func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		text, after := tags(node, source)
		if !entering {
			text = after
		}
		_, err := w.WriteString(text)
		return ast.WalkContinue, err
	}
}

func wholeNode(write func(ast.Node, []byte) string) renderer.NodeRendererFunc {
	return func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		_, err := w.WriteString(write(node, source))
		return ast.WalkSkipChildren, err
	}
}

func (r inertRenderer) link(node ast.Node, _ []byte) (before, after string) {
	destination := string(util.URLEscape(node.(*ast.Link).Destination, true))
	if tag, ok := webAnchor(destination); ok {
		return tag, "</a>"
	}
	if file, ok := linkedFile(destination); ok && r.fileLinks {
		return file.anchor(), "</a>"
	}
	return "", ""
}

// webAnchor opens a link to a web page. Its title shows where it leads, whatever its text says.
func webAnchor(destination string) (tag string, ok bool) {
	address, err := url.Parse(destination)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return "", false
	}
	escaped := html.EscapeString(address.String())
	return `<a href="` + escaped + `" title="` + escaped + `">`, true
}

func autoLinkHTML(node ast.Node, source []byte) string {
	link := node.(*ast.AutoLink)
	label := html.EscapeString(string(link.Label(source)))
	if tag, ok := webAnchor(string(link.URL(source))); ok {
		return tag + label + "</a>"
	}
	return label
}

func codeSpanHTML(node ast.Node, source []byte) string {
	var content strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		content.Write(child.(*ast.Text).Segment.Value(source))
	}
	text := strings.ReplaceAll(content.String(), "\n", " ")
	code := "<code>" + html.EscapeString(text) + "</code>"
	if file, ok := mentionedFile(text); ok && !insideLink(node) {
		return file.anchor() + code + "</a>"
	}
	return code
}

func insideLink(node ast.Node) bool {
	for ; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindLink {
			return true
		}
	}
	return false
}

func fencedCodeHTML(node ast.Node, source []byte) string {
	block := node.(*ast.FencedCodeBlock)
	code := html.EscapeString(string(block.Lines().Value(source))) + "</code></pre>"
	if block.Info == nil {
		return "<pre><code>" + code + "\n"
	}
	if file, ok := citedFile(string(block.Info.Segment.Value(source))); ok {
		caption := file.anchor() + html.EscapeString(file.String()) + "</a>"
		return "<figure><figcaption>" + caption + "</figcaption><pre><code>" + code + "</figure>\n"
	}
	return `<pre><code class="language-` + html.EscapeString(string(block.Language(source))) + `">` + code + "\n"
}
