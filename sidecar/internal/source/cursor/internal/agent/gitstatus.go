package agent

import (
	"regexp"
	"strings"
)

// onBranch is how git's status starts, in the languages that it is translated into.
var onBranch = []string{
	"On branch ", "Auf Branch ", "Sur la branche ", "En la rama ", "En la branca ", "Sul branch ", "No ramo ", "Na gałęzi ",
	"På grenen ", "Pada cabang ", "Üzerinde bulunulan dal: ", "Trên nhánh ", "На ветке ", "Текущая ветка: ", "На гілці ",
	"На клон ", "Στον κλάδο ", "位于分支 ", "位於分支 ", "현재 브랜치 ", "ブランチ ",
}

var rebasing = regexp.MustCompile(`(?m)^You are currently .*rebasing branch '(\S+)' on `)

// StatusBranch reads the branch from the output of git status, long or short. A detached HEAD has none.
func StatusBranch(status string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(status), "\n")
	if short, ok := strings.CutPrefix(first, "## "); ok {
		return shortStatusBranch(short)
	}
	for _, label := range onBranch {
		if name, ok := strings.CutPrefix(first, label); ok {
			return branchName(name)
		}
	}
	if match := rebasing.FindStringSubmatch(status); match != nil {
		return branchName(match[1])
	}
	return ""
}

func shortStatusBranch(line string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(line, "No commits yet on "), "...")
	return branchName(name)
}

// branchName refuses a phrase such as "HEAD (no branch)".
func branchName(text string) string {
	if words := strings.Fields(text); len(words) == 1 && words[0] != "HEAD" {
		return strings.Clone(words[0])
	}
	return ""
}
