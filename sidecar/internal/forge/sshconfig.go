package forge

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kevinburke/ssh_config"
)

const maxIncludeDepth = 5

// sshHostName resolves an alias by the user's SSH configuration, or returns it as it is.
// It does not ask `ssh -G`, which runs the commands of Match exec.
func sshHostName(home, alias string) string {
	lines := sshHostLines(home, filepath.Join(home, ".ssh", "config"), "Host *", 0)
	config, err := ssh_config.Decode(strings.NewReader(strings.Join(lines, "\n")))
	if err != nil {
		return alias
	}
	name, err := config.Get(alias, "HostName")
	if err != nil || name == "" {
		return alias
	}
	return strings.ReplaceAll(name, "%h", alias)
}

var sshDirective = regexp.MustCompile(`(?im)^[ \t]*(host|hostname|match|include)[ \t=]+([^#\r\n]+)`)

// sshHostLines reduces a file to its Host and HostName lines, with includes in place. The parser refuses a whole file
// for one Match line, and looks for includes under the account's home, whatever HOME says.
func sshHostLines(home, file, block string, depth int) []string {
	text, err := os.ReadFile(file)
	if err != nil || depth > maxIncludeDepth {
		return nil
	}
	var lines []string
	for _, directive := range sshDirective.FindAllStringSubmatch(string(text), -1) {
		words := strings.Fields(strings.ReplaceAll(directive[2], `"`, ""))
		if len(words) == 0 {
			continue
		}
		switch strings.ToLower(directive[1]) {
		case "hostname":
			lines = append(lines, block, "HostName "+words[0])
		case "host":
			block = "Host " + strings.Join(words, " ")
		case "match":
			block = matchAsHost(words)
		case "include":
			for _, included := range sshIncludes(home, words) {
				lines = append(lines, sshHostLines(home, included, block, depth+1)...)
			}
		}
	}
	return lines
}

// matchAsHost turns a Match on names alone into a Host line, and any other into one that matches nothing.
func matchAsHost(words []string) string {
	if len(words) == 2 && (strings.EqualFold(words[0], "host") || strings.EqualFold(words[0], "originalhost")) {
		return "Host " + strings.ReplaceAll(words[1], ",", " ")
	}
	return "Host !*"
}

func sshIncludes(home string, patterns []string) []string {
	var files []string
	for _, pattern := range patterns {
		if rest, found := strings.CutPrefix(pattern, "~/"); found {
			pattern = filepath.Join(home, rest)
		} else if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(home, ".ssh", pattern)
		}
		matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		files = append(files, matches...)
	}
	return files
}
