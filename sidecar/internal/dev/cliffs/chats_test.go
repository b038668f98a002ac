package cliffs

import (
	"fmt"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func BenchmarkChats(b *testing.B) {
	tenfold(b, 500, func(w *world, chats int) {
		w.Cursor.Transaction(func() {
			for number := range chats {
				w.Chat(fmt.Sprint("chat ", number)).Turn("Round the tax", cursortest.Say("It is rounded."))
			}
		})
		w.measure("first list", func() {
			w.dropIndex()
			apptest.Says(b, w.run("list"), "chat 499")
		})
		w.measure("search", func() { apptest.Says(b, w.run("search", "rounded"), "chat ") })
	})
}
