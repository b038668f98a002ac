package rpc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestTheListFollowsNewTurnsAndCheckouts(t *testing.T) {
	world := apptest.New(t)
	world.Chat("on main").Turn("Explain the build")
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"on main": 1})

	world.Repo.Git("switch", "-c", "tax")
	apptest.Equal(t, *w.sees(nil).Branch, "tax")
	c := world.Chat("on tax").In(cursortest.Chunks).Turn("Add tax")
	w.sees(map[string]int{"on tax": 1})
	c.Turn("Round it").With("name", "renamed").Save()
	w.sees(map[string]int{"renamed": 2})
	c.Delete()
	w.until(func(list protocol.ListResult) bool { return list.Chats[0].Removed })

	world.Repo.Git("switch", "--detach")
	w.seesProblem(protocol.ProblemNoBranch)
}

func TestAnEmptyListSaysWhyUntilThereIsSomethingToShow(t *testing.T) {
	world := apptest.New(t)
	folder := world.Git.Path("code/new")
	apptest.Must(t, os.MkdirAll(folder, 0o700))
	w := openWindow(t, world, folder)
	w.seesProblem(protocol.ProblemNoRepository)
	world.Git.Repo("code/new")
	w.seesProblem(protocol.ProblemNoCursor)
	world.Cursor.Chat("first", folder).Turn("Hello")
	apptest.Equal(t, w.sees(map[string]int{"first": 1}).Problems, []protocol.Problem{})
}

func TestALockedStoreIsNamedAndThenCaughtUpOn(t *testing.T) {
	world := apptest.New(t)
	world.Cursor.UseRollbackJournal()
	c := world.Chat("locked").Turn("One")
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"locked": 1})

	world.Cursor.Exec("PRAGMA locking_mode = EXCLUSIVE")
	c.Turn("Two")
	apptest.Equal(t, w.seesProblem(protocol.ProblemUnreadableStore).Chats[0].TurnCount, 1)
	world.Cursor.Quit()
	apptest.Equal(t, w.sees(map[string]int{"locked": 2}).Problems, []protocol.Problem{})
}

func TestAStoreWhoseFolderIsReplacedIsFollowedWithoutEvents(t *testing.T) {
	world := apptest.New(t)
	world.Chat("before").Turn("A")
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"before": 1})
	world.Cursor.Quit()
	if err := os.Rename(filepath.Dir(world.Cursor.Path()), world.Git.Path("old")); err != nil {
		t.Skipf("this system does not move a folder that is in use: %v", err)
	}
	world.Chat("after").Turn("B")
	w.sees(map[string]int{"before": 1, "after": 1})
}

func TestAChatStopsRunningWhenTheCLIEndsWithoutAWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not tell who holds a file")
	}
	world := apptest.New(t)
	store, err := os.Open(world.Cursor.CLI(cursortest.CLIChat{ID: "cli", Folder: world.Repo.Root, Messages: []cursortest.Message{cursortest.User("A")}}))
	apptest.Must(t, err)
	cli := exec.CommandContext(t.Context(), "cat")
	cli.ExtraFiles = []*os.File{store}
	input, err := cli.StdinPipe()
	apptest.Must(t, errors.Join(err, cli.Start(), store.Close()))
	running := func(want bool) func(protocol.ListResult) bool {
		return func(list protocol.ListResult) bool { return len(list.Chats) == 1 && *list.Chats[0].Running == want }
	}
	w := openWindow(t, world, world.Repo.Root)
	w.until(running(true))
	w.until(func(list protocol.ListResult) bool {
		if cli.ProcessState == nil {
			apptest.Must(t, errors.Join(input.Close(), cli.Wait()))
		}
		return running(false)(list)
	})
}

func TestWindowsShareOneIndexAndOutliveEachOther(t *testing.T) {
	world := apptest.New(t)
	other := world.Git.Repo("code/other")
	world.Cursor.Transaction(func() {
		for i := range 60 {
			world.Cursor.Chat(fmt.Sprint("elsewhere ", i), other.Root).Turn("Hello")
		}
	})
	c := world.Chat("shared").Turn("A")
	windows := []*window{openWindow(t, world, world.Repo.Root), openWindow(t, world, world.Repo.Root), openWindow(t, world, world.Repo.Root)}
	for turns := 2; len(windows) > 1; turns++ {
		c.Turn("More")
		for _, w := range windows {
			w.sees(map[string]int{"shared": turns})
		}
		windows[0].close()
		windows = windows[1:]
	}
	// No window has the other repository open, so only background work reads its chats.
	windows[0].until(func(protocol.ListResult) bool {
		return len(request(windows[0], protocol.SearchChats, protocol.SearchParams{Query: "elsewhere"}).Hits) == 60
	})
}

func TestADeletedIndexIsMadeAgainUnlessTheUserRemovedIt(t *testing.T) {
	world := apptest.New(t)
	c := world.Chat("kept").Turn("A")
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"kept": 1})
	if runtime.GOOS != "windows" {
		apptest.Must(t, os.Rename(world.DataDir(), world.Git.Path("moved")))
	}
	c.Turn("B")
	w.sees(map[string]int{"kept": 2})

	other := openWindow(t, world, world.Repo.Root)
	other.sees(map[string]int{"kept": 2})

	request(w, protocol.RemoveAllData, protocol.None{})
	c.Turn("C")
	for _, w := range []*window{w, other} {
		apptest.Equal(t, w.failureCode(string(protocol.ListChats), protocol.ListParams{Folder: w.folder}), codeFailed)
		w.close()
	}
	// The other window may have been taking a lock or opening a log, which leaves files with no chat text.
	if files, _ := filepath.Glob(filepath.Join(world.DataDir(), "*.db")); len(files) > 0 {
		t.Errorf("%v were left behind", files)
	}
}

func TestAMessageThatIsRewrittenInPlaceIsFollowedInAPausedChat(t *testing.T) {
	world := apptest.New(t)
	c := world.Chat("paused").Turn("Go", cursortest.Say("draft one"))
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"paused": 1})
	for _, word := range []string{"two", "six", "ten"} {
		c.Bubbles[1]["text"] = "draft " + word
		world.Cursor.Exec("UPDATE cursorDiskKV SET value = ? WHERE key = ?", cursortest.JSON(c.Bubbles[1]), c.BubbleKey(1))
		w.until(func(protocol.ListResult) bool {
			return len(request(w, protocol.SearchChats, protocol.SearchParams{Query: word}).Hits) == 1
		})
	}
}
