package main

import (
	"path/filepath"
	"strings"
	"time"

	"backstory/sidecar/internal/dev/claudetest"
)

func (w *world) claudeTurn(p params) any {
	w.catchUp()
	w.sandbox.Tick()
	repo, chat := w.sandbox.At(p.Folder), w.claudeChats[p.Title]
	if chat == nil {
		chat = claudetest.New(filepath.Join(w.sandbox.Home, ".claude"), p.Folder, func() time.Time { return w.sandbox.Now }).Title(p.Title)
		w.claudeChats[p.Title] = chat
	}
	chat.Branch = strings.TrimSpace(repo.Git("branch", "--show-current"))
	chat.Turn(p.Prompt, claudetest.Write(repo.Path(p.Name), strings.TrimSuffix(p.Text, "\n")), claudetest.Say("I wrote "+p.Name+"."))
	return nil
}
