package cursor_test

import (
	"testing"

	"backstory/sidecar/internal/source/cursor"
)

func TestTrackingNotesFilesAndModels(t *testing.T) {
	w := newWorld(t)
	notes := func() map[string][]string {
		all := map[string][]string{}
		for _, entry := range w.list(cursor.KindTracking) {
			all[entry.ID] = append([]string{entry.Note.Model}, entry.Note.Files...)
		}
		return all
	}
	w.Tracking("CREATE TABLE tracking_state (key, value)")
	equal(t, notes(), nil)
	w.Tracking(`CREATE TABLE ai_code_hashes (hash, source, fileName, conversationId);
		INSERT INTO ai_code_hashes VALUES ('1', 'composer', '/app/a.go', 'a'), ('2', 'cli', 'relative.go', 'a'), ('3', 'tab', '/app/t.go', NULL)`)
	equal(t, notes(), map[string][]string{"a": {"", "/app/a.go"}})
	w.Tracking("ALTER TABLE ai_code_hashes ADD model; INSERT INTO ai_code_hashes VALUES ('4', 'cli', '/app/b.go', 'a', 'opus')")
	equal(t, notes(), map[string][]string{"a": {"opus", "/app/a.go", "/app/b.go"}})
	w.Tracking("DELETE FROM ai_code_hashes; INSERT INTO ai_code_hashes VALUES ('5', 'cli', '/app/c.go', 'b', NULL)")
	equal(t, notes(), map[string][]string{"b": {"", "/app/c.go"}})
}
