package blame

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/shellsyntax"
)

// script is what a shell command says that it does to files and to git. Nothing is run, and nothing is guessed: a
// file whose name or text depends on a variable or another program is left out.
type script struct {
	edits    []Edit
	commits  bool
	messages []string
	// folder is where the last cd went, and lost means that this is not known.
	folder string
	lost   bool
}

// readCommand starts in the folder that the call names.
func readCommand(tool *chat.Tool) (s script) {
	if worthParsing(tool.Command) {
		s.folder = location.Slashed(tool.WorkingFolder())
		s.readInOwnShell(parseShell(tool.Command))
	}
	return s
}

// worthParsing spares the parser the commands that only build, test and look.
func worthParsing(command string) bool {
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(command, word) })
	}
	return holds("tee", "sed", "rm", "commit", "cherry-pick", "revert") || holds(">") && holds("cat", "echo", "printf")
}

// parseShell gives nothing for a command that no shell would run.
func parseShell(command string) []*syntax.Stmt {
	file, err := shellsyntax.Parse(command)
	if err != nil {
		return nil
	}
	return file.Stmts
}

// readInOwnShell is readAll for statements whose cd ends with them.
func (s *script) readInOwnShell(statements []*syntax.Stmt) *string {
	defer func(folder string, lost bool) { s.folder, s.lost = folder, lost }(s.folder, s.lost)
	return s.readAll(statements)
}

// readAll returns the statements' output, if all of it is known.
func (s *script) readAll(statements []*syntax.Stmt) *string {
	var output strings.Builder
	known := true
	for _, statement := range statements {
		if text := s.read(statement, nil); text != nil {
			output.WriteString(*text)
		} else {
			known = false
		}
	}
	if !known {
		return nil
	}
	return new(output.String())
}

// read takes in a statement with its input, and returns its output. Either is nil where it is unknown.
func (s *script) read(statement *syntax.Stmt, input *string) (output *string) {
	for _, redirect := range statement.Redirs {
		if text, known := hereDocument(redirect); known {
			input = &text
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if first := s.read(command.X, input); command.Op == syntax.Pipe {
			output = s.read(command.Y, first)
		} else if command.Op == syntax.AndStmt {
			s.read(command.Y, nil)
		} else {
			s.readConditional([]*syntax.Stmt{command.Y})
		}
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			s.readConditional(clause.Then)
		}
	case *syntax.Subshell:
		output = s.readInOwnShell(command.Stmts)
	case *syntax.Block:
		output = s.readAll(command.Stmts)
	case *syntax.CallExpr:
		output = s.call(command.Args, input)
	}
	for _, redirect := range statement.Redirs {
		writes := redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut || redirect.Op == syntax.RdrClob
		if name, known := literal(redirect.Word); writes && known && output != nil && (redirect.N == nil || redirect.N.Value == "1") {
			s.write(name, *output)
			return nil
		}
	}
	return output
}

// readConditional takes in statements that may not have run. Text that they write speaks for itself where it is found,
// but a deletion has no text.
func (s *script) readConditional(statements []*syntax.Stmt) {
	inner := script{folder: s.folder, lost: s.lost}
	inner.readAll(statements)
	s.edits = append(s.edits, slices.DeleteFunc(inner.edits, Edit.deletes)...)
	s.lost = s.lost || inner.lost || inner.folder != s.folder
}

func (s *script) call(words []*syntax.Word, input *string) (output *string) {
	var program string
	var flags, operands []string
	whole := true
	for i, word := range words {
		text, known := literal(word)
		switch whole = whole && known; {
		case i == 0:
			program = path.Base(text)
		case strings.HasPrefix(text, "-") && !strings.ContainsAny(text, " \n"):
			flags = append(flags, text)
		default:
			operands = append(operands, text)
		}
	}
	switch {
	case program == "cd":
		if s.lost = s.lost || !whole || len(operands) != 1 || len(s.folder) > location.LongestFollowed; !s.lost {
			s.folder = s.resolve(operands[0])
		}
	case program == "git":
		s.git(flags, operands)
	case !whole:
	case program == "cat" && len(operands) == 0:
		return input
	case program == "tee" && input != nil:
		for _, name := range operands {
			s.write(name, *input)
		}
		return input
	case program == "echo":
		return echoed(flags, operands)
	case program == "printf" && len(operands) > 0:
		return printed(operands[0], operands[1:])
	case program == "rm":
		s.remove(flags, operands)
	case program == "sed" && hasFlag(flags, "i", "--in-place"):
		s.substitute(slices.DeleteFunc(operands, func(operand string) bool { return operand == "" }))
	case slices.Contains([]string{"sh", "bash", "zsh"}, program) && hasFlag(flags, "c", "") && len(operands) > 0:
		return s.readInOwnShell(parseShell(operands[0]))
	}
	return nil
}

func (s *script) git(flags, operands []string) {
	// The first operand may be the value of -C or -c.
	at := slices.IndexFunc(operands[:min(len(operands), 3)], func(word string) bool {
		return slices.Contains([]string{"commit", "cherry-pick", "revert", "rm"}, word)
	})
	switch {
	case at < 0:
	case operands[at] != "rm":
		s.commits = true
		if operands[at] == "commit" && at+1 < len(operands) {
			s.messages = append(s.messages, operands[at+1])
		}
	case at == 0 && !hasFlag(flags, "n", "--dry-run"):
		s.remove(flags, operands[1:])
	}
}

func (s *script) resolve(name string) string {
	if location.IsRooted(name) {
		return name
	}
	return path.Join(s.folder, name)
}

func (s *script) add(name, diff string) {
	if name != "" && !strings.HasPrefix(name, "/dev/") && !strings.ContainsAny(name, "*?~") && (!s.lost || location.IsRooted(name)) {
		s.edits = append(s.edits, Edit{Path: s.resolve(name), Diff: diff})
	}
}

func (s *script) remove(flags, names []string) {
	diff := ""
	if hasFlag(flags, "rR", "--recursive") {
		diff = recursiveDeletion
	}
	for _, name := range names {
		s.add(name, diff)
	}
}

func (s *script) write(name, text string) {
	diff := fmt.Appendf(nil, "@@ -0,0 +1,%d @@\n", strings.Count(text, "\n"))
	for each := range strings.Lines(text) {
		diff = append(append(diff, '+'), each...)
	}
	s.add(name, string(diff))
}

func hereDocument(redirect *syntax.Redirect) (text string, known bool) {
	switch {
	case redirect.Op == syntax.WordHdoc:
		text, known = literal(redirect.Word)
		return text + "\n", known
	case redirect.Hdoc == nil:
		return "", false
	case redirect.Word.Lit() == "" || strings.Contains(redirect.Word.Lit(), `\`):
		return redirect.Hdoc.Lit(), true
	}
	// A variable or a command costs only the line that it is in.
	text, err := expand.Document(&expand.Config{CmdSubst: func(io.Writer, *syntax.CmdSubst) error { return nil }}, redirect.Hdoc)
	return text, err == nil
}

// literal gives a word's text, if the command spells it out. That includes the idiom "$(cat <<EOF ...)".
func literal(word *syntax.Word) (text string, known bool) {
	if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\~{`) {
		return plain, true
	}
	known = true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if len(node.Stmts) == 1 && len(node.Stmts[0].Redirs) == 1 {
				text, _ = hereDocument(node.Stmts[0].Redirs[0])
			}
			known = false
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ProcSubst, *syntax.ExtGlob:
			known = false
		}
		return known
	})
	if !known {
		return text, text != ""
	}
	fields, err := expand.Fields(new(expand.Config), word)
	if err != nil || len(fields) != 1 {
		return "", false
	}
	return fields[0], true
}
