package gitlink

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mostTried keeps CheckoutsBelow quick in a folder such as /tmp.
const mostTried = 2000

// CheckoutsBelow returns the paths from dir, with slashes and in order, of the checkouts in a folder of projects.
//
// Outside a checkout those are its children, and the children of its plain folders. Inside one, a folder has projects
// only if two or more of its children are repositories of their own: not submodules, and not worktrees.
func CheckoutsBelow(dir string) []string {
	outer, err := Find(dir)
	inCheckout := err == nil
	var found []string
	queue := foldersIn(dir, "")
	for i := 0; i < min(len(queue), mostTried); i++ {
		name := queue[i]
		c, _ := checkoutAt(filepath.Join(dir, name))
		switch {
		case c.Root == "":
			if !inCheckout && !strings.Contains(name, "/") && name[0] != '.' && name != "node_modules" && len(queue) < mostTried {
				queue = append(queue, foldersIn(dir, name+"/")...)
			}
		case !inCheckout || !strings.HasPrefix(c.CommonDir+string(filepath.Separator), outer.CommonDir+string(filepath.Separator)):
			found = append(found, name)
		}
	}
	if inCheckout && len(found) < 2 {
		return nil
	}
	slices.Sort(found)
	return found
}

// foldersIn includes links, which may lead to folders.
func foldersIn(dir, prefix string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, prefix)) // a folder that cannot be read holds nothing that can
	for _, entry := range entries {
		if entry.IsDir() || entry.Type()&os.ModeSymlink != 0 {
			names = append(names, prefix+entry.Name())
		}
	}
	return names
}
