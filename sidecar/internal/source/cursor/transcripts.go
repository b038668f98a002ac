package cursor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// transcriptStore is one project's folder of transcripts. Both the editor and the CLI write them.
type transcriptStore struct{ storeAt }

func (s transcriptStore) Version() string {
	files, err := s.files()
	sum := newDigest()
	sum.add(fmt.Sprint(err))
	for _, id := range slices.Sorted(maps.Keys(files)) {
		sum.add(files[id].stamp())
	}
	return sum.String()
}

func (s transcriptStore) Open(context.Context) (source.Pass, error) {
	dir, err := os.Open(s.path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.path, err)
	}
	return &transcriptPass{store: s}, dir.Close()
}

type transcriptPass struct {
	unmarked
	store   transcriptStore
	files   cached[map[string]*transcriptFile]
	project cached[project]
}

// file is nil for a chat that is gone. It lists the store only for a chat that is not where the last listing had it.
func (p *transcriptPass) file(id string) (*transcriptFile, error) {
	if file := p.store.findAgain(id); file != nil {
		return file, nil
	}
	files, err := p.files.get(p.store.files)
	return files[id], err
}

func (p *transcriptPass) Close() error { return nil }

func (p *transcriptPass) List(context.Context) ([]source.Entry, error) {
	files, err := p.files.get(p.store.files)
	var entries []source.Entry
	for id, file := range files {
		entries = append(entries, source.Entry{ID: id, Stamp: file.stamp()})
	}
	slices.SortFunc(entries, func(a, b source.Entry) int {
		return cmp.Or(files[b.ID].info.ModTime().Compare(files[a.ID].info.ModTime()), strings.Compare(a.ID, b.ID))
	})
	return entries, err
}

func (p *transcriptPass) Fingerprint(_ context.Context, id string) (string, error) {
	file, err := p.file(id)
	if file == nil {
		return "", err
	}
	return file.stamp(), nil
}

func (p *transcriptPass) Peek(_ context.Context, id string) (*chat.Chat, error) {
	file, err := p.file(id)
	if file == nil {
		return nil, err
	}
	return p.head(id, file, chat.Place{}, nil), nil
}

// head dates the chat's last activity by the file's, as nothing in it dates a reply.
func (p *transcriptPass) head(id string, file *transcriptFile, told chat.Place, turns []chat.Turn) *chat.Chat {
	project, _ := p.project.get(func() (project, error) { return p.store.reader.projectAt(filepath.Dir(p.store.path)), nil })
	head := &chat.Chat{
		ID: id, Source: chat.SourceTranscript, Subagents: slices.Clone(file.subagents),
		UpdatedAt: rawjson.Milliseconds(file.info.ModTime().UnixMilli()), Place: project.place(told, turns),
	}
	if file.parent != "" {
		head.Parent = &chat.Parent{ChatID: file.parent}
	}
	return head
}

func (p *transcriptPass) Read(ctx context.Context, id string, _ map[string]string) (source.Result, error) {
	file, err := p.file(id)
	if file == nil {
		return source.Result{Gone: err == nil}, err
	}
	f := &fetcher{ctx: ctx, err: ctx.Err()}
	conversation := agent.NewConversation(&f.found)
	if err := readTranscript(file.path, conversation); errors.Is(err, fs.ErrNotExist) {
		return source.Result{Gone: true}, nil
	} else if err != nil {
		f.found.Skip("transcript", errUnreadableFile)
	}
	turns := conversation.Turns()
	if !hasContent(turns) {
		return f.result(source.Result{Unreadable: len(f.found.Skips)+len(f.found.Unknown) > 0})
	}
	whole := p.head(id, file, conversation.Place, turns)
	finish(whole, turns)
	whole.Context = p.store.reader.canvasUsage(whole)
	return f.result(source.Result{Chat: whole})
}

var errUnreadableFile = errors.New("the file could not be read")

// readTranscript always starts from the top, since the CLI rewrites a transcript when it resumes.
func readTranscript(path string, conversation *agent.Conversation) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if isText(path) {
		return conversation.ReadText(file)
	}
	return conversation.ReadJSONLines(file)
}
