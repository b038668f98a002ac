package cursor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const (
	blobPrefix = "agentKv:blob:"
	chatRecord = "chat record"
)

var (
	errInCloud    = errors.New("its messages are kept on Cursor's servers")
	errNoMessages = errors.New("no message in a known shape")
)

func (p *globalPass) fetcher(ctx context.Context) *fetcher { return &fetcher{ctx: ctx, table: p.rows} }

func (p *globalPass) Peek(ctx context.Context, id string) (*chat.Chat, error) {
	f := p.fetcher(ctx)
	fields, err := objectOf(f.get(recordPrefix + id))
	rec := record{id, fields}
	if err != nil || rec.isDraft() {
		return nil, f.err
	}
	listed := rec.fields.First("fullConversationHeadersOnly", "conversation", "subComposerIds") != "" ||
		rec.fields["headerLog"].Get("count").Int() > 0
	if !listed && f.count(bubblePrefix+id+":") == 0 && rec.state().IsEmpty() {
		return nil, f.err
	}
	head := p.head(f, rec)
	if f.err != nil {
		return nil, f.err
	}
	return head, nil
}

func (p *globalPass) Read(ctx context.Context, id string, held map[string]string) (source.Result, error) {
	f := p.fetcher(ctx)
	fields, err := objectOf(f.get(recordPrefix + id))
	if err != nil {
		return f.result(withoutRecord(f, err))
	}
	rec := record{id, fields}
	if rec.isDraft() {
		return f.result(source.Result{})
	}
	turns, degraded := readTurns(f, rec, held)
	// A rewind to the first prompt leaves the rows behind, from which the turns were just rebuilt.
	emptied := len(turns) > 0 && rec.listsNothing()
	if len(turns) == 0 {
		conversation := agent.NewConversation(&f.found)
		conversation.ReadState(rec.state(), f.blobs(blobPrefix))
		turns, degraded = conversation.Turns(), true
	}
	if !hasContent(turns) {
		result := withoutMessages(f, rec, len(turns) > 0)
		result.Emptied = rec.listsNothing()
		if head := rec.head(); len(head.Attempts) > 0 {
			result.Bare = head
		}
		return f.result(result)
	}
	if degraded {
		f.found.Meet("list of messages, so rebuilt, in a chat record of version", rec.version())
	}
	whole := p.head(f, rec)
	whole.Degraded = degraded
	finish(whole, turns)
	whole.Context = p.contextUsage(f, whole, rec)
	return f.result(source.Result{Chat: whole, Emptied: emptied})
}

func withoutRecord(f *fetcher, why error) source.Result {
	if errors.Is(why, guestdb.ErrMissing) {
		return source.Result{Gone: true}
	}
	f.found.Skip(chatRecord, why)
	tombstone := errors.Is(why, guestdb.ErrEmpty)
	return source.Result{Gone: tombstone, Unreadable: !tombstone && !errors.Is(why, rawjson.ErrNotObject)}
}

// withoutMessages tells a chat that was never used from one whose messages an update has put out of reach.
func withoutMessages(f *fetcher, rec record, listsSome bool) source.Result {
	switch {
	case rec.isInCloud():
		f.found.Skip(chatRecord, errInCloud)
	case listsSome || rec.seemsUsed():
		f.found.Skip(chatRecord, errNoMessages)
		f.found.Meet("chat record of version", rec.version())
		return source.Result{Unreadable: true}
	}
	return source.Result{}
}

// head gives the chat without its turns, from its record and from all else that knows of it.
func (p *globalPass) head(f *fetcher, rec record) *chat.Chat {
	window := p.enrich(f, rec)
	head, state := rec.head(), rec.state()
	place := head.Place.Merge(state.Place())
	if window = cmp.Or(rec.fields["workspaceIdentifier"].Get("id").Text(), window); len(place.Folders) == 0 && filepath.IsLocal(window) {
		place.Folders = windowFolders(filepath.Join(p.store.userDir, "workspaceStorage", window))
	}
	if len(place.Repos) == 0 && len(place.Branches) == 0 {
		place = place.Merge(state.StartingPlace(f.blobs(blobPrefix)))
	}
	if len(place.Folders) == 0 && len(place.Repos) == 0 {
		if keys := f.keys(contextPrefix+rec.id+":", 0); len(keys) > 0 {
			context, _ := objectOf(f.get(keys[0]))
			place.Folders = layoutFolders(context, machineOf(place))
		}
	}
	head.Place = withMachine(place)
	return head
}
