package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// mostName is the length of a name, in characters.
const mostName = 60

// spellings gives one name to a task that can be started in two ways.
var spellings = map[string]string{
	"npm run test": "npm test", "pnpm run": "pnpm", "yarn run": "yarn", "composer run": "composer", "mise": "mise run", "turbo": "turbo run",
}

// recognise gives nil for a call that is no check.
func recognise(words []word) *check {
	program, args := programOf(words[0].value), lists.Map(words[1:], func(w word) string { return w.value })
	found := recogniseTool(program, args)
	if found == nil {
		found = recogniseScript(words[0].value, args)
	}
	if found != nil {
		found.name = chat.Excerpt(found.name, mostName)
	}
	return found
}

func recogniseTool(program string, args []string) *check {
	if !programs[program] {
		return nil
	}
	if program == "npm" && len(args) > 0 && args[0] == "t" {
		args[0] = "test"
	}
	name, args, within := toolAt(program, args)
	t, found := tools[name]
	if !found {
		return nil
	}
	c, operands, works := t.read(args)
	if !works {
		return nil
	}
	c.name, c.options = name, append(c.options, within...)
	if t.tasks > 0 {
		var tasks []string
		builds := t.alone && !slices.ContainsFunc(operands, func(operand string) bool { return !strings.Contains(operand, "=") })
		tasks, operands = t.tasksAmong(program, operands)
		if len(tasks) == 0 && !builds || name == "npm" && tasks[0] == "ci" {
			return nil
		}
		c.name = strings.Join(append([]string{cmp.Or(spellings[name], name)}, tasks...), " ")
		c.name = cmp.Or(spellings[c.name], c.name)
	} else if len(operands) > 0 && has("vitest phpstan", name) && has("run analyse analyze", operands[0]) {
		operands = operands[1:]
	}
	c.aimAt(operands, program == "go" || program == "golangci-lint" || program == "bazel")
	return &c
}

// toolAt gives the longest name of a tool that a call starts with, the other arguments, and the workspace of yarn.
func toolAt(program string, args []string) (name string, rest, within []string) {
	if program == "yarn" && len(args) > 2 && args[0] == "workspace" {
		within, args = args[:2], args[2:]
	}
	name, rest = program, args
	longer, left := program, args
	for i, taken := 0, 0; i < len(left) && taken < 2; i++ {
		switch arg := left[i]; {
		case arg == "-C" || has(tools[program].valued, arg+"="):
			i++
		case strings.IndexAny(arg, "-+") != 0:
			longer, left = longer+" "+strings.TrimSuffix(arg, "-script"), slices.Concat(left[:i], left[i+1:])
			if _, found := tools[longer]; found {
				name, rest = longer, left
			}
			i, taken = i-1, taken+1
		}
	}
	return name, rest, within
}

// read sorts the arguments. Works is false if they ask for something other than a check.
func (t tool) read(args []string) (c check, operands []string, works bool) {
	if works = t.needs == ""; t.alone {
		args = unclustered(args)
	}
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if len(flag) > 2 && strings.HasPrefix(flag, "-j") && strings.Trim(flag[2:], "0123456789") == "" {
			continue
		}
		isFlag, off := strings.HasPrefix(flag, "-"), value == "false"
		if (isFlag || len(operands) == 0) && !off && (has(t.idle, flag) || has(everyTool.idle, flag)) {
			return c, nil, false
		}
		if !isFlag {
			operands = append(operands, args[i])
			continue
		}
		works = works || has(t.needs, flag)
		c.lenient = c.lenient || !off && (has(t.lenient, flag) || has(everyTool.lenient, flag))
		list, valued := t.listFor(&c, flag)
		if valued && !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") && (flag != "-j" || !namesCheck(args[i+1])) {
			i++
			value = args[i]
		}
		c.lenient = c.lenient || list == &c.filters && value == "^$"
		if list != nil && flag != "--" {
			*list = append(*list, flag+"="+value)
		}
	}
	return c, operands, works
}

var cluster = regexp.MustCompile(`^-[A-Za-z]{2,}$`)

// unclustered reads -sn as -s -n.
func unclustered(args []string) (single []string) {
	for _, arg := range args {
		if !cluster.MatchString(arg) {
			single = append(single, arg)
			continue
		}
		for _, letter := range arg[1:] {
			single = append(single, "-"+string(letter))
		}
	}
	return single
}

// listFor says where in a check a flag belongs, which is nowhere for a quiet one.
func (t tool) listFor(c *check, flag string) (list *[]string, valued bool) {
	for _, kind := range []struct {
		flags string
		list  *[]string
	}{
		{t.valued, &c.options}, {t.filters, &c.filters}, {t.extras, &c.extras}, {t.quiet, nil}, {everyTool.filters, &c.filters}, {everyTool.quiet, nil},
	} {
		if valued = has(kind.flags, flag+"="); valued || has(kind.flags, flag) {
			return kind.list, valued
		}
	}
	return &c.options, false
}

// tasksAmong parts the tasks that check from the other operands.
func (t tool) tasksAmong(program string, operands []string) (tasks, others []string) {
	for i, operand := range operands {
		switch {
		case i >= t.tasks || strings.Contains(operand, "="):
			others = append(others, operand)
		case namesCheck(operand), program == "mvn" && has("package install", operand), t.alone && operand == "all":
			tasks = append(tasks, operand)
		case operand != "clean":
			others = append(others, operand)
		}
	}
	return tasks, others
}

var nameWord = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z][A-Z0-9]*`)

func wordsOf(name string) []string {
	return lists.Map(nameWord.FindAllString(name, -1), strings.ToLower)
}

// namesCheck judges a task or a script by its name, such as test:ci or testDebugUnitTest.
func namesCheck(name string) bool {
	if len(name) > mostName || strings.ContainsAny(name, " .") {
		return false
	}
	words := wordsOf(name)
	return slices.ContainsFunc(words, func(word string) bool { return checkWords[word] }) &&
		!slices.ContainsFunc(words, func(word string) bool { return errandWords[word] })
}

// recogniseScript knows a project's own scripts by their names.
func recogniseScript(file string, args []string) *check {
	if has(shells+" node tsx bun ruby", programOf(file)) {
		at := slices.IndexFunc(args, func(arg string) bool { return !has("-x -e -eu -ex -Itest", arg) })
		if at < 0 {
			return nil
		}
		file, args = args[at], args[at+1:]
	}
	file = path.Clean(location.Slashed(file))
	name, folder, suffix := path.Base(file), path.Base(path.Dir(file)), path.Ext(file)
	stem := strings.ReplaceAll(strings.TrimSuffix(name, suffix), ".", "-")
	isShell, isCode := has(".sh .bash .ps1 .bat .cmd", suffix), has(".py .js .mjs .cjs .ts .rb", suffix)
	kept := has("script scripts tools hack ci .ci", folder) || path.Dir(file) == "bin"
	switch {
	case has("tmp temp $tmpdir", strings.ToLower(folder)) || strings.HasPrefix(file, "-") || !isShell && !isCode && suffix != "":
		return nil
	case has("ci .ci test tests e2e", folder) && has("run all", stem):
		name = folder + "/" + name
	case !namesCheck(stem):
		return nil
	case !isShell && !kept && (!isCode || !slices.ContainsFunc(wordsOf(stem), func(word string) bool { return has("test tests spec", word) })):
		return nil
	}
	c, operands, works := tool{}.read(args)
	if !works {
		return nil
	}
	// What a script makes of its operands is not known, so a run without them is not taken to cover one with them.
	c.name, c.options, c.targets = name, slices.Concat(c.options, operands, []string{folder}), []string{everything}
	return &c
}

var subcommand = regexp.MustCompile(`^[a-z][a-z:-]*$`)

// otherName is the short name of a call that is no check.
func otherName(program string, args []word) string {
	name := program
	for i, arg := range args {
		if !programs[program] && !has("git gh docker pip", program) || !subcommand.MatchString(arg.value) || i > 0 && args[i-1].value != "run" {
			break
		}
		name += " " + arg.value
	}
	return chat.Excerpt(name, mostName)
}
