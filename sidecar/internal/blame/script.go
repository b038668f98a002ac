package blame

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"backstory/sidecar/internal/location"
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

// worthParsing spares the parser the commands that only build, test and look.
var worthParsing = regexp.MustCompile(`\b(cat|tee|echo|printf|sed|rm|git)\s`)

func readScript(command string) (s script) {
	if !worthParsing.MatchString(command) {
		return s
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return s
	}
	for _, statement := range file.Stmts {
		s.read(statement, nil)
	}
	return s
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
		}
	case *syntax.Subshell:
		folder, lost := s.folder, s.lost
		for _, inner := range command.Stmts {
			s.read(inner, nil)
		}
		s.folder, s.lost = folder, lost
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

func (s *script) call(words []*syntax.Word, input *string) (output *string) {
	var program string
	var flags, operands []string
	whole := true
	for i, word := range words {
		text, known := literal(word)
		switch whole = whole && known; {
		case i == 0:
			program = text
		case strings.HasPrefix(text, "-") && !strings.ContainsAny(text, " \n"):
			flags = append(flags, text)
		default:
			operands = append(operands, text)
		}
	}
	switch {
	case program == "cd":
		if s.lost = s.lost || !whole || len(operands) != 1; !s.lost {
			s.folder = s.resolve(operands[0])
		}
	case program == "git":
		s.git(operands)
	case !whole:
	case program == "cat" && len(operands) == 0:
		return input
	case program == "tee" && input != nil:
		for _, name := range operands {
			s.write(name, *input)
		}
		return input
	case program == "echo" && len(flags) == 0:
		return new(strings.Join(operands, " ") + "\n")
	case program == "printf" && len(operands) > 0:
		if text, used, err := expand.Format(new(expand.Config), operands[0], operands[1:]); err == nil && used == len(operands)-1 {
			return &text
		}
	case program == "rm":
		s.remove(operands)
	case program == "sed" && slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-i") }):
		s.substitute(slices.DeleteFunc(operands, func(operand string) bool { return operand == "" }))
	}
	return nil
}

func (s *script) git(operands []string) {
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
	case at == 0:
		s.remove(operands[1:])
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

func (s *script) remove(names []string) {
	for _, name := range names {
		s.add(name, "")
	}
}

func (s *script) write(name, text string) {
	diff := fmt.Appendf(nil, "@@ -0,0 +1,%d @@\n", strings.Count(text, "\n"))
	for each := range strings.Lines(text) {
		diff = append(append(diff, '+'), each...)
	}
	s.add(name, string(diff))
}

// plainSubstitution is one of sed's whose pattern is plain text. A bare dot is taken to mean itself.
var plainSubstitution = regexp.MustCompile(`^s([/|#])((?:[^\\*^$\[+?/|#\n]|\\[./])+)[/|#]((?:[^\\&/|#\n]|\\[./])+)[/|#]g?$`)

func (s *script) substitute(operands []string) {
	if len(operands) < 2 {
		return
	}
	if parts := plainSubstitution.FindStringSubmatch(operands[0]); parts != nil {
		for _, name := range operands[1:] {
			s.add(name, strings.ReplaceAll(everywhereMark+"@@ -1 +1 @@\n-"+parts[2]+"\n+"+parts[3]+"\n", `\`, ""))
		}
	}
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
	// A variable costs only the line that it is in.
	text, err := expand.Document(new(expand.Config), redirect.Hdoc)
	return text, err == nil
}

// literal gives a word's text, if the command spells it out. That includes the idiom "$(cat <<EOF ...)".
func literal(word *syntax.Word) (text string, known bool) {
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
