package blame

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestARecordsLinesAreFoundAgainInOtherVersions(t *testing.T) {
	const (
		blob   = "0123456789abcdef"
		before = "package shop\n\n"
		tax    = "func tax() int {\n\treturn rate()\n}\n"
		after  = "func total() int {\n\treturn sum()\n}\n"
	)
	file := RecordFile("tax.go", blob, NewText(before+tax+after), []RecordedRun{{Run: Run{Start: 2, End: 5}, Chat: 1, Turn: 3}})
	bare := file
	bare.Marks = nil
	for name, c := range map[string]struct {
		file       RecordedFile
		blob, text string
		want       []Run
	}{
		"the same, without marks": {bare, blob, before + tax + after, []Run{{Start: 2, End: 5}}},
		"another, without marks":  {bare, "other", "// A\n" + before + tax + after, nil},
		"moved down":              {file, "other", "// A\n" + before + tax + after, []Run{{Start: 3, End: 6}}},
		"indented anew":           {file, "other", strings.ReplaceAll(before+tax+after, "\t", "    "), []Run{{Start: 2, End: 5}}},
		"with a line put in":      {file, "other", before + strings.Replace(tax, "{\n", "{\n\tlog()\n", 1) + after, []Run{{Start: 2, End: 3}, {Start: 4, End: 6}}},
		"only a brace in common":  {file, "other", "func other() {\n\tlog()\n}\n", nil},
	} {
		runs, _ := c.file.Locate(c.blob, NewText(c.text))
		var got []Run
		for _, run := range runs {
			got = append(got, run.Run)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAnAuthorCannotClaimLinesThatTheirCommitsDidNotBring(t *testing.T) {
	runs := []RecordedRun{{Run: Run{Start: 0, End: 3}, Turn: 1}, {Run: Run{Start: 5, End: 8}, Turn: 2}}
	got := Vouched(runs, []Credit{{Run: Run{Start: 5, End: 8}, Edit: 1, Commit: "theirs"}}, func(run RecordedRun) int64 { return int64(-run.Turn) })
	if diff := cmp.Diff([]Credit{{Run: Run{Start: 5, End: 8}, Edit: -2, Commit: "theirs"}}, got); diff != "" {
		t.Error(diff)
	}
}
