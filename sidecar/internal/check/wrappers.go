package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/location"
)

// wrapper is a program that runs another, and ends with its status.
type wrapper struct {
	// valued are its flags that take the next word.
	valued string
	// operands is the number of its own, such as the duration of timeout.
	operands int
	// blind means that the other may run any number of times, or that its status is lost.
	blind bool
	// onlyTools is for one that also runs a project's scripts, which are named after it.
	onlyTools bool
}

const (
	packageFlags = "--filter -F --workspace -C --dir --cwd --prefix -p --package"
	pythonFlags  = "--with --python -p --project --directory --package --extra --group --from --env-file -C"
	dockerFlags  = "-f --file -p --project-name --profile -e --env --env-file -v --volume -w --workdir -u --user --name --network --platform --mount"
)

var wrappers = byName(map[string]wrapper{
	"time, command, exec, nohup, cross-env, caffeinate, stdbuf, xvfb-run, xcrun, corepack, c8, nyc, bundle exec, rbenv exec, composer exec": {},

	"env":                                   {valued: "-u -C --chdir"},
	"sudo, nice":                            {valued: "-u -n"},
	"dotenv":                                {valued: "-e"},
	"timeout, gtimeout":                     {valued: "-s -k --signal --kill-after", operands: 1},
	"direnv exec, rustup run":               {operands: 1},
	"mise exec, mise x":                     {valued: "-C"},
	"python, coverage run":                  {valued: "-W -X --source"},
	"php":                                   {valued: "-d"},
	"xargs":                                 {valued: "-n -I -P -L", blind: true},
	"conda run, micromamba run":             {valued: "-n --name -p"},
	"npm exec":                              {valued: packageFlags + " -w"},
	"docker run, docker exec":               {valued: dockerFlags, operands: 1},
	"podman run, podman exec":               {valued: dockerFlags, operands: 1},
	"go tool, go run, yarn, yarn run, pnpm": {valued: packageFlags, onlyTools: true},

	"npx, pnpx, bunx, bun x, pnpm exec, pnpm dlx, yarn exec, yarn dlx":                 {valued: packageFlags},
	"uv run, uvx, uv tool run, poetry run, pipenv run, pipx run, pdm run, hatch run":   {valued: pythonFlags},
	"docker compose run, docker compose exec, docker-compose run, docker-compose exec": {valued: dockerFlags, operands: 1},
})

// byName gives each of the names in a key, which commas part, its own entry.
func byName[T any](grouped map[string]T) map[string]T {
	each := map[string]T{}
	for names, value := range grouped {
		for name := range strings.SplitSeq(names, ",") {
			each[strings.TrimSpace(name)] = value
		}
	}
	return each
}

// unwrapped is a call without its wrappers.
type unwrapped struct {
	words []word
	// folder is where a wrapper moved to, and within the packages of a workspace that it chose.
	folder, within string
	blind          bool
}

const mostWrappers = 8

var assignment = regexp.MustCompile(`^\w+=`)

func unwrap(words []word) unwrapped {
	u := unwrapped{words: words}
	for range mostWrappers {
		if len(u.words) == 0 || !u.peel() {
			break
		}
	}
	return u
}

// peel takes off the outermost wrapper, if there is one.
func (u *unwrapped) peel() bool {
	program := programOf(u.words[0].value)
	if program == "cmd" || program == "powershell" || program == "pwsh" {
		return u.peelWindowsShell()
	}
	name, rest := wrapperAt(program, u.words)
	w, found := wrappers[name]
	if !found {
		return false
	}
	inner := *u
	inner.blind = inner.blind || w.blind
	for i := 1; i < len(u.words); i++ {
		value := u.words[i].value
		switch flag, given, joined := strings.Cut(value, "="); {
		case has("--help --version", value) || name == "command" && has("-v -V", value) || name == "python" && value == "-c":
			return false
		case strings.HasPrefix(value, "-"):
			if !joined && has(w.valued, flag) && i+1 < len(u.words) {
				i++
				given = u.words[i].value
			}
			inner.note(flag, given, w)
		case i < rest || assignment.MatchString(value) || program == "mise" && strings.Contains(value, "@"):
		case w.operands > 0:
			w.operands--
		default:
			if w.onlyTools && !programs[programOf(value)] {
				return false
			}
			inner.words = u.words[i:]
			*u = inner
			return true
		}
	}
	return false
}

// wrapperAt gives the longest name of a wrapper that the words start with, and the position after it.
func wrapperAt(program string, words []word) (name string, rest int) {
	name, rest = program, 1
	longer := program
	for i, taken := 1, 0; i < len(words) && taken < 2; i++ {
		value := words[i].value
		if strings.HasPrefix(value, "-") {
			if has(packageFlags, value) || has(dockerFlags, value) || has(pythonFlags, value) {
				i++
			}
			continue
		}
		longer, taken = longer+" "+value, taken+1
		if _, found := wrappers[longer]; found {
			name, rest = longer, i+1
		}
	}
	return name, rest
}

func (u *unwrapped) note(flag, value string, w wrapper) {
	switch {
	case has("-C --chdir --dir --cwd --prefix --directory --project", flag):
		u.folder = moved(u.folder, value)
	case has("--filter -F --workspace -w --workdir", flag):
		u.within += " " + value
	case (flag == "--detach" || shortFlags.MatchString(flag) && strings.Contains(flag, "d")) && w.valued == dockerFlags:
		u.blind = true
	}
}

// peelWindowsShell reads what cmd or PowerShell was given as if it were for sh, and so trusts no status.
func (u *unwrapped) peelWindowsShell() bool {
	at := slices.IndexFunc(u.words, func(w word) bool { return has("/c -c -command -file", strings.ToLower(w.value)) })
	if at < 0 || at == len(u.words)-1 {
		return false
	}
	if u.words, u.blind = u.words[at+1:], true; len(u.words) == 1 {
		u.words = []word{{value: "sh"}, {value: "-c"}, u.words[0]}
	}
	return true
}

const shells = "sh bash zsh dash ksh"

// script gives the command of `bash -c`.
func (u unwrapped) script() (script string, found bool) {
	if len(u.words) == 0 || !has(shells, programOf(u.words[0].value)) {
		return "", false
	}
	for _, w := range u.words[1:] {
		switch {
		case shortFlags.MatchString(w.value):
			found = found || strings.Contains(w.value, "c")
		case !strings.HasPrefix(w.value, "--") && !has("pipefail errexit", w.value):
			return w.value, found
		}
	}
	return "", false
}

var (
	python  = regexp.MustCompile(`^(py|python[\d.]*)$`)
	aliases = map[string]string{"gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "bazelisk": "bazel", "py.test": "pytest"}
)

// programOf drops a program's folder, version and Windows suffix.
func programOf(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(path.Base(location.Slashed(name))), "@")
	if suffix := path.Ext(name); has(".exe .cmd .bat", suffix) {
		name = strings.TrimSuffix(name, suffix)
	}
	if alias := aliases[name]; alias != "" {
		return alias
	}
	if python.MatchString(name) {
		return "python"
	}
	return name
}
