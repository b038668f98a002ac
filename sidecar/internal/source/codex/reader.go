// Package codex reads the sessions of OpenAI's Codex, which its command line, editor extension and desktop app share.
//
// A session is a file of JSON lines, a "rollout". It tells most things twice: as the items that the model saw, and as
// events for display. Which events are kept differs between versions, so the items are what is left to fall back on.
package codex

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

// Kind is that of Codex's one store.
var Kind = source.Kind{Name: "codex", ReaderVersion: 1, Live: true, AppendOnly: true}

// NewReader opens nothing.
func NewReader(home string, getenv func(string) string) *sessionlog.Reader {
	var roots []sessionlog.Root
	if named := getenv("CODEX_HOME"); named != "" {
		roots = append(roots, sessionlog.NamedRoot(home, named, "$CODEX_HOME"))
	} else if home != "" {
		roots = append(roots, sessionlog.Root{Path: filepath.Join(home, ".codex"), Description: "~/.codex"})
	}
	return sessionlog.NewReader(Kind, &format{}, roots...)
}

type format struct{ titles titles }

// Stamp takes in the title, since renaming a chat leaves its own files as they are.
func (f *format) Stamp(files *sessionlog.Files, id string) string {
	return files.Stamp(id) + "-" + strconv.FormatUint(xxhash.Sum64String(f.titles.of(files, id)), 36)
}

func (f *format) Peek(ctx context.Context, files *sessionlog.Files, id string) (*chat.Chat, error) {
	t, err := openThread(ctx, files, id)
	if err != nil || t.internal {
		return nil, err
	}
	head := t.head()
	head.Title, head.UpdatedAt = f.titles.of(files, id), t.current.ModTime.UTC()
	return head, nil
}

func (f *format) Read(ctx context.Context, files *sessionlog.Files, id string, held map[string]string) (source.Result, error) {
	t, err := openThread(ctx, files, id)
	if err != nil || t.internal {
		return source.Result{}, err
	}
	result, err := t.read(ctx, held)
	if errors.Is(err, errBeforeBookmark) {
		result, err = t.read(ctx, nil)
	}
	if result.Chat != nil {
		result.Chat.Title = cmp.Or(f.titles.of(files, id), result.Chat.Title)
	}
	return result, err
}
