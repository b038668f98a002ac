package linker_test

import (
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

const composedName, decomposedName = "gr\u00f6\u00dfe/caf\u00e9.go", "gro\u0308\u00dfe/cafe\u0301.go"

func TestNamesAndLinesNeedNotBeASCII(t *testing.T) {
	t.Parallel()
	lines := []string{"// 消費税を計算して、端数を切り捨てる。", "func 税込価格(価格 金額) 金額 {", "\treturn 価格.掛ける(標準税率).切り捨て()", "}"}
	for name, spelled := range map[string]struct{ byAgent, onDisk string }{
		"unspaced": {"税/計算 表.go", "税/計算 表.go"}, "composed on disk": {decomposedName, composedName}, "decomposed on disk": {composedName, decomposedName},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Repo.Append(spelled.onDisk, "package shop")
			w.Repo.Commit("Base")
			w.Chat("tax").Turn("税", cursortest.Edit(w.Repo.Path(spelled.byAgent), lines...))
			w.Repo.Append(spelled.onDisk, lines...)
			w.Repo.Git("switch", "-c", "tax")
			w.beforeAndAfterCommit(func() {
				w.wantChats(w.Repo, "", "tax")
				w.wantRanges(w.Repo, spelled.onDisk, "2-5 税")
			})
		})
	}
}

func TestLineEndsMakeNoDifference(t *testing.T) {
	t.Parallel()
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, autocrlf := range []string{"true", "false"} {
		t.Run("autocrlf "+autocrlf, func(t *testing.T) {
			w := newWorld(t)
			w.Repo.Git("config", "core.autocrlf", autocrlf)
			w.Repo.Write("a.go", crlf(codeText("one")))
			w.Repo.Commit("Base")
			w.Chat("tax").Turn("Write tax", editTo(w.Repo, "a.go", crlf(codeText("one", "tax")))).
				Turn("Write fee", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("fee")...))
			w.Repo.Write("a.go", crlf(codeText("one", "tax", "fee")))
			w.Repo.Git("switch", "-c", "tax")
			w.beforeAndAfterCommit(func() {
				w.wantChats(w.Repo, "", "tax")
				w.wantRanges(w.Repo, "a.go", "5-8 Write tax", "9-12 Write fee")
			})
			w.Repo.Git("switch", "-c", "unix")
			w.Repo.Write("a.go", codeText("one", "tax", "fee"))
			w.beforeAndAfterCommit(func() {
				w.wantChats(w.Repo, "")
				w.wantRanges(w.Repo, "a.go", "5-8 Write tax", "9-12 Write fee")
			})
		})
	}
}

// stampedPrompt is a transcript's prompt, whose time has no seconds.
func stampedPrompt(at time.Time, prompt string) cursortest.Message {
	text := "<timestamp>" + at.UTC().Format("Monday, Jan 2, 2006, 3:04 PM") + " (UTC)</timestamp>\n<user_query>\n" + prompt + "\n</user_query>"
	return cursortest.Message{Role: "user", Content: []cursortest.Object{{"type": "text", "text": text}}}
}

func TestAStampWithoutSecondsNamesABranchOnlyIfItWasOutAllThatMinute(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "tax")
	minute := w.Git.Advance(time.Hour).Truncate(time.Minute)
	w.Git.Now = minute.Add(10*time.Second - w.Git.Step)
	w.Repo.Git("switch", "-c", "salaries")
	w.Cursor.Transcript(w.Repo.Root, "rough", stampedPrompt(minute.Add(-time.Minute), "Before"), cursortest.Assistant("Done."),
		stampedPrompt(minute, "During"), cursortest.Assistant("Done."), stampedPrompt(minute.Add(time.Minute), "After"), cursortest.Assistant("Done."))
	w.wantBranches(&cursortest.Chat{ID: "rough"}, "tax", "-", "salaries")
}
