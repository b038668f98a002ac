package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"backstory/protocol"
)

// progressLine is one line that is rewritten in place. With no writer it shows nothing.
type progressLine struct {
	mu    sync.Mutex
	out   io.Writer
	width int
}

var taskNames = map[protocol.Task]string{protocol.TaskIndex: "Reading chats", protocol.TaskSync: "Syncing chats"}

func (p *progressLine) show(progress protocol.Progress) {
	if progress.Done >= progress.Total {
		p.clear()
		return
	}
	p.write(fmt.Sprintf("%s: %d of %d", taskNames[progress.Task], progress.Done, progress.Total))
}

func (p *progressLine) clear() { p.write("") }

func (p *progressLine) write(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.out != nil && p.width+len(line) > 0 {
		_, _ = fmt.Fprint(p.out, "\r", strings.Repeat(" ", p.width), "\r", line)
		p.width = len(line)
	}
}
