package cursor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// cliStore is one chat of the Cursor CLI, in a folder that has the chat's id for its name.
type cliStore struct{ storeAt }

func (s cliStore) sidecarPath() string { return filepath.Join(filepath.Dir(s.path), "meta.json") }

func (s cliStore) Version() string { return s.storeAt.Version() + fileVersion(s.sidecarPath()) }

func (s cliStore) Open(ctx context.Context) (source.Pass, error) {
	db, err := guestdb.Open(ctx, s.path)
	if err != nil {
		return nil, err
	}
	return &cliPass{store: s, db: db, id: filepath.Base(filepath.Dir(s.path))}, nil
}

type cliPass struct {
	unmarked
	store cliStore
	db    *guestdb.DB
	id    string
}

func (p *cliPass) Close() error { return p.db.Close() }

func (p *cliPass) fetcher(ctx context.Context) *fetcher {
	return &fetcher{ctx: ctx, table: p.db.Table("blobs", "id", "data")}
}

// meta is the row that names the root. The root's id is a hash of the whole conversation.
func (p *cliPass) meta(f *fetcher) guestdb.Row {
	row := f.getIn(p.db.Table("meta", "key", "value"), "0")
	row.Text = unhex(row.Text)
	return row
}

func (p *cliPass) List(ctx context.Context) ([]source.Entry, error) {
	stamp, err := p.Fingerprint(ctx, p.id)
	if err != nil {
		return nil, err
	}
	return []source.Entry{{ID: p.id, Stamp: stamp}}, nil
}

func (p *cliPass) Fingerprint(ctx context.Context, id string) (string, error) {
	if id != p.id {
		return "", nil
	}
	f := p.fetcher(ctx)
	beside, _ := readFile(p.store.sidecarPath())
	// A blob may come after the root that names it.
	last := try(f, func() (guestdb.Row, error) { return f.table.Last(ctx) })
	return hashOf(p.meta(f).Text, beside, last.Key), f.err
}

func (p *cliPass) Peek(ctx context.Context, id string) (*chat.Chat, error) {
	f := p.fetcher(ctx)
	meta, _ := objectOf(p.meta(f))
	state, _ := rootOf(f, meta)
	if id != p.id || state.IsEmpty() {
		return nil, f.err
	}
	return p.head(meta, state.Place().Merge(state.StartingPlace(f.blobs("")))), f.err
}

func (p *cliPass) Read(ctx context.Context, id string, _ map[string]string) (source.Result, error) {
	if id != p.id {
		return source.Result{Gone: true}, nil
	}
	f := p.fetcher(ctx)
	meta := f.object(chatRecord, p.meta(f))
	state, err := rootOf(f, meta)
	if err != nil {
		f.found.Skip("root of a conversation", err)
	}
	conversation := agent.NewConversation(&f.found)
	conversation.ReadState(state, f.blobs(""))
	turns := conversation.Turns()
	if !hasContent(turns) {
		beside, _ := readObject(p.store.sidecarPath())
		return f.result(source.Result{Unreadable: len(f.found.Skips)+len(f.found.Unknown) > 0 || meta == nil && beside["hasConversation"].IsTrue()})
	}
	whole := p.head(meta, state.Place().Merge(conversation.Place))
	finish(whole, turns)
	whole.Context = p.store.reader.canvasUsage(whole)
	return f.result(source.Result{Chat: whole})
}

// rootOf gives the conversation as it now stands. The other roots in the store are abandoned versions.
func rootOf(f *fetcher, meta rawjson.Object) (agent.State, error) {
	id := meta["latestRootBlobId"].Text()
	if id == "" {
		return agent.State{}, nil
	}
	row := f.get(id)
	if errors.Is(row.Err, guestdb.ErrEmpty) { // the root of a chat with no message yet
		return agent.State{}, nil
	}
	state, err := agent.ParseState([]byte(unhex(row.Text)))
	return state, cmp.Or(row.Err, err)
}

func (p *cliPass) head(meta rawjson.Object, told chat.Place) *chat.Chat {
	beside, _ := readObject(p.store.sidecarPath()) // older chats have none
	head := &chat.Chat{
		ID: p.id, Source: chat.SourceCLI,
		Title:     cmp.Or(beside["title"].Text(), meta["name"].Text()),
		CreatedAt: cmp.Or(meta["createdAt"].Time(), beside["createdAtMs"].Time()),
		UpdatedAt: beside["updatedAtMs"].Time(),
		Model:     meta["lastUsedModel"].Text(), Mode: meta["mode"].Text(),
		Parent: parentOf(meta["subagentInfo"]),
	}
	if head.Title == "New Agent" { // what the CLI calls a chat until it is named
		head.Title = ""
	}
	hash := filepath.Base(filepath.Dir(filepath.Dir(p.store.path)))
	folder := absolute(uriOf(beside["cwd"]))
	if hash != acpDir {
		head.Place.FolderKeys = []string{hash}
		if folder == "" && !slices.ContainsFunc(told.Folders, func(told string) bool { return folderHash(told) == hash }) {
			folder = p.store.reader.folderWithHash(hash)
		}
	}
	if folder != "" {
		head.Place.Folders = []string{folder}
	}
	head.Place = head.Place.Merge(told)
	return head
}
