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
)

const longestPath = 1024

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

// pathsIn gives a relative path also as it reads in the folder that a command starts in, and after each cd before it.
func pathsIn(text, start, home string) (paths []string) {
	unquote := strings.NewReplacer(`"`, "", "'", "", `\ `, " ", "${HOME}", home, "$HOME", home, "~/", home+"/")
	folder := location.Location("").Resolve(unquote.Replace(start))
	previous := ""
	for _, word := range shellWord.FindAllString(text, -1) {
		word = unquote.Replace(word)
		for _, part := range pathPart.FindAllString(word, -1) {
			for _, path := range lists.Distinct(append(strings.Fields(part), part)) {
				if path = shortFlag.ReplaceAllString(path, ""); len(path) < longestPath && (folder != "" || strings.ContainsAny(path, `/\`)) {
					paths = append(paths, path, string(folder.Resolve(path)))
				}
			}
		}
		if previous == "cd" || previous == "pushd" {
			if next := folder.Resolve(word); len(next) < longestPath {
				folder = next
			}
		}
		previous = word
	}
	return paths
}
