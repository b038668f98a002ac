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
	files, err := s.files()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.path, err)
	}
	return &transcriptPass{store: s, files: files}, nil
}

// transcriptFile is one chat.
type transcriptFile struct {
	path, parent string
	subagents    []string
	info         fs.FileInfo
	// project is the version of the file that names the project's folder.
	project string
}

func (f *transcriptFile) stamp() string {
	return hashOf(f.path, f.project, fmt.Sprint(f.info.Size(), f.info.ModTime().UnixNano(), f.subagents))
}

// files finds ID.txt, ID.jsonl, ID/ID.jsonl and PARENT/subagents/ID.jsonl. Of two for one chat, a .jsonl is the fuller.
func (s transcriptStore) files() (map[string]*transcriptFile, error) {
	files := map[string]*transcriptFile{}
	if err := addTranscripts(files, s.path, "", 0); err != nil {
		return nil, err
	}
	project := fileVersion(trustPath(filepath.Dir(s.path)))
	for _, id := range slices.Sorted(maps.Keys(files)) {
		files[id].project = project
		if parent := files[files[id].parent]; parent != nil {
			parent.subagents = append(parent.subagents, id)
		}
	}
	return files, nil
}

func addTranscripts(files map[string]*transcriptFile, dir, parent string, depth int) error {
	const deepest = 6
	entries, err := os.ReadDir(dir)
	if err != nil && (depth == 0 || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		if entry.IsDir() && depth < deepest {
			owner := parent
			if entry.Name() == "subagents" {
				owner = filepath.Base(dir)
			}
			if err := addTranscripts(files, path, owner, depth+1); err != nil {
				return err
			}
		} else if extension == ".jsonl" || extension == ".txt" {
			addTranscript(files, strings.TrimSuffix(entry.Name(), extension), &transcriptFile{path: path, parent: parent})
		}
	}
	return nil
}

func addTranscript(files map[string]*transcriptFile, id string, file *transcriptFile) {
	var err error
	if file.info, err = os.Stat(file.path); err != nil || !file.info.Mode().IsRegular() || strings.HasPrefix(id, ".") || id == "" {
		return
	}
	if other := files[id]; other != nil {
		file.parent = cmp.Or(file.parent, other.parent)
		other.parent = file.parent
		if isText(file.path) != isText(other.path) && isText(file.path) ||
			isText(file.path) == isText(other.path) && !file.info.ModTime().After(other.info.ModTime()) {
			return
		}
	}
	files[id] = file
}

func isText(path string) bool { return filepath.Ext(path) == ".txt" }

type transcriptPass struct {
	unmarked
	store    transcriptStore
	files    map[string]*transcriptFile
	project  cached[project]
	canvases cached[map[string]canvas]
}

func (p *transcriptPass) Close() error { return nil }

func (p *transcriptPass) List(context.Context) ([]source.Entry, error) {
	var entries []source.Entry
	for id, file := range p.files {
		entries = append(entries, source.Entry{ID: id, Stamp: file.stamp()})
	}
	slices.SortFunc(entries, func(a, b source.Entry) int {
		return cmp.Or(p.files[b.ID].info.ModTime().Compare(p.files[a.ID].info.ModTime()), strings.Compare(a.ID, b.ID))
	})
	return entries, nil
}

func (p *transcriptPass) Fingerprint(_ context.Context, id string) (string, error) {
	if file := p.files[id]; file != nil {
		return file.stamp(), nil
	}
	return "", nil
}

func (p *transcriptPass) Peek(_ context.Context, id string) (*chat.Chat, error) {
	if p.files[id] == nil {
		return nil, nil
	}
	return p.head(id, chat.Place{}, nil), nil
}

// head dates the chat's last activity by the file's, as nothing in it dates a reply.
func (p *transcriptPass) head(id string, told chat.Place, turns []chat.Turn) *chat.Chat {
	file := p.files[id]
	project, _ := p.project.get(func() (project, error) { return projectAt(filepath.Dir(p.store.path)), nil })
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
	if p.files[id] == nil {
		return source.Result{Gone: true}, nil
	}
	f := &fetcher{ctx: ctx, err: ctx.Err()}
	conversation := agent.NewConversation(&f.found)
	if err := readTranscript(p.files[id].path, conversation); errors.Is(err, fs.ErrNotExist) {
		return source.Result{Gone: true}, nil
	} else if err != nil {
		f.found.Skip("transcript", errUnreadableFile)
	}
	turns := conversation.Turns()
	if !hasContent(turns) {
		return f.result(source.Result{Unreadable: len(f.found.Skips)+len(f.found.Unknown) > 0})
	}
	whole := p.head(id, conversation.Place, turns)
	finish(whole, turns)
	whole.Context = canvasUsage(p.store.reader, &p.canvases, whole)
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
