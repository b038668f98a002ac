package codex

import (
	"context"
	"strings"
	"sync"

	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

// titles remembers the file of chats' names until it changes.
type titles struct {
	mu     sync.Mutex
	stamp  string
	byChat map[string]string
}

func (t *titles) of(files *sessionlog.Files, chatID string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if stamp := files.Stamp(""); stamp != t.stamp {
		t.stamp, t.byChat = stamp, map[string]string{}
		for _, file := range files.Of("") {
			// A chat does without a title that cannot be read.
			_ = rollout{File: file}.visit(context.Background(), t.add)
		}
	}
	return t.byChat[chatID]
}

func (t *titles) add(line string) (more bool) {
	if entry, err := rawjson.Parse(line); err == nil {
		t.byChat[entry.Get("id").Text()] = strings.TrimSpace(entry.Get("thread_name").Text())
	}
	return true
}
