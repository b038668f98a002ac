package index

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/source"
)

const chatsInSample = 200

// sampleIndex writes an index of many pages, and closes it.
func sampleIndex(t *testing.T) (dir string) {
	dir = t.TempDir()
	x := openForTest(t, dir, Options{})
	var reads []Read
	for i := range chatsInSample {
		c := ideChat(fmt.Sprint("chat", i), fmt.Sprint("prompt", i))
		for n := range 20 {
			c.Turns[0].Steps[0].Text += fmt.Sprintf(" %x", sha256.Sum256(fmt.Append(nil, i, n)))
		}
		reads = append(reads, Read{Store: ideStore, ChatID: c.ID, At: time.Now(), Result: source.Result{Chat: c}})
	}
	must(t, x.SaveReads(t.Context(), reads))
	must(t, x.SetSetting(t.Context(), "choice", "kept"))
	must(t, x.Close())
	return dir
}

func changeFile(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, change(content), 0o600))
}

func repaired(t *testing.T, dir string) (x *Index, repairs []Repair, chats int) {
	t.Helper()
	x = openForTest(t, dir, Options{Verify: true, Repaired: func(repair Repair) { repairs = append(repairs, repair) }})
	ids, err := x.AllChats(t.Context())
	must(t, err)
	for _, id := range ids {
		equal(t, promptsOf(load(t, x, id)), []string{strings.Replace(id, "chat", "prompt", 1)})
	}
	return x, repairs, len(ids)
}

func choice(t *testing.T, x *Index) (value string) {
	t.Helper()
	must(t, x.Setting(t.Context(), "choice", &value))
	return value
}

func TestADamagedArchiveKeepsTheChatsThatStillRead(t *testing.T) {
	marker := fmt.Appendf(nil, "%x", sha256.Sum256(fmt.Append(nil, 100, 7)))[20:40]
	for name, test := range map[string]struct {
		damage func([]byte) []byte
		least  int
	}{
		"a wiped page": {func(content []byte) []byte {
			start := bytes.Index(content, marker) / pageSize * pageSize
			clear(content[start : start+pageSize])
			return content
		}, chatsInSample - 10},
		"a flipped byte": {func(content []byte) []byte {
			content[bytes.Index(content, marker)] ^= 1
			return content
		}, chatsInSample - 1},
		"a wiped header": {func(content []byte) []byte {
			clear(content[:100])
			return content
		}, chatsInSample},
		"a wiped schema": {func(content []byte) []byte {
			clear(content[:pageSize])
			return content
		}, chatsInSample},
		"a lost end":  {func(content []byte) []byte { return content[:len(content)*9/10] }, chatsInSample / 2},
		"other bytes": {func([]byte) []byte { return bytes.Repeat([]byte("not a database"), 500) }, 0},
		"no bytes":    {func([]byte) []byte { return nil }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := sampleIndex(t)
			changeFile(t, filepath.Join(dir, "archive.db"), test.damage)
			x, repairs, chats := repaired(t, dir)
			equal(t, len(repairs), 1)
			equal(t, repairs[0].SetAside, filepath.Join(dir, "archive.db.damaged"))
			equal(t, slices.Contains(repairs[0].Lost, LostChats), chats < chatsInSample)
			equal(t, choice(t, x), "kept")
			if chats < test.least {
				t.Errorf("%d chats were saved, want at least %d", chats, test.least)
			}
			if chats > 0 {
				equal(t, searchAll(t, x, "prompt0"), []string{"chat0"})
			}
			_, repairs, _ = repaired(t, dir)
			equal(t, repairs, nil)
		})
	}
}

func TestRowsBelowALostRootAreFound(t *testing.T) {
	for _, table := range []string{"turns", "turn_bodies"} {
		dir := sampleIndex(t)
		x := openForTest(t, dir, Options{})
		var root int
		must(t, x.archive.QueryRowContext(t.Context(), `SELECT rootpage FROM sqlite_schema WHERE name = ?`, table).Scan(&root))
		must(t, x.Close())
		changeFile(t, x.archive.path, func(content []byte) []byte {
			clear(content[root*pageSize-pageSize/2 : root*pageSize])
			return content
		})
		_, repairs, chats := repaired(t, dir)
		equal(t, []int{len(repairs), chats}, []int{1, chatsInSample})
	}
}

func TestOpeningFindsAZeroedBlockThatBrokeNoSeal(t *testing.T) {
	for _, test := range []struct{ file, table string }{
		{"state.db", "settings"}, {"state.db", "sqlite_autoindex_settings_1"},
		{"archive.db", "chats"}, {"archive.db", "sqlite_autoindex_chats_1"}, {"archive.db", "link_unplaced"},
	} {
		dir := sampleIndex(t)
		x := openForTest(t, dir, Options{})
		d := map[string]*database{"state.db": x.state, "archive.db": x.archive}[test.file]
		equal(t, d.showsWipedRows(t.Context()), false)
		var root int
		must(t, d.QueryRowContext(t.Context(), `SELECT rootpage FROM sqlite_schema WHERE name = ?`, test.table).Scan(&root))
		must(t, x.Close())
		info, err := os.Stat(d.path)
		must(t, err)
		changeFile(t, d.path, func(content []byte) []byte {
			clear(content[root*pageSize-pageSize/2 : root*pageSize])
			return content
		})
		must(t, os.Chtimes(d.path, info.ModTime(), info.ModTime()))

		var setAside []string
		x = openForTest(t, dir, Options{Repaired: func(repair Repair) { setAside = append(setAside, repair.SetAside) }})
		equal(t, setAside, []string{d.path + damagedSuffix})
		ids, err := x.AllChats(t.Context())
		must(t, err)
		equal(t, len(ids), chatsInSample)
	}
}

func TestAChangedSettingOutlivesTheLog(t *testing.T) {
	x := openForTest(t, sampleIndex(t), Options{})
	var value string
	must(t, x.ChangeSetting(t.Context(), "choice", &value, func() error {
		value = "withdrawn"
		return nil
	}))
	withoutLog := t.TempDir()
	must(t, copyFile(x.state.path, filepath.Join(withoutLog, "state.db")))
	equal(t, choice(t, openForTest(t, withoutLog, Options{})), "withdrawn")
}

func TestADamagedOrMissingStateFileCostsNoChat(t *testing.T) {
	dir := sampleIndex(t)
	changeFile(t, filepath.Join(dir, "state.db"), func([]byte) []byte { return bytes.Repeat([]byte("x"), 5000) })
	x, repairs, chats := repaired(t, dir)
	equal(t, len(repairs), 1)
	equal(t, repairs[0].SetAside, filepath.Join(dir, "state.db.damaged"))
	equal(t, slices.Contains(repairs[0].Lost, LostManualLinks), true)
	equal(t, chats, chatsInSample)

	must(t, errors.Join(x.Close(), os.Remove(x.state.path)))
	_, repairs, chats = repaired(t, dir)
	equal(t, []int{len(repairs), chats}, []int{0, chatsInSample})
}

func TestOtherProcessesLetGoOfAReplacedIndex(t *testing.T) {
	dir := sampleIndex(t)
	first := openForTest(t, dir, Options{})
	must(t, first.archive.Exec(t.Context(), `UPDATE turn_bodies SET body = x'00' WHERE number = 1`))
	if _, err := first.Chat(t.Context(), "chat0"); !IsDamaged(err) {
		t.Fatalf("reading a damaged turn gave %v", err)
	}
	repaired(t, dir)
	_, err := first.Version(t.Context())
	equal(t, errors.Is(err, ErrReplaced), true)
	equal(t, errors.Is(first.SaveReads(t.Context(), nil), ErrReplaced), true)
}

func TestANewerIndexIsRefusedByNameAndUntouched(t *testing.T) {
	dir := sampleIndex(t)
	running := openForTest(t, dir, Options{})
	must(t, running.archive.Exec(t.Context(), fmt.Sprint(`PRAGMA user_version = `, Format+1)))
	errs := []error{running.SaveReads(t.Context(), nil)}
	must(t, running.Close())
	before, _ := os.ReadFile(running.archive.path)

	_, err := Open(t.Context(), dir, Options{Verify: true})
	for _, err := range append(errs, err) {
		if problem, ok := errors.AsType[*protocol.Problem](err); !ok || problem.Kind != protocol.ProblemNewerIndex || !strings.Contains(problem.Message, "archive.db") {
			t.Errorf("got %v, want a refusal that names the file", err)
		}
	}
	after, _ := os.ReadFile(running.archive.path)
	equal(t, bytes.Equal(before, after), true)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	x := openForTest(t, sampleIndex(t), Options{})
	x.archive.pool.SetMaxOpenConns(1)
	limit := func(pages int) {
		_, err := x.archive.pool.ExecContext(t.Context(), fmt.Sprint(`PRAGMA max_page_count = `, pages))
		must(t, err)
	}
	grown := ideChat("chat0", "prompt0", "more")
	for n := range 5000 {
		grown.Turns[1].Prompt += fmt.Sprintf(" %x", sha256.Sum256(fmt.Append(nil, n)))
	}
	limit(1)
	err := x.SaveReads(t.Context(), []Read{{Store: ideStore, ChatID: "chat0", At: time.Now(), Result: source.Result{Chat: grown}}})
	if Unwritable(err) == nil || !strings.Contains(err.Error(), "disk space") {
		t.Fatalf("got %v, want a full disk", err)
	}
	equal(t, promptsOf(load(t, x, "chat0")), []string{"prompt0"})
	limit(1 << 20)
	save(t, x, grown)
	equal(t, len(load(t, x, "chat0").Turns), 2)
}

func TestTheFolderIsPrivateAndRemoveTakesOnlyOurFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data #1 100%")
	must(t, os.Mkdir(dir, 0o750))
	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600))
	must(t, openForTest(t, dir, Options{}).Close())
	if info, _ := os.Stat(dir); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the folder's mode is %v", info.Mode())
	}
	must(t, Remove(dir))
	left, err := os.ReadDir(dir)
	must(t, err)
	equal(t, len(left), 1)
}
