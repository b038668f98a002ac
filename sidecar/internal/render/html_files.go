package render

import (
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/location"
)

// fileReference is a file that chat text points to. Its lines count from 1, and are empty when not given.
type fileReference struct{ path, line, endLine string }

var (
	lineSuffix    = regexp.MustCompile(`(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?$`)
	citationInfo  = regexp.MustCompile(`^(\d{1,9}):(\d{1,9}):(.+)$`)
	labelledInfo  = regexp.MustCompile(`^[\w+#-]{2,}:(.+)$`)
	pathShape     = regexp.MustCompile(`^(?:[A-Za-z]:)?[\pL\pN\pM_./\\@~+$()\[\]-]+$`)
	fileExtension = regexp.MustCompile(`^\.[a-z][a-z0-9]{0,9}$`)

	// A name with no folder needs one of these, or `order.total` would be a file.
	bareExtensions = strings.Fields(`.c .cc .cjs .cpp .cs .css .csv .dart .ex .exs .go .gradle .graphql .h .hpp .html .ini
		.ipynb .java .js .json .jsonl .jsx .kt .lua .md .mdc .mdx .mjs .php .prisma .proto .ps1 .py .rb .rs .scala .scss
		.sh .sql .svelte .swift .tf .toml .ts .tsx .txt .vue .xml .yaml .yml .zig`)
	wellKnownNames = strings.Fields(`.env .gitattributes .gitignore Dockerfile Gemfile Makefile go.mod go.sum`)
)

func (f fileReference) String() string {
	switch {
	case f.line == "":
		return f.path
	case f.endLine == "" || f.endLine == f.line:
		return f.path + ":" + f.line
	default:
		return f.path + ":" + f.line + "-" + f.endLine
	}
}

// anchor opens a link that leads nowhere by itself.
func (f fileReference) anchor() string {
	tag := `<a role="link" tabindex="0" data-path="` + html.EscapeString(f.path) + `"`
	if f.line != "" {
		tag += ` data-line="` + f.line + `"`
	}
	if f.endLine != "" {
		tag += ` data-end-line="` + f.endLine + `"`
	}
	return tag + ">"
}

// splitLines reads path:12, path:12:5, path:12-20 and path#L12-L20.
func splitLines(text string) fileReference {
	match := lineSuffix.FindStringSubmatch(text)
	if match == nil {
		return fileReference{path: text}
	}
	return fileReference{strings.TrimSuffix(text, match[0]), match[1], match[2]}
}

// mentionedFile recognises inline code that looks like a file's path.
func mentionedFile(code string) (fileReference, bool) {
	file := splitLines(code)
	if !pathShape.MatchString(file.path) {
		return file, false
	}
	folder, name := path.Split(location.Slashed(file.path))
	extension := path.Ext(name)
	switch {
	case slices.Contains(wellKnownNames, name):
		return file, true
	case folder != "":
		return file, fileExtension.MatchString(extension)
	default:
		return file, name != extension && !strings.ContainsAny(name, "()") && slices.Contains(bareExtensions, extension)
	}
}

// citedFile recognises the fences in which Cursor quotes a file: ```12:20:path and ```language:path.
func citedFile(info string) (fileReference, bool) {
	if match := citationInfo.FindStringSubmatch(info); match != nil {
		return fileReference{match[3], match[1], match[2]}, true
	}
	if match := labelledInfo.FindStringSubmatch(info); match != nil {
		return mentionedFile(match[1])
	}
	return fileReference{}, false
}

// linkedFile recognises a Markdown link to a local file.
func linkedFile(destination string) (fileReference, bool) {
	file := splitLines(destination)
	address, err := url.Parse(file.path)
	if err != nil || address.Host != "" || (address.Scheme != "" && address.Scheme != "file") {
		return file, false
	}
	file.path = address.Path
	return file, file.path != ""
}
