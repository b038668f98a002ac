// Package cursortest writes stores as Cursor does, for tests, benchmarks and the demo.
//
// Its methods return no errors. Under ForTest the first failure ends the test; otherwise Close reports it.
package cursortest

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"backstory/sidecar/internal/location"
)

const keyValueTables = `
CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`

// Object is a JSON object.
type Object = map[string]any

// Cursor stands in for an installation of Cursor. It is not safe for concurrent use.
type Cursor struct {
	Home string
	// UserDir holds globalStorage and workspaceStorage. Set it before the first write to move them.
	UserDir string
	// Now dates chats and turns that are given no time. By default it moves on a minute with each call.
	Now func() time.Time

	db   *sql.DB
	err  error
	fail func(error)
}

// New returns a Cursor whose files are in their usual places under home. Nothing is written until it is needed.
func New(home string) *Cursor {
	data := filepath.Join(home, ".config")
	switch runtime.GOOS {
	case "darwin":
		data = filepath.Join(home, "Library", "Application Support")
	case "windows":
		data = filepath.Join(home, "AppData", "Roaming")
	}
	clock := time.Now().AddDate(0, 0, -20).Truncate(time.Second)
	now := func() time.Time {
		clock = clock.Add(time.Minute)
		return clock
	}
	return &Cursor{Home: home, UserDir: filepath.Join(data, "Cursor", "User"), Now: now}
}

// Test is the part of testing.TB that ForTest needs.
type Test interface {
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// ForTest is New for a test, which it fails on an error and cleans up after.
func ForTest(t Test, home string) *Cursor {
	c := New(home)
	c.fail = func(err error) { t.Fatalf("writing Cursor's files: %v", err) }
	t.Cleanup(c.Quit)
	return c
}

// Path is the global store's.
func (c *Cursor) Path() string {
	return filepath.Join(c.UserDir, "globalStorage", "state.vscdb")
}

// Quit closes the global store, which empties its WAL. The next write opens it again.
func (c *Cursor) Quit() {
	if c.db != nil {
		c.check(c.db.Close())
		c.db = nil
	}
}

// Close quits, and reports the first failure since New.
func (c *Cursor) Close() error {
	c.Quit()
	return c.err
}

// Exec runs SQL on the global store. The connection stays open, so recent rows are only in the WAL.
func (c *Cursor) Exec(query string, args ...any) {
	if c.db == nil {
		setup := "PRAGMA synchronous=OFF;" + keyValueTables
		if _, err := os.Stat(c.Path()); errors.Is(err, os.ErrNotExist) {
			setup = "PRAGMA journal_mode=WAL;" + setup
		}
		c.db = c.open(c.Path(), setup)
	}
	c.exec(c.db, query, args...)
}

// UseRollbackJournal makes the global store like that of an older installation.
func (c *Cursor) UseRollbackJournal() { c.Exec("PRAGMA journal_mode=DELETE") }

// Transaction makes the writes of work one commit. It does not nest.
func (c *Cursor) Transaction(work func()) {
	c.Exec("BEGIN")
	work()
	c.Exec("COMMIT")
}

// Put writes a row in place, so that its rowid does not move. A string, []byte or nil is stored as it is, and
// anything else as JSON.
func (c *Cursor) Put(key string, value any) { c.Exec(upsert("cursorDiskKV"), key, c.stored(value)) }

// PutItem is Put for the editor's own table.
func (c *Cursor) PutItem(key string, value any) { c.Exec(upsert("ItemTable"), key, c.stored(value)) }

// Delete removes a row that Put wrote.
func (c *Cursor) Delete(key string) { c.Exec("DELETE FROM cursorDiskKV WHERE key = ?", key) }

// WriteFile writes a file, and the folders above it.
func (c *Cursor) WriteFile(path, text string) {
	c.check(os.MkdirAll(filepath.Dir(path), 0o750))
	c.check(os.WriteFile(path, []byte(text), 0o600))
}

func upsert(table string) string {
	return "INSERT INTO " + table + " VALUES (?, ?) ON CONFLICT(key) DO UPDATE SET value = excluded.value"
}

func (c *Cursor) stored(value any) any {
	switch value.(type) {
	case nil, string, []byte:
		return value
	default:
		return JSON(value)
	}
}

func (c *Cursor) open(path, setup string) *sql.DB {
	c.check(os.MkdirAll(filepath.Dir(path), 0o750))
	db, err := sql.Open("sqlite", FileURI(path)+"?_pragma=busy_timeout(5000)")
	c.check(err)
	db.SetMaxOpenConns(1)
	c.exec(db, setup)
	return db
}

func (c *Cursor) exec(db *sql.DB, query string, args ...any) {
	_, err := db.ExecContext(context.Background(), query, args...)
	c.check(err)
}

func (c *Cursor) check(err error) {
	if err == nil || c.err != nil {
		return
	}
	c.err = err
	if c.fail != nil {
		c.fail(err)
	}
}

// JSON encodes a value as JavaScript would. It panics on one that has no JSON form.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("cursortest: %v", err))
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// FileURI is the URI of an absolute path. A URI is returned as it is.
func FileURI(path string) string {
	if strings.Contains(path, "://") {
		return path
	}
	uri := (&url.URL{Scheme: "file", Path: uriPath(path)}).String()
	if location.HasDrive(path) {
		return "file:///" + path[:1] + "%3A" + uri[len("file:///c:"):]
	}
	return uri
}

func uriPath(path string) string {
	if location.HasDrive(path) {
		return "/" + location.Slashed(path)
	}
	return "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// URIObject is a path or URI as the editor serialises it.
func URIObject(path string) Object {
	uri := FileURI(path)
	scheme, _, _ := strings.Cut(uri, ":")
	if scheme == "file" {
		return Object{"scheme": scheme, "external": uri, "fsPath": path, "path": uriPath(path)}
	}
	return Object{"scheme": scheme, "external": uri}
}
