package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
)

// breaker is invisible, and stops a forge or a bot from recognising what it interrupts. Backslashes and entities
// do not: mentions are looked for after Markdown is rendered, and bots read the raw text, fences included.
const breaker = "\u200b"

// printable gives text plain line ends, and shows the characters that could move a cursor or reorder a line as �.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		switch {
		case char == '\r', char == '\u0085', char == '\u2028', char == '\u2029':
			return '\n'
		case char == '\n', char == '\t':
			return char
		case unicode.IsControl(char), char >= '\u202a' && char <= '\u202e', char >= '\u2066' && char <= '\u2069':
			return utf8.RuneError
		default:
			return char
		}
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

var botTriggers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[^\s@]|(?m:^[\t\pZ>]*/\pL)`) })

// disarm breaks mentions and slash commands, which act even inside code.
func disarm(text string) string {
	if !strings.ContainsAny(text, "@/") {
		return text
	}
	return botTriggers().ReplaceAllStringFunc(text, func(trigger string) string {
		if trigger[0] == '@' {
			return "@" + breaker + trigger[1:]
		}
		return strings.Replace(trigger, "/", breaker+"/", 1)
	})
}

// oneLine is text on one line of at most limit characters.
func oneLine(text string, limit int) string {
	return chat.Excerpt(printable(clip(strings.TrimSpace(text), 16*limit)), limit)
}

// clip cuts text to at most limit bytes, between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for cut := limit; cut > max(0, limit-utf8.UTFMax); cut-- {
		if utf8.RuneStart(text[cut]) {
			return text[:cut]
		}
	}
	return text[:limit]
}

// backticks is a run of at least minimum that is longer than any in text.
func backticks(text string, minimum int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		minimum = max(minimum, run+1)
	}
	return strings.Repeat("`", minimum)
}

// plainSpan is a code span for a local view.
func plainSpan(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	if strings.TrimSpace(text) == "" {
		return text
	}
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// plainFence is a code block for a local view.
func plainFence(language, text string) string {
	ticks := backticks(text, 3)
	return ticks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks
}

// codeSpan is a code span for a comment. Its text is printable.
func codeSpan(text string) string {
	if strings.Contains(text, "``") {
		// A longer delimiter could be taken for a fence, so the runs inside are broken up instead.
		text = strings.ReplaceAll(text, "`", "`"+breaker)
	}
	return disarm(plainSpan(text))
}

// codeBlock is a code block for a comment. Its text is printable.
func codeBlock(language, text string) string {
	if language = strings.ToLower(language); !slices.Contains(highlighted, language) {
		language = ""
	}
	return plainFence(language, disarm(text))
}

// highlighted are languages that forges only colour. Others they draw or apply, such as mermaid and suggestion.
var highlighted = strings.Fields(`bash c c# c++ clojure cmake console cpp cs csharp css csv dart diff docker dockerfile
	elixir erlang go golang gradle graphql groovy haskell hcl html http ini java javascript js json json5 jsonc jsx julia
	kotlin lua make makefile markdown md nginx objc perl php powershell prisma proto protobuf ps1 py python r rb ruby rs
	rust scala scss sh shell sql svelte swift terraform text toml ts tsx typescript vue xml yaml yml zig zsh`)

// cell makes inert Markdown on one line fit a table.
func cell(markdown string) string {
	// Parsers disagree about a pipe after two backslashes.
	return strings.NewReplacer(`\|`, `\`+breaker+`\|`, "|", `\|`).Replace(markdown)
}

func tableRow(cells ...string) string {
	for i, content := range cells {
		cells[i] = cell(content)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// prefixLines puts first before the first line, and rest before the others.
func prefixLines(text, first, rest string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line == "\n" {
			first = strings.TrimRight(first, " ")
		}
		out.WriteString(first + line)
		first = rest
	}
	return out.String()
}

func quote(markdown string) string { return prefixLines(markdown, "> ", "> ") }

// paragraphs joins blocks, less the empty ones.
func paragraphs(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(blocks), func(block string) bool { return block == "" }), "\n\n")
}

// details folds Markdown under a summary, which is HTML.
func details(summary, body string) string {
	return paragraphs("<details>\n<summary>"+summary+"</summary>", body, "</details>")
}
