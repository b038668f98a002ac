package cursor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const (
	composersKey = "composer.composerData"
	chatTabsKey  = "workbench.panel.aichat.view.aichat.chatdata"
	panePrefix   = "workbench.panel.composerChatViewPane."
	viewPrefix   = "workbench.panel.aichat.view."
)

// workspaceStore belongs to one window. It knows which chats were held there, and has those of 2024 whole.
type workspaceStore struct{ storeAt }

func (s workspaceStore) Version() string {
	return s.storeAt.Version() + fileVersion(filepath.Join(filepath.Dir(s.path), "workspace.json"))
}

// Open reads the few values that matter, and leaves the database at once.
func (s workspaceStore) Open(ctx context.Context) (source.Pass, error) {
	db, err := guestdb.Open(ctx, s.path)
	if err != nil {
		return nil, err
	}
	pass := &workspacePass{folders: windowFolders(filepath.Dir(s.path)), chats: map[string]rawjson.Value{}, bad: map[string]error{}}
	f := &fetcher{ctx: ctx, table: db.Table("ItemTable", "key", "value")}
	pass.load(f)
	if !db.HasTable("ItemTable") { // as in a file that was cut to nothing
		pass.addDamaged(composersKey, "", guestdb.ErrMissing)
	}
	if err := errors.Join(f.err, db.Close()); err != nil {
		return nil, err
	}
	return pass, nil
}

type workspacePass struct {
	unmarked
	folders []string
	entries []source.Entry
	chats   map[string]rawjson.Value
	// bad holds the lists that could not be read. Each is an entry, so that it is counted.
	bad map[string]error
}

func (p *workspacePass) load(f *fetcher) {
	seen := map[string]bool{"": true}
	add := func(id string, value rawjson.Value) {
		if !seen[id] {
			seen[id] = true
			p.add(id, value)
		}
	}
	composers := p.list(f, composersKey)
	for composer := range composers["allComposers"].Items() {
		add(composer.Get("composerId").Text(), composer)
	}
	for tab := range p.list(f, chatTabsKey)["tabs"].Items() {
		add(tab.Get("tabId").Text(), tab)
	}
	// Since Cursor 3.0 only the chats that were open are left.
	for _, id := range append(composers["selectedComposerIds"].Texts(), composers["lastFocusedComposerIds"].Texts()...) {
		add(id, "")
	}
	f.each(f.keys(panePrefix, 0), func(_ int, row guestdb.Row) {
		_ = rawjson.Walk(row.Text, func(view string, _ rawjson.Value) { // a pane is only a hint
			if id, ok := strings.CutPrefix(view, viewPrefix); ok {
				add(strings.Clone(id), "")
			}
		})
	})
}

func (p *workspacePass) list(f *fetcher, key string) rawjson.Object {
	row := f.get(key)
	list, err := objectOf(row)
	if err != nil && !errors.Is(err, guestdb.ErrMissing) && !errors.Is(err, guestdb.ErrEmpty) {
		p.addDamaged(key, row.Text, err)
	}
	return list
}

func (p *workspacePass) addDamaged(key, text string, cause error) {
	p.bad[key], p.entries = cause, append(p.entries, source.Entry{ID: key, Stamp: hashOf(text), Damaged: true})
}

func (p *workspacePass) add(id string, value rawjson.Value) {
	entry, rec := source.Entry{ID: id, Stamp: p.stamp(value)}, record{id, value.Object()}
	if rec.fields.First("conversation", "bubbles") != "" {
		p.chats[id] = value
	} else {
		head := p.head(rec)
		entry.Note = &source.Note{Place: head.Place, Title: head.Title, Archived: head.Archived}
	}
	p.entries = append(p.entries, entry)
}

func (p *workspacePass) stamp(value rawjson.Value) string {
	return hashOf(string(value), strings.Join(p.folders, "\n"))
}

func (p *workspacePass) head(rec record) *chat.Chat {
	head := rec.head()
	head.Place = withMachine(head.Place.Merge(chat.Place{Folders: slices.Clone(p.folders)}))
	return head
}

func (p *workspacePass) List(context.Context) ([]source.Entry, error) { return p.entries, nil }

func (p *workspacePass) Fingerprint(_ context.Context, id string) (string, error) {
	if value, ok := p.chats[id]; ok {
		return p.stamp(value), nil
	}
	return "", nil
}

func (p *workspacePass) Peek(_ context.Context, id string) (*chat.Chat, error) {
	if value, ok := p.chats[id]; ok {
		return p.head(record{id, value.Object()}), nil
	}
	return nil, nil
}

func (p *workspacePass) Read(ctx context.Context, id string, _ map[string]string) (source.Result, error) {
	f := &fetcher{ctx: ctx}
	if err := p.bad[id]; err != nil {
		f.found.Skip("a window's list of chats", err)
		return f.result(source.Result{})
	}
	value, ok := p.chats[id]
	if !ok {
		return source.Result{Gone: len(p.bad) == 0}, nil
	}
	rec := record{id, value.Object()}
	turns, _ := readTurns(f, rec, nil)
	if rec.isDraft() || !hasContent(turns) { // a new tab starts with an empty prompt
		return f.result(source.Result{})
	}
	if last := turns[len(turns)-1:]; !hasContent(last) { // and so does the next turn of an old one
		turns = turns[:len(turns)-1]
	}
	whole := p.head(rec)
	finish(whole, turns)
	return f.result(source.Result{Chat: whole})
}

func (p *workspacePass) Close() error { return nil }
