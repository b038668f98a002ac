package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// effect is what a call does to the working tree, and so to the worth of the checks around it.
type effect int

const (
	// spells out text, which Evidence.Edited may know to be an edit.
	spells effect = iota + 1
	// rewrites code in a way that no diff records.
	rewrites
	// leaves the work for other code, as to see whether a test failed before, and returns comes back to it.
	leaves
	returns
)

var (
	inPlace  = regexp.MustCompile(`^(-[a-zA-Z]{0,3}i|--in-place)`)
	baseName = regexp.MustCompile(`^((origin|upstream)/)?(main|master|trunk|develop)$|[~^]\d*$|^[0-9a-f]{7,40}$`)
)

func effectOf(program string, args []string) effect {
	given := func(flags string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return has(flags, arg) })
	}
	operands := lists.Filter(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	first, last := "", "."
	if len(operands) > 0 {
		first, last = operands[0], operands[len(operands)-1]
	}
	rewritten := false
	switch {
	case program == "sed" || program == "perl":
		rewritten = slices.ContainsFunc(args, inPlace.MatchString) && !strings.HasPrefix(last, "/tmp/")
	case program == "patch":
		rewritten = !given("--dry-run")
	case program != "git":
	case first == "stash" && given("pop apply"):
		return returns
	case first == "stash" && !given("list show drop clear"):
		return leaves
	case first == "checkout" && (given("-- .") || len(operands) > 2 && !given("-b -B")), first == "restore" && !given("--staged"):
		rewritten = true
	case (first == "checkout" || first == "switch") && baseName.MatchString(last) && !given("-b -B -c -C"):
		return leaves
	case first == "checkout" || first == "switch":
		return returns
	default:
		rewritten = has("apply revert cherry-pick", first) && !given("--check --stat --cached") || first == "reset" && given("--hard")
	}
	if rewritten && IsCode(path.Clean(last)) {
		return rewrites
	}
	return 0
}

// Reach is where one call of a command ran, and what it named there.
type Reach struct {
	// Folder is as for Evidence.Folder.
	Folder string
	// Whole is true for a check and for git, which look at the project around them.
	Whole    bool
	Operands []string
}

// ReachOf lists the calls of a command.
func ReachOf(tool *chat.Tool) []Reach {
	calls, _ := callsOf(tool)
	return lists.Map(calls, func(c call) Reach {
		return Reach{c.folder, c.check != nil || c.program == "git" && !slices.Contains(c.args, "--global"), c.args}
	})
}
