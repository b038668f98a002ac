package app_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// upgrade is a world whose index is as the release of format 1 would have left it. Its repository is still there.
type upgrade struct {
	*apptest.World
	t *testing.T
	// old wrote to main. That release also linked it to the branch tax, through a line that both have.
	old *cursortest.Chat
	// gone wrote a commit that git has lost. A subagent wrote for the second turn of parent.
	gone, parent    *cursortest.Chat
	lost, delegated string
}

func newUpgrade(t *testing.T) *upgrade {
	t.Parallel()
	u := &upgrade{World: apptest.New(t), t: t}
	stock := "\tdatabase := openTestDatabase(t, defaultFixtures)"
	u.old = u.Chat("old").Turn("Test fees", apptest.Edit(u.Repo, "shop_test.go", append(apptest.Code("fee"), stock)...))
	u.Repo.Commit("Fees")
	u.gone = u.Chat("gone").Turn("Try", apptest.Edit(u.Repo, "try.go", apptest.Code("try")...))
	u.Repo.Git("switch", "-c", "try")
	u.lost = u.Repo.Commit("Try")
	u.Repo.Git("switch", "main")
	for i := range 20 { // more than are renewed at once
		u.Chat(fmt.Sprint("talk ", i)).Turn("Hello")
	}
	u.parent = u.Chat("parent").Turn("Plan").Turn("Delegate", cursortest.Tool(0, "new_tool", nil, nil).WithTool("toolCallId", "call"))
	u.parent.Subagent("child").With("subagentInfo", cursortest.Object{"parentComposerId": u.parent.ID, "toolCallId": "call"}).
		Turn("Help", apptest.Edit(u.Repo, "help.go", apptest.Code("help")...))
	u.Repo.Git("switch", "-c", "tax")
	u.Chat("new").Turn("Test tax", apptest.Edit(u.Repo, "shop_test.go", append(apptest.Code("tax"), stock)...))
	u.delegated = u.Repo.Commit("Tax")
	a := u.Open()
	run(t, a, (*app.App).Index, protocol.None{})
	run(t, a, (*app.App).Link, protocol.LinkParams{Folder: u.Repo.Root, IDs: []string{u.Cursor.Chat("by hand", "").Turn("Hello").ID}})
	apptest.Must(t, a.Close())

	u.Repo.Git("branch", "-D", "try")
	u.Repo.Git("reflog", "expire", "--expire=all", "--all")
	u.Repo.Git("gc", "-q", "--prune=now")
	u.backToFormat1()
	return u
}

func (u *upgrade) openFile(name string) *sql.DB {
	file, err := sql.Open("sqlite", cursortest.FileURI(filepath.Join(u.DataDir(), name))+"?_pragma=synchronous(off)")
	apptest.Must(u.t, err)
	file.SetMaxOpenConns(1)
	return file
}

func (u *upgrade) change(name, script string, args ...any) {
	file := u.openFile(name)
	defer file.Close()
	_, err := file.ExecContext(u.t.Context(), script, args...)
	apptest.Must(u.t, err)
}

// backToFormat1 puts the tables of links back as they were released, with the mistakes of that time in them.
func (u *upgrade) backToFormat1() {
	released, err := os.ReadFile(filepath.Join("..", "index", "schema", "archive", "1", "20-links.sql"))
	apptest.Must(u.t, err)
	var drop, keep string
	for _, table := range strings.Fields("turns attempts unplaced lookups seats stale ties verdicts progress walks histories branch_commits commits") {
		columns := "*"
		if table == "commits" {
			columns = "number, repo_id, hash, at, failures, paths"
		}
		drop += fmt.Sprintf("CREATE TEMP TABLE kept_%[1]s AS SELECT %[2]s FROM link_%[1]s; DROP TABLE link_%[1]s;", table, columns)
		keep += fmt.Sprintf("INSERT INTO link_%[1]s SELECT * FROM kept_%[1]s;", table)
	}
	for _, table := range strings.Fields("outdated patches files commit_files landings blames working_files renames losses") {
		drop += "DROP TABLE link_" + table + ";"
	}
	for _, trigger := range strings.Fields("place_new_chat place_changed_chat place_bereft_parent drop_blames") {
		drop += "DROP TRIGGER " + trigger + ";"
	}
	drop += "ALTER TABLE turns DROP COLUMN removed; ALTER TABLE chats DROP COLUMN agent; DROP TABLE fetched_chats; DROP TABLE fetched_pulls;"
	u.change("archive.db", drop+string(released)+keep+"PRAGMA user_version = 1")
	// The facts are an empty map: they knew no edit's id, and not the call that started the subagent.
	u.change("archive.db", `UPDATE link_turns SET facts = x'a0';
		DELETE FROM link_ties WHERE chat_id = ?2 AND tie ->> 'commits';
		UPDATE link_verdicts SET turns = '{}' WHERE chat_id = ?2;
		INSERT INTO link_ties SELECT ?1, repo_id, branch_id, '{"commits":1}' FROM link_ties JOIN chats ON id = chat_id WHERE title = 'new'`,
		u.old.ID, u.parent.ID)
	u.change("state.db", `UPDATE proofs SET proofs = json_insert(proofs, '$[#]', json((
			SELECT json_set(proofs -> 0, '$.turn', ?3) FROM proofs WHERE chat_id = ?2))) WHERE chat_id = ?1;
		DELETE FROM proofs WHERE chat_id = ?2;
		ALTER TABLE forgotten DROP COLUMN named;
		CREATE TRIGGER forget_links AFTER INSERT ON forgotten BEGIN SELECT 1; END;
		PRAGMA user_version = 1`, u.old.ID, u.parent.ID, u.old.TurnIDs()[0])
}

func (u *upgrade) restore(from string) {
	apptest.Must(u.t, os.RemoveAll(u.DataDir()))
	apptest.Must(u.t, os.CopyFS(u.DataDir(), os.DirFS(from)))
}

func (u *upgrade) check() {
	u.t.Helper()
	a := u.Open()
	defer a.Close()
	apptest.Equal(u.t, apptest.Titles(u.List(a)), []string{"by hand", "new", "parent"})
	apptest.Equal(u.t, u.Show(a, u.old.ID).Turns[0].Commits, []string{u.Repo.Rev("main")})
	apptest.Equal(u.t, u.Show(a, u.parent.ID).Turns[1].Commits, []string{u.delegated})
	gone := u.Show(a, u.gone.ID)
	apptest.Equal(u.t, gone.Turns[0].Commits, []string{u.lost})
	apptest.Equal(u.t, []string{gone.Branches[0].Name, gone.Branches[1].Name}, []string{"main", "try"})
}

func TestTheLinksOfFormat1AreWorkedOutAgainWhereTheirCommitsExist(t *testing.T) {
	u := newUpgrade(t)
	u.check()
	apptest.Equal(t, u.Warnings(), nil)
}

// fuse is a context that is cancelled when it has been asked some number of times.
type fuse struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

func TestAnUpgradeSurvivesBeingCancelled(t *testing.T) {
	u := newUpgrade(t)
	before := t.TempDir()
	apptest.Must(t, os.CopyFS(before, os.DirFS(u.DataDir())))
	for length, cut := int64(0), true; cut; length += 1 + length/2 {
		u.restore(before)
		f := &fuse{}
		f.Context, f.cancel = context.WithCancel(t.Context())
		f.left.Store(length)
		if a, err := app.Open(f, u.Config()); err == nil {
			_, _ = a.ListChats(f, protocol.ListParams{Folder: u.Repo.Root})
			apptest.Must(t, a.Close())
		}
		cut = f.left.Load() < 0
		f.cancel()
		t.Log("cut at", length)
		u.check()
	}
}

// A transaction that fails leaves what the death of the process would.
func TestAnUpgradeSurvivesDyingAtEachStepOfLinking(t *testing.T) {
	u := newUpgrade(t)
	apptest.Must(t, u.Open().Close())
	before := t.TempDir()
	apptest.Must(t, os.CopyFS(before, os.DirFS(u.DataDir())))
	for _, step := range []string{
		"DELETE ON link_outdated WHEN (SELECT count(*) FROM link_outdated) = 1", "INSERT ON link_seats", "UPDATE OF mainline ON link_commits",
		"INSERT ON link_walks", "INSERT ON link_commit_files", "UPDATE ON link_progress", "INSERT ON link_landings",
		"INSERT ON link_working_files", "INSERT ON link_verdicts",
	} {
		t.Log(step)
		u.restore(before)
		u.change("archive.db", "CREATE TRIGGER die BEFORE "+step+" BEGIN SELECT raise(FAIL, 'died'); END")
		a := u.Open()
		if _, err := a.ListChats(t.Context(), protocol.ListParams{Folder: u.Repo.Root}); !strings.Contains(fmt.Sprint(err), "died") {
			t.Fatalf("got %v; want it to die", err)
		}
		apptest.Must(t, a.Close())
		u.change("archive.db", "DROP TRIGGER die")
		u.check()
	}
}

func TestAnUpgradeRepairsADamagedTurn(t *testing.T) {
	u := newUpgrade(t)
	u.change("archive.db", `UPDATE turn_bodies SET body = x'00' WHERE number IN (SELECT number FROM turns WHERE chat_id = ?)`, u.old.ID)
	service, err := app.NewService(u.Config())
	apptest.Must(t, err)
	defer service.Close()
	_, err = app.Call(t.Context(), service, (*app.App).ListChats, protocol.ListParams{Folder: u.Repo.Root})
	apptest.Must(t, err)
	u.check()
}
