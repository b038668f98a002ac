// Demo runs the backstory binary that its argument names on a sample repository and Cursor store.
// Both are made in a temporary folder, and nothing of the user's is read.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"backstory/gitlink/gittest"
)

var tour = []struct{ caption, command string }{
	{"The chats behind this branch. One began on main, before the branch was made; an unrelated one is left out.", "list"},
	{"The prompt that wrote a line.", "why tax.go:10"},
	{"The comment that would go on a pull request, if the sample had one. A pasted password is redacted.", "attach --dry-run"},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Run this with make demo.")
		os.Exit(2)
	}
	home, err := os.MkdirTemp("", "backstory-demo-")
	check := func(err error) {
		if err != nil {
			_ = os.RemoveAll(home)
			fmt.Fprintln(os.Stderr, "demo:", err)
			os.Exit(1)
		}
	}
	check(err)
	binary, err := filepath.Abs(os.Args[1])
	check(err)

	sandbox := gittest.NewIn(home, check)
	shop, err := makeSample(sandbox)
	check(err)
	for _, stop := range tour {
		fmt.Printf("\n# %s\n$ backstory %s\n", stop.caption, stop.command)
		cmd := exec.Command(binary, strings.Fields(stop.command)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = shop.Root, os.Stdout, os.Stderr
		cmd.Env = append(sandbox.Env(), "BACKSTORY_HOME="+sandbox.Path("backstory"))
		check(cmd.Run())
	}
	check(os.RemoveAll(home))
}
