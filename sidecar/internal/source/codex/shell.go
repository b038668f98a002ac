package codex

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/shellsyntax"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
	"backstory/sidecar/internal/source/internal/unified"
)

var (
	commandFields = []string{"cmd", "command", "input"}
	folderFields  = []string{"workdir", "cwd", "working_directory"}
)

// describeCommand gives the working folder as "cwd", and only where it is not the chat's own.
func (s *session) describeCommand(c *call, arguments rawjson.Members) {
	c.Command = commandOf(arguments.First(commandFields...))
	folder := resolve(s.Folder, pathOf(arguments.First(folderFields...)))
	files, doesMore := patchesInScript(c.Command, folder)
	if c.files = files; len(files) > 0 && !doesMore {
		c.Name, c.Kind, c.Command = toolPatch, chat.ToolEdit, ""
		return
	}
	arguments = lists.Filter(arguments, func(field rawjson.Member) bool { return !slices.Contains(folderFields, field.Name) })
	if folder != "" && (len(s.Folders) == 0 || location.Parse(folder) != location.Parse(s.Folders[0])) {
		arguments = append(arguments, rawjson.Member{Name: "cwd", Value: rawjson.Quote(folder)})
	}
	c.Arguments = tooltext.Arguments(arguments, func(name string) bool { return c.Command != "" && slices.Contains(commandFields, name) })
}

var (
	shellProgram = regexp.MustCompile(`(?i)(?:^|[/\\])(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$`)
	scriptFlag   = regexp.MustCompile(`(?i)^(?:-[il]*c|-command|/c)$`)
)

// commandOf gives the script that a shell was handed, or else the words as one would type them.
func commandOf(command rawjson.Value) string {
	words := command.Lines()
	if count := len(words); count >= 3 && shellProgram.MatchString(words[0]) && scriptFlag.MatchString(words[count-2]) {
		return words[count-1]
	}
	return command.Text() + strings.Join(lists.Map(words, quoted), " ")
}

var plainWord = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

const patchStart = "*** Begin Patch"

// patchesInScript finds what a command hands to apply_patch, and tells whether it does more than go there and do so.
func patchesInScript(command, folder string) (files []unified.FilePatch, doesMore bool) {
	if !strings.Contains(command, patchStart) {
		return nil, true
	}
	parsed, err := shellsyntax.Parse(command)
	if err != nil {
		return nil, true
	}
	patches := 0
	syntax.Walk(parsed, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		giver, words := statement, wordsOf(statement)
		if pair, ok := statement.Cmd.(*syntax.BinaryCmd); ok && pair.Op == syntax.Pipe {
			giver, words = pair.X, wordsOf(pair.Y)
		} else if ok && pair.Op == syntax.AndStmt {
			return true
		}
		switch {
		case len(words) == 2 && words[0] == "cd":
			if next := resolve(folder, words[1]); len(next) <= location.LongestFollowed {
				folder = next
			} else {
				doesMore = true // so that the command is kept, and shows where it went
			}
		case len(words) > 0 && (words[0] == toolPatch || words[0] == "applypatch"):
			files, patches = append(files, parsePatch(inputOf(giver, command), folder)...), patches+1
			return false
		default:
			doesMore = true
		}
		return true
	})
	return files, doesMore || patches > 1
}

// wordsOf gives those of a simple command. One that only a running shell knows is empty.
func wordsOf(statement *syntax.Stmt) []string {
	simple, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	return lists.Map(simple.Args, func(word *syntax.Word) string {
		if !isLiteral(word.Parts, "~{") {
			return ""
		}
		fields, _ := expand.Fields(&expand.Config{}, word) // only an expansion can fail
		return strings.Join(fields, " ")
	})
}

// isLiteral is told the characters that a shell expands outside quotes.
func isLiteral(parts []syntax.WordPart, expanded string) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return strings.ContainsAny(part.Value, expanded)
		case *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !isLiteral(part.Parts, "")
		default:
			return true
		}
	})
}

// inputOf is a statement's here-document as it was written, which is how Codex takes it, or else its last word.
func inputOf(statement *syntax.Stmt, command string) string {
	for _, redirect := range statement.Redirs {
		if text := redirect.Hdoc; text != nil && text.Pos().Offset() <= text.End().Offset() && int(text.End().Offset()) <= len(command) {
			return command[text.Pos().Offset():text.End().Offset()]
		}
	}
	if words := wordsOf(statement); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}
