package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// terminalTalk is a quoted command, a flag, a subcommand or a variable of the environment.
var terminalTalk = regexp.MustCompile("`\\S[^`]*`|[ (]--[a-z]|\\bbackstory [a-z]+|\\b[A-Z]{2,}(_[A-Z]+)+\\b")

func forEachString(t *testing.T, path string, visit func(at token.Position, text string)) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			visit(files.Position(literal.Pos()), text)
		}
		_, isField := node.(*ast.Field) // its string is a tag
		return !isField
	})
}

func TestEveryStepHasWordsForEveryFrontEnd(t *testing.T) {
	forEachString(t, "steps.go", func(at token.Position, format string) {
		message := "No luck; " + strings.ReplaceAll(format, "%s", "a.b:8") + "."
		if got, want := ForEditor(message), "No luck; "+inEditor[format]+"."; got != want || inEditor[format] == "" {
			t.Errorf("%s: the editor gets %q, and should get the words in editor.go", at, got)
		}
		for _, got := range []string{ForEditor(message), ForAgent(message)} {
			if terminalTalk.MatchString(got) {
				t.Errorf("%s: %q speaks of the terminal", at, got)
			}
		}
	})
}

func TestTheEditorsCommandsExist(t *testing.T) {
	manifest, err := os.ReadFile("../../../extension/package.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, words := range inEditor {
		for _, match := range regexp.MustCompile("“Backstory: (.*?)”").FindAllStringSubmatch(words, -1) {
			if !strings.Contains(string(manifest), `"title": "`+match[1]) {
				t.Errorf("the extension has no command %q", match[1])
			}
		}
	}
}

func TestNoMessageSpeaksOfTheTerminalExceptThroughAStep(t *testing.T) {
	// These write for the terminal itself, of a server's own arguments or in Markdown, ship nothing, or hold patterns and no messages.
	exempt := []string{"advice", "cli", "mcp", "render", "standing.go", "dev", "generate", "gittest", "redact", "check"}
	isSentence := regexp.MustCompile(`[a-z]{2,} [a-z]{2,}`).MatchString
	isSQL := regexp.MustCompile(`\b(SELECT|CREATE|INSERT|UPDATE|DELETE)\b`).MatchString
	for _, root := range []string{"..", "../../../gitlink", "../../../protocol"} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			isExempt := slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool { return slices.Contains(exempt, name) })
			if err != nil || isExempt || !strings.HasSuffix(entry.Name(), ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			forEachString(t, path, func(at token.Position, text string) {
				if found := terminalTalk.FindString(otherProgram().ReplaceAllString(text, "")); found != "" && isSentence(text) && !isSQL(text) {
					t.Errorf("%s: %q means nothing in the editor or to an agent; use a step of package advice", at, found)
				}
			})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheRestOfAMessageStays(t *testing.T) {
	for message, want := range map[string]string{
		"\"Fix `x` with --force $1\" is left out; `backstory attach 12ab`, or a tick, adds it.": "\"Fix `x` with --force $1\" is left out; tick it to add it.",
		"Lines are missing; `git fetch --unshallow` may help.":                                  "Lines are missing; “git fetch --unshallow” may help.",
	} {
		if got := ForEditor(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
