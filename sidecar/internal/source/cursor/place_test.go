package cursor_test

import (
	"encoding/base64"
	"encoding/hex"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

func named(names ...string) []chat.RecordedBranch {
	return mapped(names, func(name string) chat.RecordedBranch { return chat.RecordedBranch{Name: name} })
}

func TestBranchFieldsOfEveryAge(t *testing.T) {
	w := newWorld(t)
	used := func(name string, hours int64) object {
		return object{"branchName": name, "lastInteractionAt": noon.UnixMilli() + hours*3_600_000}
	}
	written := w.Chat("branches", "").
		With("trackedGitRepos", []object{{"repoPath": "/app", "branches": []object{used("main", 0), used("tax", 1)}}, {"repoUrl": "x"}}).
		With("gitWorktree", object{"worktreePath": "/trees/xyz", "branchName": "xyz"}).
		With("activeBranch", used("tax", 0)).With("createdOnBranch", "main").With("committedToBranch", false).With("prBranchName", "tax").
		Turn("Go", ct.Edit(filepath.Join(w.app, "my file.go"), "x")).OnBranch("tax").Turn("Again")
	w.Put("messageRequestContext:"+written.ID+":WARM_SUBMIT", object{"gitStatusRaw": "On branch other"})
	got := w.read(written)
	equal(t, got.Place, chat.Place{
		Worktree: "/trees/xyz",
		Repos:    []chat.TrackedRepo{{Path: "/app", Branches: []chat.RecordedBranch{{Name: "tax", At: noon.Add(time.Hour)}, {Name: "main", At: noon}}}},
		Branches: append([]chat.RecordedBranch{{Name: "tax", At: noon}}, named("main", "xyz")...),
		Files:    []string{filepath.Join(w.app, "my file.go")},
	})
	equal(t, w.peek(global, written.ID).Place, got.Place)
	equal(t, []string{got.Turns[0].RecordedBranch, got.Turns[1].RecordedBranch}, []string{"tax", ""})
}

func TestLocationsOfEverySystem(t *testing.T) {
	w := newWorld(t)
	for want, uri := range map[string]any{
		"/home/a/my app #2":  "file:///home/a/my%20app%20%232",
		"/home/a/100%":       object{"scheme": "file", "path": "/home/a/100%"},
		`C:\Users\a\app`:     "file:///c%3A/Users/a/app",
		`D:\app`:             object{"scheme": "file", "fsPath": `d:\app`, "path": "/d:/app"},
		`\\server\share\app`: "file://server/share/app",
		"vscode-remote://wsl%2BUbuntu/srv/my%20app": object{"scheme": "vscode-remote", "authority": "wsl+Ubuntu", "path": "/srv/my app", "fsPath": `\srv\my app`},
	} {
		written := w.Chat("uri", "").With("workspaceIdentifier", object{"uri": uri}).Turn("Go")
		equal(t, w.read(written).Place.Folders, []string{want})
	}
}

func TestARemoteWindowsPathsAreNotLocal(t *testing.T) {
	const remote = "vscode-remote://ssh-remote%2Bbox/srv/app"
	w := newWorld(t)
	written := w.Chat("remote", remote).With("trackedGitRepos", []object{{"repoPath": "/srv/app"}}).Turn("Go")
	equal(t, w.read(written).Place, chat.Place{Folders: []string{remote}, Repos: []chat.TrackedRepo{{Path: remote}}})
}

func TestTheConversationStateNamesBranches(t *testing.T) {
	w := newWorld(t)
	state := slices.Concat(message(21, slices.Concat(text(1, "/app"), text(2, "tax"))), text(19, "tax"))
	for _, armoured := range []string{"~" + base64.StdEncoding.EncodeToString(state), hex.EncodeToString(state)} {
		equal(t, w.read(w.Chat("state", "").With("conversationState", armoured).Turn("Go")).Place,
			chat.Place{Repos: []chat.TrackedRepo{{Path: "/app", Branches: named("tax")}}, Branches: named("tax")})
	}
	equal(t, w.read(w.Chat("empty", "").With("conversationState", "~").Turn("Go")).Place, chat.Place{})
}

func TestTheConversationStateStandsInForLostMessages(t *testing.T) {
	w := newWorld(t)
	var state []byte
	status := ct.Message{Role: "user", Content: "<git_status>\nA snapshot.\n\nGit repo: /app\n\n```\n## tax...origin/tax [ahead 2]\n```\n</git_status>"}
	for _, message := range []ct.Message{status, ct.User("Hi"), ct.Assistant("Hello")} {
		blob := []byte(ct.JSON(message))
		state = append(state, ref(1, blob)...)
		w.Put("agentKv:blob:"+blobID(blob), hex.EncodeToString(blob))
	}
	got := w.read(w.Chat("blobs", "").With("conversationState", hex.EncodeToString(state)).Save())
	equal(t, prompts(got), []string{"Hi"})
	equal(t, got.Degraded, true)
	equal(t, got.Place.Repos, []chat.TrackedRepo{{Path: "/app", Branches: named("tax")}})
}

func TestHeadsFillInForTheRecord(t *testing.T) {
	w := newWorld(t)
	window := filepath.Base(filepath.Dir(w.Workspace(w.app, nil)))
	inTable, inList, inNeither := w.Chat("", "").Turn("A"), w.Chat("", "").Turn("B"), w.Chat("own", "").Turn("C")
	w.Exec("CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, isArchived INTEGER, value TEXT)")
	before := w.fingerprint(global, inTable.ID)
	w.Exec("INSERT INTO composerHeaders VALUES (?, ?, 1, ?)", inTable.ID, window, `{"name": "from the table"}`)
	w.PutItem("composer.composerHeaders", object{"allComposers": []object{
		{"composerId": inTable.ID, "name": "stale", "isArchived": false},
		{"composerId": inList.ID, "name": "from the list", "isArchived": true, "workspaceIdentifier": object{"id": window}},
		{"composerId": "no record"},
	}})
	for written, want := range map[*ct.Chat][]any{
		inTable:   {"from the table", true, []string{w.app}},
		inList:    {"from the list", true, []string{w.app}},
		inNeither: {"own", false, []string(nil)},
	} {
		got := w.read(written)
		equal(t, []any{got.Title, got.Archived, got.Place.Folders}, want)
	}
	equal(t, len(w.list(global)), 3)
	equal(t, w.fingerprint(global, inTable.ID) != before, true)
}

func TestAWindowKnowsOfItsChats(t *testing.T) {
	w := newWorld(t)
	w.Workspace(w.app, object{
		"composer.composerData": object{
			"allComposers":        []object{{"type": "head", "composerId": "head", "name": "Tax", "isArchived": true, "createdOnBranch": "tax"}},
			"selectedComposerIds": []string{"head", "selected"},
		},
		"workbench.panel.composerChatViewPane.1": object{"workbench.panel.aichat.view.pane": object{}},
	})
	entries := w.list(cursor.KindWorkspace)
	equal(t, ids(entries), []string{"head", "selected", "pane"})
	entries[0].Stamp = ""
	equal(t, entries[0], source.Entry{ID: "head", Note: &source.Note{Title: "Tax", Archived: true, Place: chat.Place{Folders: []string{w.app}, Branches: named("tax")}}})
	equal(t, entries[2].Note, &source.Note{Place: chat.Place{Folders: []string{w.app}}})
}

func TestAWorkspaceFileWithComments(t *testing.T) {
	w := newWorld(t)
	file, far := filepath.Join(w.Home, "code", "all #1.code-workspace"), filepath.Join(w.Home, "far")
	w.WriteFile(file, "\ufeff{ // mine\r\n\"folders\": [{\"path\": \"app\"}, /* and */ {\"path\": "+ct.JSON(far)+"},\r\n"+
		`{"uri": "vscode-remote://ssh-remote+box/srv"},],} // end`)
	want := []string{w.app, far, "vscode-remote://ssh-remote%2Bbox/srv"}
	w.Workspace(file, object{"composer.composerData": object{"selectedComposerIds": []string{"a"}}})
	equal(t, w.list(cursor.KindWorkspace)[0].Note.Folders, want)
	equal(t, w.read(w.Chat("multi", "").With("workspaceIdentifier", object{"configPath": ct.URIObject(file)}).Turn("Go")).Place.Folders, want)
}

func TestAnEmptyWindowHasNoFolder(t *testing.T) {
	w := newWorld(t)
	for _, id := range []string{"empty-window", "1790000000000", "../../.."} {
		equal(t, w.read(w.Chat("empty", "").With("workspaceIdentifier", object{"id": id}).Turn("Go")).Place, chat.Place{})
	}
}

func TestChatsOf2024LiveInTheirWindow(t *testing.T) {
	w := newWorld(t)
	w.Workspace(w.app, object{
		"composer.composerData": object{"allComposers": []object{{"composerId": "composer", "createdAt": noon.UnixMilli(), "conversation": []object{
			{"type": 1, "text": "Again"}, {"type": 2, "text": "One"}, {"type": 1, "text": "Again"}, {"type": 2, "text": "Two"},
		}}}},
		"workbench.panel.aichat.view.aichat.chatdata": object{"tabs": []object{
			{"tabId": "tab", "chatTitle": "Old", "lastSendTime": noon.UnixMilli(), "bubbles": []object{
				{"type": "user", "id": "1", "text": "Hello"}, {"type": "ai", "id": "2", "rawText": "Hi", "modelType": "gpt-4"}, {"type": "user", "id": "3"},
			}},
			{"tabId": "unused", "bubbles": []object{{"type": "user", "id": "1"}}},
		}},
	})
	composer, tab := w.readFrom(cursor.KindWorkspace, "composer"), w.readFrom(cursor.KindWorkspace, "tab")
	equal(t, []string{composer.Turns[0].ID, composer.Turns[1].ID}, []string{chat.PromptID("Again", 0), chat.PromptID("Again", 1)})
	equal(t, tab, &chat.Chat{
		ID: "tab", Title: "Old", Source: chat.SourceIDE, UpdatedAt: noon, Model: "gpt-4", Place: chat.Place{Folders: []string{w.app}},
		Turns: []chat.Turn{{ID: "1", Prompt: "Hello", Model: "gpt-4", Steps: []chat.Step{{ID: "2", Kind: chat.StepText, Text: "Hi"}}}},
	})
	equal(t, w.result(cursor.KindWorkspace, "unused"), source.Result{})
}

func TestAWindowsDamagedListIsCounted(t *testing.T) {
	w := newWorld(t)
	w.Workspace(w.app, object{"composer.composerData": `{"allComposers": [`})
	equal(t, w.result(cursor.KindWorkspace, w.list(cursor.KindWorkspace)[0].ID).Skips, map[string]int{"a window's list of chats: malformed JSON": 1})
}
