package cursor

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"backstory/sidecar/internal/chat"
)

// canvas is a picture of a chat's context that the user saved.
type canvas struct {
	chatID  string
	savedAt time.Time
	size    int64
	usage   *chat.ContextUsage
}

// usageOf is nil once the chat has moved on.
func (c canvas) usageOf(whole *chat.Chat) *chat.ContextUsage {
	if c.savedAt.Before(whole.LastActivity()) {
		return nil
	}
	return c.usage
}

// canvases remembers the files that were read, since they hold the whole context and are large.
type canvases struct {
	mu     sync.Mutex
	byPath map[string]canvas
}

// savedCanvases gives each chat's newest one. It cannot fail: a canvas that does not read is as good as none.
func (r *Reader) savedCanvases() (map[string]canvas, error) {
	r.canvases.mu.Lock()
	defer r.canvases.mu.Unlock()
	byPath, byChat := map[string]canvas{}, map[string]canvas{}
	for _, project := range subfolders(r.env.agentRoots(), "projects") {
		files, _ := os.ReadDir(filepath.Join(project, "canvases"))
		for _, file := range files {
			if !strings.HasPrefix(file.Name(), "context-usage-") || !strings.HasSuffix(file.Name(), ".canvas.data.json") {
				continue
			}
			path := filepath.Join(project, "canvases", file.Name())
			saved := readCanvas(path, r.canvases.byPath[path])
			if byPath[path] = saved; saved.savedAt.After(byChat[saved.chatID].savedAt) {
				byChat[saved.chatID] = saved
			}
		}
	}
	r.canvases.byPath = byPath
	return byChat, nil
}

func readCanvas(path string, known canvas) canvas {
	info, err := os.Stat(path)
	if err != nil {
		return canvas{}
	}
	if info.ModTime().Equal(known.savedAt) && info.Size() == known.size {
		return known
	}
	file, _ := readObject(path)
	fields := file["contextUsage"].Object()
	return canvas{
		chatID: fields["composerId"].Text(), savedAt: info.ModTime(), size: info.Size(),
		usage: usageOf(fields["totalTokensUsed"], fields["contextWindowSize"], fields["categories"]),
	}
}

// canvasUsage is for a chat whose store has neither a breakdown nor a catalog.
func (r *Reader) canvasUsage(whole *chat.Chat) *chat.ContextUsage {
	byChat, _ := r.sights().canvases.get(r.savedCanvases)
	return complete(byChat[whole.ID].usageOf(whole), whole.Model, func() int { return 0 })
}
