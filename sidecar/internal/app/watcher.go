package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

// watcher does the background work of one window, or of a process with none, in rounds that are short enough to keep up with a running chat.
type watcher struct {
	app     *App
	events  *ingest.Events
	backlog *ingest.Backlog
	folders map[string]*watchedFolder
	// machine is set where there is no window, and follows every repository in place of folders.
	machine      *linker.Follower
	backlogLinks clock.Pacer

	dirLooks, gitPolls, runningChecks, looksBelow clock.Pacer
	agentsOff                                     []chat.Agent
	below                                         string
	// told stands for all that the editor was last told of.
	told string
}

type watchedFolder struct {
	workspace *linker.Workspace // nil while the folder is no checkout
	looks     clock.Pacer
	// gitVersion and indexVersion are those that the links were last worked out from.
	gitVersion, indexVersion string
}

const (
	// untilEvent is the rest after a round that left nothing to do.
	untilEvent time.Duration = -1
	// lookAgainAfter paces what no event announces: a new repository, and new folders to watch.
	lookAgainAfter = 3 * time.Second
	// gitPollInterval paces the look for a change in git that came without an event, and for saved files.
	gitPollInterval = 2 * time.Second
	// runningInterval paces the search of the system's processes, while a chat of the CLI is shown as running.
	runningInterval = 5 * time.Second
	// backlogLinkInterval paces the linking of the whole machine while many chats are being read.
	backlogLinkInterval = 5 * time.Second
)

func newWatcher(a *App, events *ingest.Events, wholeMachine bool) *watcher {
	events.Tell(a.catalog.Readers)
	w := &watcher{app: a, events: events, backlog: a.catalog.Ingester.NewBacklog(a.catalog.Progress), folders: map[string]*watchedFolder{}}
	if wholeMachine {
		w.machine = a.catalog.Linker.NewFollower()
	}
	return w
}

func (w *watcher) stop() {
	if w != nil {
		w.backlog.Release()
	}
}

// round returns how long to rest before the next.
func (w *watcher) round(ctx context.Context) (rest time.Duration, err error) {
	if err := w.locateFolders(ctx); err != nil {
		return 0, err
	}
	if err := w.followChoiceOfAgents(ctx); err != nil {
		return 0, err
	}
	w.watchDirs()
	step, err := w.backlog.Step(ctx, w.concerns)
	if err == nil {
		err = w.link(ctx, step)
	}
	if index.Unwritable(err) != nil { // a checkout still changes what the list shows
		return 0, cmp.Or(w.tell(ctx, ingest.Step{}), err)
	} else if err != nil {
		return 0, err
	}
	if err := w.tell(ctx, step); err != nil || !step.More {
		return untilEvent, err
	}
	return step.Rest, nil
}

// locateFolders follows the window's list of folders, and each one's HEAD.
func (w *watcher) locateFolders(ctx context.Context) error {
	names := w.app.window.watchedFolders()
	maps.DeleteFunc(w.folders, func(name string, _ *watchedFolder) bool { return !slices.Contains(names, name) })
	due := w.events.GitStirred() || w.gitPolls.Due()
	if due {
		w.gitPolls.Rest(gitPollInterval)
	}
	for _, name := range names {
		folder := w.folders[name]
		if folder == nil {
			folder = &watchedFolder{}
			w.folders[name] = folder
		}
		// A remote checkout has no events.
		if !due && folder.workspace != nil && !folder.workspace.Root.IsRemote() && folder.gitVersion != "" {
			continue
		}
		if err := w.locate(ctx, name, folder); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) locate(ctx context.Context, name string, folder *watchedFolder) error {
	before, version := folder.workspace, ""
	if before == nil && !folder.looks.Due() {
		return nil
	}
	if before != nil {
		if version = w.app.catalog.Linker.Version(ctx, before); version == folder.gitVersion && before.Outdated == nil {
			return nil
		}
	}
	workspace, err := w.app.catalog.Linker.LocateForReading(ctx, location.Parse(name))
	if err != nil && (index.MustReopen(err) || ctx.Err() != nil) {
		return err
	}
	// Any other failure is this folder's alone, and chats/list reports it.
	*folder = watchedFolder{workspace: workspace, gitVersion: version}
	folder.looks.Rest(lookAgainAfter)
	if workspace != nil && (before == nil || before.CheckoutID != workspace.CheckoutID) {
		w.backlog.Rescope()
		w.dirLooks.Rest(0)
	}
	return nil
}

// followChoiceOfAgents does not wait for the next look to watch other folders, and to read what an agent left pending.
func (w *watcher) followChoiceOfAgents(ctx context.Context) error {
	off, err := w.app.index.AgentsOff(ctx)
	if err == nil && !slices.Equal(off, w.agentsOff) {
		w.agentsOff = off
		w.backlog.Rescope()
		w.dirLooks.Rest(0)
	}
	return err
}

func (w *watcher) watchDirs() {
	if !w.dirLooks.Every(lookAgainAfter) {
		return
	}
	var gitDirs []string
	for _, folder := range w.folders {
		if folder.workspace != nil {
			gitDirs = append(gitDirs, folder.workspace.WatchDirs...)
		}
	}
	w.events.Watch(w.app.catalog.Readers.WatchDirs(), gitDirs)
}

func (w *watcher) concerns(place chat.Place) bool {
	for _, folder := range w.folders {
		if folder.workspace != nil && folder.workspace.Concerns(place) {
			return true
		}
	}
	return false
}

func (w *watcher) link(ctx context.Context, step ingest.Step) error {
	if w.machine != nil {
		if step.More && !w.backlogLinks.Due() {
			return nil
		}
		defer w.backlogLinks.Rest(backlogLinkInterval)
		return w.machine.Update(ctx)
	}
	if step.Drained {
		if err := w.app.catalog.Linker.UpdateAll(ctx); err != nil {
			return err
		}
	}
	version, err := w.app.index.Version(ctx)
	if err != nil {
		return err
	}
	for _, folder := range w.folders {
		if folder.workspace != nil && folder.indexVersion != version {
			if err := w.app.catalog.Linker.Update(ctx, folder.workspace); err != nil {
				return err
			}
			folder.indexVersion = version
		}
	}
	return nil
}

// tell notifies the editor if anything that a list shows may have changed, in this process or another.
func (w *watcher) tell(ctx context.Context, step ingest.Step) error {
	state, err := w.app.index.Version(ctx)
	if err != nil {
		return err
	}
	changed := w.someChatStopped(ctx)
	for _, name := range slices.Sorted(maps.Keys(w.folders)) {
		workspace := w.folders[name].workspace
		changed = w.app.window.setIndexing(name, workspace != nil && step.Wanted) || changed
		if workspace != nil {
			state += fmt.Sprint(" ", workspace.CheckoutID, workspace.Branch, w.folders[name].gitVersion)
		}
	}
	state += fmt.Sprint(w.app.catalog.Ingester.Failures(), w.app.catalog.Ingester.FoundNoStore(), w.checkoutsBelow(ctx))
	if changed || state != w.told {
		w.told = state
		w.app.config.Editor.ChatsChanged()
		if w.machine != nil { // nobody will ask for a list, and be told there
			w.app.catalog.WarnOfUnread(ctx)
		}
	}
	return nil
}

// someChatStopped catches the end of the CLI, which need not change any file.
func (w *watcher) someChatStopped(ctx context.Context) bool {
	ids := w.app.window.runningChats()
	return len(ids) > 0 && w.runningChecks.Every(runningInterval) && w.app.window.NoteRunning(ids, w.app.catalog.Readers.Running(ctx, ids))
}
