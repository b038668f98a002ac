package main

import (
	"log"
	"os/exec"
)

// parseEverything is the least that any reader does: fetch each listed message, and parse it.
const parseEverything = `
const store = new (require('node:sqlite').DatabaseSync)(process.argv[1], { readOnly: true })
const valueOf = store.prepare('SELECT value FROM cursorDiskKV WHERE key = ?')
const parsed = (key) => JSON.parse(valueOf.get(key).value)
for (const { key } of store.prepare("SELECT key FROM cursorDiskKV WHERE key GLOB 'composerData:*'").all()) {
  const record = parsed(key)
  record.fullConversationHeadersOnly.forEach((header) => parsed(['bubbleId', record.composerId, header.bubbleId].join(':')))
}`

// baselineOf brings the messages into the system's cache. What it returns times Node at that, or gives 0 if Node has no SQLite.
func baselineOf(node string, s store) func() float64 {
	run := func() error { return exec.Command(node, "--no-warnings", "-e", parseEverything, s.cursor.Path()).Run() }
	if err := run(); err != nil {
		log.Printf("no baseline (%v): times are given in seconds, with no target; set NODE22 to Node 22.13 or later", err)
		return noBaseline
	}
	return func() float64 { return timed(func() { check(run()) }) }
}

func noBaseline() float64 { return 0 }
