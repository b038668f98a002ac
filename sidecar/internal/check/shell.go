package check

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// call is one program that a command runs.
type call struct {
	name, text string
	// check is nil for any other program.
	check *check
	bearing
	folder, program string
	args            []string
	effect          effect
}

// bearing is what the status of the whole command says of one part of it.
type bearing struct {
	// proven means that a zero shows that the part ran and succeeded.
	proven bool
	// suspect means that any other status may be the part's.
	suspect bool
}

func (b bearing) onlySuspect() bearing { return bearing{suspect: b.suspect} }

// position is where in a command a statement stands.
type position struct {
	// own is the bearing of the statement's status, and exit that of its shell's.
	own, exit bearing
	// tested means that set -e does not apply, as on the left of &&.
	tested bool
}

// shell is the state that a subshell copies.
type shell struct {
	source, folder    string
	errexit, pipefail bool
	// mayHaveLeft means that the shell may have ended with a zero before it came this far.
	mayHaveLeft bool
	depth       int
	calls       *[]call
}

// These bound the parser's stack, and the work that nesting multiplies.
const (
	mostBytes    = 256 << 10
	mostBrackets = 500
	mostShells   = 16
	mostText     = 2000
)

func callsIn(command, folder string) (calls []call) {
	shell{folder: moved(".", folder), calls: &calls}.script(command, bearing{proven: true, suspect: true})
	return calls
}

// script reads as far as the text parses. What does not may be for another kind of shell, so its status says nothing.
func (s shell) script(source string, own bearing) {
	s.source = readable(source)
	var statements []*syntax.Stmt
	whole := len(s.source) == len(source)
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(s.source)) {
		if whole = whole && err == nil; err == nil {
			statements = append(statements, statement)
		}
	}
	if !whole {
		own = bearing{}
	}
	s.subshell(statements, position{own: own})
}

// readable cuts a command where it gets too long or too deep.
func readable(source string) string {
	depth := 0
	for i := range len(source) {
		switch source[i] {
		case '(', '{', '[':
			depth++
		case ')', '}', ']':
			depth = max(depth-1, 0)
		}
		if depth > mostBrackets || i == mostBytes {
			return source[:i]
		}
	}
	return source
}

func (s shell) subshell(statements []*syntax.Stmt, at position) {
	if s.depth++; s.depth <= mostShells {
		at.exit = at.own
		s.list(statements, at)
	}
}

func (s *shell) list(statements []*syntax.Stmt, at position) {
	for i, statement := range statements {
		if i == len(statements)-1 || s.passesOnStatus(statements[i+1]) && at.own == at.exit {
			s.statement(statement, at)
		} else {
			s.ignored(statement, at)
		}
	}
}

// ignored reads a statement whose status nothing looks at. It still counts if a failure ends the shell.
func (s *shell) ignored(statement *syntax.Stmt, at position) {
	binary, _ := statement.Cmd.(*syntax.BinaryCmd)
	block, _ := statement.Cmd.(*syntax.Block)
	stops := s.errexit && !at.tested && !statement.Background
	switch {
	case block != nil && !statement.Background && !statement.Negated:
		for _, inner := range block.Stmts {
			s.ignored(inner, at)
		}
		return
	case stops && binary != nil && binary.Op == syntax.AndStmt:
		// Set -e spares all of a chain but its last command, which may never be reached.
		s.statement(binary.X, position{exit: at.exit, tested: true})
		at.own, at.exit, statement = at.exit.onlySuspect(), at.exit.onlySuspect(), binary.Y
	case stops:
		at.own = at.exit
	default:
		at.own = bearing{}
	}
	s.statement(statement, at)
}

func (s *shell) statement(statement *syntax.Stmt, at position) {
	if statement.Background || statement.Coprocess || statement.Disown {
		s.subshell([]*syntax.Stmt{{Cmd: statement.Cmd}}, position{})
		return
	}
	if statement.Negated {
		at = position{tested: true}
	}
	switch command := statement.Cmd.(type) {
	case nil, *syntax.FuncDecl:
	case *syntax.CallExpr:
		s.call(command, at.own)
		if s.spellsText(statement) {
			*s.calls = append(*s.calls, call{folder: s.folder, effect: spells})
		}
	case *syntax.BinaryCmd:
		s.binary(command, at)
	case *syntax.Block:
		s.list(command.Stmts, at)
	case *syntax.Subshell:
		s.subshell(command.Stmts, at)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(command.Stmt, at)
		}
	case *syntax.DeclClause:
		s.inside(command)
	default:
		s.inside(command)
		*s.calls = append(*s.calls, call{name: "…", text: "…", bearing: at.own, folder: s.folder})
	}
}

// spellsText is true for a here-document, and for an echo into a file.
func (s *shell) spellsText(statement *syntax.Stmt) bool {
	program, _, _ := strings.Cut(s.text(statement.Cmd), " ")
	return slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		return r.Hdoc != nil && program != "git" || has("echo printf", program) && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut)
	})
}

func (s *shell) binary(command *syntax.BinaryCmd, at position) {
	left := position{own: at.own, exit: at.exit, tested: true}
	switch command.Op {
	case syntax.AndStmt:
		s.statement(command.X, left)
		// Unless a zero proves the chain, the right side may not have run.
		at.exit.proven = at.exit.proven && at.own.proven
		s.statement(command.Y, at)
	case syntax.OrStmt:
		if s.exitsWithFailure(command.Y) {
			left.own = bearing{at.own.proven || at.exit.proven, at.exit.suspect}
			s.statement(command.X, left)
			s.subshell([]*syntax.Stmt{command.Y}, position{})
			return
		}
		s.statement(command.X, position{tested: true})
		s.statement(command.Y, position{at.own.onlySuspect(), at.exit.onlySuspect(), at.tested})
	default:
		if left.tested = at.tested; !s.pipefail {
			left.own = bearing{}
		}
		first, second := *s, *s
		left.exit, at.exit = left.own, at.own
		first.statement(command.X, left)
		second.statement(command.Y, at)
	}
}

// inside reads the statements of a loop, a condition or a substitution, whose own statuses are lost.
func (s *shell) inside(node syntax.Node) {
	if s.depth++; s.depth <= mostShells {
		syntax.Walk(node, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.CmdSubst:
				s.subshell(node.Stmts, position{})
			case *syntax.ProcSubst:
				s.subshell(node.Stmts, position{})
			case *syntax.Stmt:
				s.statement(node, position{})
			default:
				return true
			}
			return false
		})
	} else {
		s.mayHaveLeft = true
	}
	s.depth--
}

var (
	failingExit = regexp.MustCompile(`^exit [1-9]\d?$`)
	passingExit = regexp.MustCompile(`^exit( "?\$\?"?)?$`)
)

// plain is the text of a statement that is one short call, or else empty.
func (s *shell) plain(statement *syntax.Stmt) string {
	if command, ok := statement.Cmd.(*syntax.CallExpr); ok && len(command.Args) <= 2 && !statement.Background && !statement.Negated {
		return s.text(command)
	}
	return ""
}

func (s *shell) passesOnStatus(statement *syntax.Stmt) bool {
	return passingExit.MatchString(s.plain(statement))
}

// exitsWithFailure is true for the right side of `|| exit` and of `|| { echo no; exit 1; }`.
func (s *shell) exitsWithFailure(statement *syntax.Stmt) bool {
	if block, ok := statement.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return failingExit.MatchString(s.plain(block.Stmts[len(block.Stmts)-1]))
	}
	return s.passesOnStatus(statement) || failingExit.MatchString(s.plain(statement))
}

// trivial programs are not taken for the cause of a failure.
var trivial = setOf(`: true echo printf pwd popd export unset source . mkdir touch rm sleep date clear cat tee head tail wc sort
	uniq cut tr chmod umask ulimit nvm`)

func (s *shell) call(command *syntax.CallExpr, own bearing) {
	own.proven = own.proven && !s.mayHaveLeft
	inner := unwrap(lists.Map(command.Args, s.word))
	if inner.blind {
		own = bearing{}
	}
	folder := moved(s.folder, inner.folder)
	if script, found := inner.script(); found {
		child := shell{folder: folder, depth: s.depth, calls: s.calls}
		child.set(inner.words[1:])
		child.script(script, own)
		return
	}
	s.inside(command)
	if len(inner.words) == 0 {
		return
	}
	program, args := programOf(inner.words[0].value), inner.words[1:]
	text := chat.Excerpt(strings.Join(lists.Map(inner.words, func(w word) string { return w.text }), " "), mostText)
	c := call{text: text, check: recognise(inner.words), folder: folder, program: program, args: lists.Map(args, func(w word) string { return w.value })}
	for program == "git" && len(c.args) > 1 && has("-C -c", c.args[0]) {
		if c.args[0] == "-C" {
			c.folder = moved(c.folder, c.args[1])
		}
		c.args = c.args[2:]
	}
	c.effect = effectOf(program, c.args)
	switch {
	case c.check != nil:
		c.check.folder, c.check.within = folder, inner.within
		c.check.extras = append(c.check.extras, s.switches(command.Assigns)...)
		c.name, c.bearing = c.check.name, bearing{own.proven && !c.check.lenient, own.suspect}
	case slices.Contains([]string{"cd", "pushd", "set-location"}, program) && len(args) > 0:
		s.folder = moved(s.folder, args[len(args)-1].value)
	case program == "set":
		s.set(args)
	case program == "exit" || program == "return":
		s.mayHaveLeft = s.mayHaveLeft || !failingExit.MatchString(text)
	case program == "trap":
		s.mayHaveLeft = s.mayHaveLeft || slices.ContainsFunc(args, func(w word) bool { return strings.Contains(w.value, "exit") })
	case !trivial[program]:
		c.name, c.bearing = otherName(program, args), own
	}
	*s.calls = append(*s.calls, c)
	s.mayHaveLeft = s.mayHaveLeft || s.text(command.Args[0]) == "exec"
}

var harmless = regexp.MustCompile(`^CI=|^\w*(CACHE|COLOR|PATH|DEBUG|LOG|TMP|TERM)\w*=`)

// switches are the variables that may turn more of a check on, as INTEGRATION=1 does.
func (s *shell) switches(assigns []*syntax.Assign) []string {
	return slices.DeleteFunc(lists.Map(assigns, func(a *syntax.Assign) string { return s.text(a) }), harmless.MatchString)
}

// set follows the options of the builtin, or of a shell that is started.
func (s *shell) set(args []word) {
	on := false
	for _, arg := range args {
		switch value := arg.value; {
		case value == "pipefail":
			s.pipefail = on
		case value == "errexit":
			s.errexit = on
		case shortFlags.MatchString(value):
			if on = value[0] == '-'; strings.Contains(value, "e") {
				s.errexit = on
			}
		}
	}
}

var shortFlags = regexp.MustCompile(`^[-+][a-zA-Z]+$`)
