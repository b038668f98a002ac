package gitlink_test

import (
	"context"
	"fmt"
	"os"

	"backstory/gitlink"
	"backstory/gitlink/gittest"
)

func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	home, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(home)
	sandbox := gittest.NewIn(home, check)
	sample := sandbox.Repo("app")
	sample.Git("switch", "-c", "tax")
	sample.Append("tax.go", "const rate = 0.2")
	sample.Commit("Add tax")
	afternoon := sandbox.Tick()
	sample.Git("switch", "main")

	ctx := context.Background()
	checkout, err := gitlink.Find(sample.Path("tax.go"))
	check(err)
	repo, err := gitlink.Open(ctx, checkout, gitlink.Options{})
	check(err)
	defer repo.Close()

	head, err := repo.Head(ctx)
	check(err)
	log, _, err := repo.HeadLog(ctx)
	check(err)
	then, _ := gitlink.NewTimeline(log, head, nil).At(afternoon)
	fmt.Println("now on", head.Branch, "and then on", then.Branch)

	commits, err := repo.Ahead(ctx, then.Branch, "main")
	check(err)
	for _, commit := range commits {
		changes, err := repo.Changes(ctx, commit.Hash)
		check(err)
		fmt.Printf("%s: %s gained %q\n", commit.Subject, changes[0].Path, changes[0].Added)
	}
	// Output:
	// now on main and then on tax
	// Add tax: tax.go gained ["const rate = 0.2"]
}
