package link

import (
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// These are loose on purpose: the text may be of any shell, or JSON, and a word that is no path leads nowhere.
var (
	shellWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()"'])+`)
	// pathPart takes a path out of name=path, path:line or from:to.
	pathPart  = regexp.MustCompile(`file://[^\s,}]+|(?:\b[A-Za-z]:[\\/])?[^=,:{}\[\]\n]+`)
	shortFlag = regexp.MustCompile(`^-[A-Za-z]`)
	grepHit   = regexp.MustCompile(`(?m)^(?:[A-Za-z]:\\|/|\.\./)[^:\n]+:`)
	// windowsHome is the home folder to PowerShell, cmd and Git Bash.
	windowsHome = regexp.MustCompile(`(?i)\$(?:env:)?USERPROFILE|\$\{(?:env:)?USERPROFILE\}|%USERPROFILE%`)
	// unixDrive is a drive to Git Bash, WSL and Cygwin.
	unixDrive = regexp.MustCompile(`^(?:/mnt|/cygdrive)?/([A-Za-z])(?:/|$)`)
)

var changesFolder = lists.Set([]string{"cd", "pushd", "chdir", "sl", "set-location", "push-location"})

// PathsNamedBy returns what can be a path in a call's command and arguments, and the files in which a search found text.
func PathsNamedBy(tool *chat.Tool, home string) []string {
	var found string
	switch tool.Kind {
	case chat.ToolSearch:
		found = tool.Output
	case chat.ToolShell:
		found = strings.Join(grepHit.FindAllString(tool.Output, -1), "\n")
	default:
	}
	outside := lists.Filter(pathsIn(found, "", home), func(path string) bool { return location.IsRooted(path) || strings.HasPrefix(path, "..") })
	arguments := strings.NewReplacer(`\\`, `\`, `\"`, " ").Replace(tool.Arguments)
	return slices.Concat(pathsIn(tool.Command, tool.WorkingFolder(), home), pathsIn(arguments, "", home), outside)
}

// pathsIn reads a text as written, and on Windows also as its shells would: the chat may be of WSL or another machine.
func pathsIn(text, start, home string) []string {
	paths := pathsSpelled(text, start, home, func(path string) string { return path })
	if !location.HasDrive(home) {
		return paths
	}
	onDrive := func(path string) string { return unixDrive.ReplaceAllString(path, "$1:/") }
	return append(paths, pathsSpelled(windowsHome.ReplaceAllLiteralString(text, "$HOME"), start, home, onDrive)...)
}

// pathsSpelled gives a relative path also as it reads in the folder that a command starts in, and after each cd before it.
func pathsSpelled(text, start, home string, native func(path string) string) (paths []string) {
	unquote := strings.NewReplacer(`"`, "", "'", "", `\ `, " ", "${HOME}", home, "$HOME", home, "~/", home+"/", `~\`, home+`\`, `\\?\UNC`, `\`, `\\?\`, "")
	folder := location.Location("").Resolve(native(unquote.Replace(start)))
	moving := false
	for _, word := range shellWord.FindAllString(text, -1) {
		word = unquote.Replace(word)
		for _, part := range pathPart.FindAllString(word, -1) {
			for _, path := range lists.Distinct(append(strings.Fields(part), part)) {
				if path = native(shortFlag.ReplaceAllString(path, "")); len(path) < location.LongestFollowed && (folder != "" || strings.ContainsAny(path, `/\`)) {
					paths = append(paths, path, string(folder.Resolve(path)))
				}
			}
		}
		switch {
		case !moving:
			moving = changesFolder[strings.ToLower(word)]
		case strings.EqualFold(word, "/d") || len(word) > 1 && word[0] == '-': // an option of that command
		default:
			if next := folder.Resolve(native(word)); len(next) < location.LongestFollowed {
				folder = next
			}
			moving = false
		}
	}
	return paths
}
