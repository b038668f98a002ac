package redact

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"backstory/sidecar/internal/location"
)

// paths shortens the paths in a text: those in a checkout become relative, and others in a home folder start with ~.
type paths struct{ roots, homes []folder }

// folder is a place to take out of paths, in any spelling and on any system.
type folder struct {
	// parts are the names on the way to it, after any drive.
	parts []string
	drive string
}

func newPaths(home string, roots []string) *paths {
	var p paths
	add := func(list *[]folder, f folder) {
		if len(f.parts) > 0 && !slices.ContainsFunc(*list, f.equal) {
			*list = append(*list, f)
		}
	}
	add(&p.homes, folderOf(home))
	for _, root := range roots {
		f := folderOf(root)
		add(&p.roots, f)
		// A checkout on another machine is in another home.
		if len(f.parts) > 2 && (f.parts[0] == "home" || f.parts[0] == "Users") {
			add(&p.homes, folder{f.parts[:2], f.drive})
		}
	}
	slices.SortStableFunc(p.roots, func(a, b folder) int { return len(b.parts) - len(a.parts) })
	return &p
}

func folderOf(text string) folder {
	parts := location.Parse(text).Names()
	if len(parts) > 0 && location.HasDrive(parts[0]) {
		return folder{parts[1:], lowerASCII(parts[0][:1])}
	}
	return folder{parts: parts}
}

func (f folder) equal(other folder) bool {
	return f.drive == other.drive && slices.Equal(f.parts, other.parts)
}

// shorten leaves a checkout's root its name if keepRoots is set.
func (p *paths) shorten(text string, keepRoots bool) string {
	if keepRoots && location.Split(text).Scheme != "" {
		text = "/" + strings.Join(folderOf(text).parts, "/")
	}
	shortened := reading{text: text}
	if !keepRoots {
		shortened = p.withoutRoots(shortened)
	}
	return p.withoutHomes(shortened).text
}

func (p *paths) withoutRoots(r reading) reading {
	for _, root := range p.roots {
		r = r.then(func(text string) view { return root.replace(text, relative) })
	}
	return r
}

func (p *paths) withoutHomes(r reading) reading {
	tilde := func(_ string, end int) (string, int) { return "~", end }
	for _, home := range p.homes {
		r = r.then(func(text string) view { return home.replace(text, tilde) }).then(home.replaceDashed)
	}
	return r
}

// relative gives what stands for a root that ends at end, and takes the separator with it if a name follows.
func relative(text string, end int) (with string, until int) {
	if next := separatorEnd(text, end); next > end && next < len(text) && (nameBytes[text[next]] || text[next] >= 0x80) && !isEscape(text, end, next) {
		return "", next
	}
	return ".", end
}

// isEscape is true for the \n that ends a path inside a JSON string.
func isEscape(text string, start, end int) bool {
	if text[end-1] != '\\' || !strings.Contains("nrt", text[end:end+1]) {
		return false
	}
	// A separator would be spelled like the one before it.
	previous := strings.LastIndexAny(text[:start], `/\`) + 1
	return previous-backslashes.skipBack(text, previous) != end-start
}

func (f folder) replace(text string, shorten func(text string, end int) (with string, until int)) view {
	edit := editor{source: text}
	for i := 0; i < len(text); i++ {
		if !separatorStarts[text[i]] {
			continue
		}
		end, ok := f.matchAt(text, i)
		if !ok {
			i = max(i, backslashes.skip(text, i)-1)
			continue
		}
		start, whole := f.pathStart(text[edit.copied:], i-edit.copied)
		start += edit.copied
		// Inside a longer path or a URL, only the folder's very name counts: /app is a common end of other paths.
		if !whole && (len(f.parts) < 2 || !strings.Contains(text[i:end], f.parts[0])) {
			continue
		}
		with, until := shorten(text, end)
		if !whole && !strings.HasSuffix(text[:i], "/") {
			start = separatorEnd(text, i)
		}
		edit.replace(span{start, until}, with)
		i = until - 1
	}
	return edit.view()
}

var (
	separatorStarts = classOf(`/\%`)
	backslashes     = classOf(`\`)
)

// separatorEnd returns the end of the separator at start, however often it was escaped, or start if there is none.
func separatorEnd(text string, start int) int {
	end := backslashes.skip(text, start)
	switch {
	case strings.HasPrefix(text[end:], "/"):
		return end + 1
	case hasAnyPrefix(text[end:], "%2F", "%2f", "%5C", "%5c"):
		return end + 3
	case quotes.at(text, end):
		return start
	default:
		return end
	}
}

// matchAt reports whether the folder's path is at start, and where it ends.
func (f folder) matchAt(text string, start int) (end int, ok bool) {
	end = start
	for _, part := range f.parts {
		name := separatorEnd(text, end)
		if name == end {
			return 0, false
		}
		if end, ok = matchName(text, name, part); !ok && f.drive != "" {
			end, ok = matchShortName(text, name, part)
		}
		if !ok {
			return 0, false
		}
	}
	continues := wordBytes.at(text, end) || strings.HasPrefix(text[end:], ".") && alnums.at(text, end+1)
	return end, !continues
}

// matchName compares without regard to case, and through the escapes of URLs, JSON and shells.
func matchName(text string, at int, name string) (end int, ok bool) {
	for name != "" {
		if at >= len(text) {
			return 0, false
		}
		got, gotSize := utf8.DecodeRuneInString(text[at:])
		if want, wantSize := utf8.DecodeRuneInString(name); unicode.ToLower(got) == unicode.ToLower(want) {
			at, name = at+gotSize, name[wantSize:]
			continue
		}
		plain, size := "", 0
		if escaped := backslashes.skip(text, at); escaped > at && blanks.at(text, escaped) {
			plain, size = " ", escaped+1-at
		} else if escapeStarts[text[at]] {
			plain, size = decodeEscape(text[at:])
		}
		if size == 0 || !strings.HasPrefix(name, plain) {
			return 0, false
		}
		at, name = at+size, name[len(plain):]
	}
	return at, true
}

// matchShortName knows the other name that Windows gives a long one, such as ANNSMI~1. It stands in %TEMP%.
func matchShortName(text string, at int, name string) (end int, ok bool) {
	const stemLength = 6
	for i, kept := 0, 0; i < len(name) && kept < stemLength; i++ {
		if name[i] == '.' && i == strings.LastIndexByte(name, '.') {
			break
		}
		if name[i] == ' ' || name[i] == '.' || name[i] >= utf8.RuneSelf {
			continue
		}
		if at >= len(text) || !strings.EqualFold(text[at:at+1], name[i:i+1]) {
			return 0, false
		}
		at, kept = at+1, kept+1
	}
	if !strings.HasPrefix(text[at:], "~") || !digits.at(text, at+1) {
		return 0, false
	}
	end = digits.skip(text, at+1)
	if extension := path.Ext(name); extension != "" {
		return matchName(text, end, extension[:min(len(extension), len(".abc"))])
	}
	return end, true
}

// pathStart takes in what belongs to a path before its first separator: a drive, and a URI's scheme and host.
// whole is false if the folder turned up in the middle of some other path.
func (f folder) pathStart(text string, start int) (from int, whole bool) {
	reach := max(0, start-200)
	before := lowerASCII(text[reach:start])
	if f.drive != "" {
		for _, drive := range []string{"/mnt/?", "/cygdrive/?", "/?%3a", "/?:", `\\?\?:`, "?%3a", "?:", "/?"} {
			at := strings.LastIndexByte(drive, '?')
			if rest, ok := strings.CutSuffix(before, drive[:at]+f.drive+drive[at+1:]); ok {
				before = rest
				break
			}
		}
	}
	if at := strings.LastIndex(before, "vscode-remote://"); at >= 0 && !strings.ContainsAny(before[at+len("vscode-remote://"):], "/ \n") {
		before = before[:at]
	}
	before = strings.TrimSuffix(strings.TrimSuffix(before, "file://"), "file%3a%2f%2f")
	inPath := nameBytes.at(before, len(before)-1) || hasAnySuffix(before, "/", "~", "}", "*") ||
		text[start] == '\\' && strings.HasSuffix(before, ":")
	return reach + len(before), !inPath || hasAnySuffix(before, `\n`, `\t`, `\r`, "\n-", " -i", " -l", " -c") || before == "-"
}

// replaceDashed hides a home folder in the names that tools make from paths, such as Users-ann-code-app.
func (f folder) replaceDashed(text string) view {
	if len(f.parts) < 2 || !strings.Contains(text, "-") {
		return view{text: text}
	}
	name := strings.Join(f.parts, "/")
	words := strings.FieldsFunc(name, func(char rune) bool { return char >= 0x80 || !alnums[char] })
	if len(words) < 2 {
		return view{text: text}
	}
	_, rest, _ := strings.Cut(name, words[0])
	edit := editor{source: text}
	for first := range occurrences(text, words[0]+"-") {
		if first.start < edit.copied || alnums.at(text, first.start-1) {
			continue
		}
		if end, ok := matchDashed(text, first.end-1, rest, words[1:]); ok && !alnums.at(text, end) {
			edit.replace(span{first.start, end}, "~")
		}
	}
	return edit.view()
}

// matchDashed finds the words of a name, no further apart than they are in it. Some tools make dashes of a letter outside
// ASCII, and some keep it.
func matchDashed(text string, at int, name string, words []string) (end int, ok bool) {
	for _, word := range words {
		between, rest, _ := strings.Cut(name, word)
		name = rest
		gap := at
		for at < min(len(text), gap+len(between)) && (text[at] == '-' || text[at] >= utf8.RuneSelf) {
			at++
		}
		if at == gap || !strings.HasPrefix(text[at:], word) {
			return 0, false
		}
		at += len(word)
	}
	return at, true
}
