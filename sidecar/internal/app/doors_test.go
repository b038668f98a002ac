package app_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/recall"
)

// doors is a machine on the branch tax, with a second repository and every way out.
type doors struct {
	*apptest.World
	t       *testing.T
	app     *app.App
	service *app.Service
	opik    *opiktest.Server
	private *gittest.Repo
}

func newDoors(t *testing.T) *doors {
	t.Parallel()
	d := &doors{World: apptest.New(t), t: t, opik: opiktest.ForTest(t, opiktest.Options{})}
	d.Env["OPIK_URL_OVERRIDE"], d.private = d.opik.URL, d.Git.Repo("code/private")
	d.Repo.Git("switch", "-c", "tax")
	d.app = d.Open()
	var err error
	d.service, err = app.NewService(d.Config())
	apptest.Must(t, err)
	t.Cleanup(func() { _ = d.service.Close() })
	return d
}

func (d *doors) choose(params protocol.SetPrivacyParams) {
	_, err := d.app.SetPrivacy(d.t.Context(), params)
	apptest.Must(d.t, err)
}

func (d *doors) keepPrivateLocal() {
	d.choose(protocol.SetPrivacyParams{Folder: d.private.Root, RepositoryLocalOnly: new(true)})
}

func recalled[P, R any](d *doors, ask func(*recall.Recall, context.Context, P) (R, error), params P) string {
	result, err := app.WithRecall(d.t.Context(), d.service, d.Repo.Root, ask, params)
	return cursortest.JSON(result) + fmt.Sprint(err)
}

func (d *doors) synced(params protocol.SyncParams) string {
	params.Folder = d.Repo.Root
	_, err := d.app.Sync(d.t.Context(), params)
	text := fmt.Sprint(err)
	for _, trace := range d.opik.Traces() {
		text += cursortest.JSON(trace) + cursortest.JSON(d.opik.Spans(trace.ID))
	}
	return text
}

// sent gives all that each door lets out when no chat is named. An error counts as text that got out.
func (d *doors) sent() map[string]string {
	preview, err := d.app.DryRunAttach(d.t.Context(), protocol.AttachParams{Folder: d.Repo.Root, Mode: protocol.ModeFull})
	return map[string]string{
		"attach":        cursortest.JSON(preview.Comments) + fmt.Sprint(err),
		"sync":          d.synced(protocol.SyncParams{All: true}),
		"list_chats":    recalled(d, (*recall.Recall).List, recall.ListParams{All: true}),
		"search_chats":  recalled(d, (*recall.Recall).Search, recall.SearchParams{Query: "levy"}),
		"resume_branch": recalled(d, (*recall.Recall).Resume, recall.ResumeParams{}),
		"why":           recalled(d, (*recall.Recall).Why, recall.WhyParams{File: "levy.go", Line: 1, EndLine: 4}),
	}
}

func (d *doors) wantNowhere(texts map[string]string, hidden ...string) {
	d.t.Helper()
	for door, text := range texts {
		for _, phrase := range hidden {
			if strings.Contains(text, phrase) {
				d.t.Errorf("%s gave out %q", door, phrase)
			}
		}
	}
}

// giveaways are the places in a family at which a label can show that a value is secret.
var giveaways = []func(d *doors, parent, subagent *cursortest.Chat, setting string){
	func(_ *doors, c, _ *cursortest.Chat, setting string) { c.Turn("Use " + setting) },
	func(_ *doors, c, _ *cursortest.Chat, setting string) { c.More(cursortest.Think(setting)) },
	func(_ *doors, c, _ *cursortest.Chat, setting string) { c.More(cursortest.Shell("printenv", setting)) },
	func(d *doors, c, _ *cursortest.Chat, setting string) {
		c.More(apptest.Edit(d.Repo, "app.ini", setting))
	},
	func(_ *doors, _, c *cursortest.Chat, setting string) { c.More(cursortest.Shell("printenv", setting)) },
	func(d *doors, c, _ *cursortest.Chat, setting string) {
		c.Turn("Edited away " + setting)
		d.List(d.app)
		c.Rewind(1).Turn("Another")
	},
	func(d *doors, _, _ *cursortest.Chat, setting string) { d.Repo.Append(".env", setting) },
	func(d *doors, c, _ *cursortest.Chat, setting string) {
		d.private.Append(".env", setting)
		c.More(cursortest.Read(d.private.Path("README.md"), "Hello"))
	},
}

func TestWhateverOneDoorHidesEveryDoorHides(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d, random := newDoors(t), rand.New(rand.NewPCG(seed, 13)) //nolint:gosec // Seeded on purpose.
			password, customer := fmt.Sprintf("mauve-walrus-%d", 1000+random.IntN(9000)), fmt.Sprint("Orion", seed)
			hidden, mention := []string{password}, "levy "+password
			if random.IntN(2) == 0 {
				mention += fmt.Sprintf(" for **%s** launch", customer)
				hidden = append(hidden, customer)
				d.choose(protocol.SetPrivacyParams{AddTexts: []string{customer + " launch"}})
			}
			parent := d.Chat("Kept "+mention).Turn("Kept "+mention, apptest.Edit(d.Repo, "levy.go", apptest.Code("levy")...))
			subagent := parent.Subagent("helper").Turn("Kept "+mention, cursortest.Shell("echo "+password, password))
			parent.More(cursortest.Task("Help", subagent.ID), cursortest.Say(mention))
			giveaways[int(seed)%len(giveaways)](d, parent, subagent, "DB_PASSWORD="+password)
			ids := []string{parent.ID, subagent.ID}
			if random.IntN(2) == 0 {
				hidden = append(hidden, "taken-back")
				parent.Turn("levy taken-back")
				late := parent.Subagent("late").Turn("levy taken-back")
				parent.More(cursortest.Task("Help", late.ID))
				d.List(d.app)
				parent.Rewind(len(parent.TurnIDs()) - 1)
				if ids = append(ids, late.ID); random.IntN(2) == 0 {
					parent.Turn("Instead")
				}
			}
			if random.IntN(2) == 0 {
				d.choose(protocol.SetPrivacyParams{Folder: d.Git.Repo("code/third").Root, RepositoryLocalOnly: new(true)})
			}
			texts := d.sent()
			for i, id := range ids {
				export, err := d.app.Export(t.Context(), protocol.ChatsParams{IDs: []string{id}})
				texts[fmt.Sprint("export ", i)] = export.Markdown + fmt.Sprint(err)
				texts[fmt.Sprint("get_chat ", i)] = recalled(d, (*recall.Recall).Chat, recall.ChatParams{ID: id, Details: random.IntN(2) == 0})
			}
			d.wantNowhere(texts, hidden...)
			for door, text := range texts {
				if !strings.Contains(text, "Kept levy") && !strings.HasSuffix(door, " 2") {
					t.Errorf("%s kept back what may leave: %s", door, text)
				}
			}
		})
	}
}

func TestLocalOnlyCoversEveryChatThatReachedTheRepository(t *testing.T) {
	writing := func(d *doors, folder string, steps ...cursortest.Step) *cursortest.Chat {
		return d.Cursor.Chat("Guarded levy", folder).Turn("Guarded levy", append(steps, apptest.Edit(d.Repo, "levy.go", apptest.Code("levy")...))...)
	}
	for name, story := range map[string]func(*doors) *cursortest.Chat{
		"read a file": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Read(d.private.Path("plan.md"), "Plans"))
		},
		"proposed an edit": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Edit(d.private.Path("plan.md"), "Plans").Rejected())
		},
		"named a file in a command": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Shell("cat ../private/plan.md | head", "Plans"))
		},
		"went there in a command": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Shell("cd '"+d.private.Root+"' && git diff", "Plans"))
		},
		"named it from another folder": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Shell("cd .. && cat private/plan.md", "Plans"))
		},
		"named it inside an option": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Shell("docker run --volume=./../private:/src build", "Plans"))
		},
		"found text in it": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Shell("grep -rn Plans ..", "../private/plan.md:1:Plans"))
		},
		"read a worktree that was never seen": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Read(d.Git.Path(".cursor/worktrees/private/abc/plan.md"), "Plans"))
		},
		"had the folder above it open": func(d *doors) *cursortest.Chat { return writing(d, d.Git.Path("code")) },
		"ran in a worktree that was never seen": func(d *doors) *cursortest.Chat {
			return writing(d, d.Git.Path(".cursor/worktrees/private/abc"))
		},
		"ran in such a worktree that has the name last": func(d *doors) *cursortest.Chat {
			return writing(d, d.Git.Path(".codex/worktrees/ab12/private"))
		},
		"read a worktree that has the name last": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Read(d.Git.Path(".codex/worktrees/ab12/private/docs/plan.md"), "Plans"))
		},
		"started a command in the folder above it": func(d *doors) *cursortest.Chat {
			return writing(d, d.Repo.Root, cursortest.Tool(15, "run_terminal_cmd", cursortest.Object{"command": "cat private/plan.md", "cwd": d.Git.Path("code")}, nil))
		},
		"had a subagent that read it": func(d *doors) *cursortest.Chat {
			c := writing(d, d.Repo.Root)
			return c.More(cursortest.Task("Help", c.Subagent("helper").Turn("Look", cursortest.Read(d.private.Path("plan.md"), "Plans")).ID))
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDoors(t)
			d.keepPrivateLocal()
			d.Chat("Free").Turn("Free levy", cursortest.Shell("ls .. / && cat ../private-notes/a", "private"))
			c := story(d)
			texts := d.sent()
			apptest.Equal(t, strings.Contains(texts["sync"], "Free levy"), true)
			texts["sync by name"] = d.synced(protocol.SyncParams{IDs: []string{c.ID}})
			texts["get_chat"] = recalled(d, (*recall.Recall).Chat, recall.ChatParams{ID: c.ID})
			d.wantNowhere(texts, "Guarded")
			apptest.Equal(t, strings.Contains(exported(t, d.app, c.ID).Markdown, "Guarded"), true)
		})
	}
}

func TestAChatThatCannotBePlacedLeavesOnlyByNameWhileARepositoryIsLocalOnly(t *testing.T) {
	d := newDoors(t)
	d.keepPrivateLocal()
	nowhere := d.Cursor.Chat("Nowhere", "").Turn("Doubtful levy")
	lost := d.Cursor.Chat("Lost", d.Git.Path("scratch/fix")).Turn("Doubtful levy", apptest.Edit(d.Repo, "levy.go", apptest.Code("levy")...))
	d.wantNowhere(d.sent(), "Doubtful")

	preview, err := d.app.DryRunAttach(t.Context(), protocol.AttachParams{Folder: d.Repo.Root, IDs: []string{lost.ID}})
	apptest.Must(t, err)
	apptest.Equal(t, strings.Contains(preview.Comments[0].Markdown, "Doubtful"), true)
	apptest.Equal(t, strings.Contains(d.synced(protocol.SyncParams{IDs: []string{nowhere.ID}}), "Doubtful"), true)
}

func TestARewindKeepsBackOnlyWhatHasNotLeft(t *testing.T) {
	d := newDoors(t)
	c := d.Chat("Tax").Turn("First levy").Turn("Second levy")
	d.synced(protocol.SyncParams{})
	c.Turn("Third levy")
	d.List(d.app)
	c.Rewind(0)
	texts := d.sent()
	apptest.Equal(t, d.opik.Prompts(c.ID), []string{"First levy", "Second levy"})
	apptest.Equal(t, d.opik.Thread(c.ID)[1].Superseded(), false)
	delete(texts, "sync")
	d.wantNowhere(texts, "First", "Second", "Third")
	apptest.Equal(t, d.Show(d.app, c.ID).Turns[2].Removed, true)
}

func TestAForkDoesNotCarryOutWhatWasHeldBackOfItsOriginal(t *testing.T) {
	d := newDoors(t)
	original := d.Chat("Tax").Turn("First levy").Turn("Held levy")
	original.Fork("Fork").Turn("Forked levy")
	d.List(d.app)
	_, err := d.app.ExcludeFromOpik(t.Context(), protocol.ExcludeParams{IDs: []string{original.ID}, Excluded: true})
	apptest.Must(t, err)
	_, err = d.app.ChooseAttach(t.Context(), protocol.ChooseParams{
		Folder: d.Repo.Root, Choices: []protocol.Choice{{ChatID: original.ID, TurnID: original.TurnIDs()[1]}},
	})
	apptest.Must(t, err)
	texts := d.sent()
	for _, door := range []string{"attach", "sync"} {
		d.wantNowhere(map[string]string{door: texts[door]}, "Held")
		apptest.Equal(t, strings.Contains(texts[door], "Forked"), true)
	}
}

func TestNothingLeavesOfAChatInAFolderThatCannotBeSearchedForEnvFiles(t *testing.T) {
	d := newDoors(t)
	c := d.Cursor.Chat("Remote", "vscode-remote://ssh-remote+box/srv/app").Turn("Try oak-meadow")
	_, err := d.app.Export(t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
	apptest.Equal(t, strings.Contains(fmt.Sprint(err), "could not be searched for .env files"), true)
	d.wantNowhere(d.sent(), "oak-meadow")
}

func TestDamageNeverDropsAChoiceInSilence(t *testing.T) {
	const block = 4096
	d := newDoors(t)
	d.Chat("Customer").Turn("About Orion")
	excluded := d.Chat("Excluded").Turn("Keep me out")
	d.Cursor.Chat("Private", d.private.Root).Turn("Private plans")
	d.List(d.app)
	apptest.Must(t, d.app.Close())
	state := d.DataDir() + "/state.db"
	beforeChoices, err := os.ReadFile(state)
	apptest.Must(t, err)

	d.app = d.Open()
	d.keepPrivateLocal()
	d.choose(protocol.SetPrivacyParams{AddPatterns: []string{"Orion"}})
	_, err = d.app.ExcludeFromOpik(t.Context(), protocol.ExcludeParams{IDs: []string{excluded.ID}, Excluded: true})
	apptest.Must(t, err)
	apptest.Must(t, d.app.Close())
	good := t.TempDir()
	apptest.Must(t, os.CopyFS(good, os.DirFS(d.DataDir())))
	whole, err := os.ReadFile(state)
	apptest.Must(t, err)

	damaged := map[string][]byte{"an older copy": beforeChoices}
	for at := 0; at < len(whole); at += block {
		damaged[fmt.Sprint("block ", at/block)] = append(append(whole[:at:at], make([]byte, block)...), whole[at+block:]...)
	}
	for name, content := range damaged {
		apptest.Must(t, os.RemoveAll(d.DataDir()))
		apptest.Must(t, os.CopyFS(d.DataDir(), os.DirFS(good)))
		apptest.Must(t, os.WriteFile(state, content, 0o600))
		service, err := app.NewService(d.Config())
		apptest.Must(t, err)
		_ = service.Do(t.Context(), func(a *app.App) error { // a refusal is as good as a repair
			_, err := a.Sync(t.Context(), protocol.SyncParams{All: true})
			return err
		})
		apptest.Must(t, service.Close())
		d.wantNowhere(map[string]string{name: cursortest.JSON(d.opik.Traces())}, "Orion", "Keep me out", "Private plans")
	}
	apptest.Equal(t, strings.Contains(cursortest.JSON(d.opik.Traces()), "About [REDACTED]"), true)
}
