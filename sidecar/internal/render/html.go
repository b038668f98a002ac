package render

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"backstory/sidecar/internal/markup"
)

// HTML renders chat text for the transcript viewer. Nothing in the result runs or loads: raw HTML is shown as text,
// an image as its description, and only http and https links are kept. A reference to a file is an <a> with no href,
// and with data-path and perhaps data-line and data-end-line.
func HTML(markdown string) string {
	return convertToHTML(chatConverter(), markdown)
}

// CommentHTML renders a pull request comment for its preview. It keeps the tags that Backstory's comments are built
// of, and nothing that runs or loads.
func CommentHTML(body string) string {
	return commentPolicy().Sanitize(convertToHTML(commentConverter(), body))
}

func convertToHTML(converter goldmark.Markdown, markdown string) string {
	var out strings.Builder
	if markup.Costly(markdown) || converter.Convert([]byte(markdown), &out) != nil {
		return "<pre><code>" + html.EscapeString(markdown) + "</code></pre>\n"
	}
	return out.String()
}

var chatConverter = sync.OnceValue(func() goldmark.Markdown {
	// Without the parsers for raw HTML, a tag is ordinary text, and the Markdown around it still counts.
	blocks := markup.BlockParsers(parser.NewHTMLBlockParser())
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return newConverter(inertRenderer{fileLinks: true}, goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithASTTransformers(util.Prioritized(mentionLinker{}, 0)),
	)))
})

var commentConverter = sync.OnceValue(func() goldmark.Markdown {
	return newConverter(inertRenderer{}, goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
})

func newConverter(nodes inertRenderer, option goldmark.Option) goldmark.Markdown {
	return goldmark.New(option,
		goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.TaskList,
			// The default is a style attribute, which a strict content policy refuses.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(goldmarkhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(nodes, 0))))
}

var commentPolicy = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements(strings.Fields(`p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li table thead tbody tr th td
		pre code kbd b i strong em del sub sup details summary`)...)
	policy.AllowNoAttrs().OnElements("details", "summary")
	policy.AllowURLSchemes("http", "https")
	policy.AllowAttrs("href", "title").OnElements("a")
	policy.AllowAttrs("open").OnElements("details")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^language-[\w+#-]+$`)).OnElements("code")
	return policy
})
