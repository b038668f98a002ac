package index

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

func filesHolding(t *testing.T, dir, text string) (names []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".db-shm" {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(text)) {
			names = append(names, entry.Name())
		}
		return err
	}))
	return names
}

func TestForgetErasesEveryByteAndKeepsTheChatOut(t *testing.T) {
	const word = "zqxjkvwy"
	dir := t.TempDir()
	x := openForTest(t, dir, Options{})
	openForTest(t, dir, Options{}) // another window keeps the write-ahead log from being deleted
	for i := range 50 {
		save(t, x, ideChat(fmt.Sprint("other", i), "harmless"))
	}
	secret, child := ideChat("secret", word+" first", word+" rewound"), ideChat("child", word+" delegated")
	secret.Title, secret.Subagents = word, []string{"child"}
	save(t, x, secret, child)
	secret.Turns[1].ID, secret.Turns[0].Steps[0].Text = "edited", word+" rewritten"
	save(t, x, secret)
	must(t, x.SaveSurvey(t.Context(), Survey{Store: "workspace", Notes: map[string]source.Note{"secret": {Title: word}}}))
	if len(filesHolding(t, dir, word)) == 0 {
		t.Fatal("the text cannot be seen in the files even before it is forgotten")
	}

	must(t, x.Forget(t.Context(), []string{"secret"}))
	late := ideChat("late child", word)
	late.Parent = &chat.Parent{ChatID: "secret"}
	save(t, x, secret, child, late)

	equal(t, searchAll(t, x, word), nil)
	equal(t, len(searchAll(t, x, "harmless")), 50)
	equal(t, filesHolding(t, dir, word[1:]), nil) // the search index shares the starts of words
}

func TestAnErasureCutShortIsFinishedOnOpening(t *testing.T) {
	dir := t.TempDir()
	x := openForTest(t, dir, Options{})
	save(t, x, ideChat("secret", "zqxjkvwy"))
	must(t, x.state.Exec(t.Context(), `INSERT INTO forgotten (chat_id) VALUES ('secret')`))
	openForTest(t, dir, Options{})
	equal(t, filesHolding(t, dir, "qxjkvwy"), nil)
}

func TestARemovalThatWasCutShortIsFinishedByTheNextOpening(t *testing.T) {
	dir := t.TempDir()
	x := openForTest(t, dir, Options{})
	save(t, x, ideChat("c", "zeppelin"))
	must(t, x.MarkRemoved(t.Context()))
	if _, err := x.Version(t.Context()); !errors.Is(err, ErrRemoved) {
		t.Errorf("got %v", err)
	}
	must(t, x.Close())

	ids, err := openForTest(t, dir, Options{}).AllChats(t.Context())
	must(t, err)
	equal(t, len(ids), 0)
	equal(t, filesHolding(t, dir, "zeppelin"), nil)
}
