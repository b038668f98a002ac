package gitlink

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

func packedRepo(t *testing.T) (repo *gittest.Repo, pack, index string) {
	t.Parallel()
	repo = branchOff(gittest.New(t).Repo("app"))
	repo.Git("gc")
	pack = must(filepath.Glob(repo.Path(".git/objects/pack/*.pack")))[0]
	return repo, pack, strings.TrimSuffix(pack, "pack") + "idx"
}

func TestPackIndexWithLargeOffsets(t *testing.T) {
	repo, pack, index := packedRepo(t)
	repo.Remove(index)
	repo.Git("index-pack", "--index-version=2,100", pack)
	checkFeat(t, repo, openWithoutGit(t, repo))
}

func TestADamagedPackGivesAnErrorOrTheRightAnswer(t *testing.T) {
	repo, pack, index := packedRepo(t)
	random, failures := rand.New(rand.NewPCG(5, 6)), 0
	for _, file := range []string{pack, index} {
		intact := repo.Read(file)
		repo.Remove(file) // git made it read-only
		for round := range 150 {
			damaged, at := []byte(intact), random.IntN(len(intact))
			if damaged[at] ^= 0xff; round%5 == 0 {
				damaged = damaged[:at]
			}
			repo.Write(file, string(damaged))
			r := openWithoutGit(t, repo)
			if changes, err := r.Diff(t.Context(), "main", "feat"); err != nil {
				failures++
			} else {
				equal(t, changes, []FileChange{{Path: "src/a.go", Added: []string{"one", "two", "three"}}})
			}
			equal(t, r.Close(), nil)
		}
		repo.Write(file, intact)
	}
	if failures == 0 {
		t.Error("no damage was noticed")
	}
}
