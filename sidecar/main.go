// Backstory shows the AI chats behind a git branch, attaches them to its pull request, and syncs them to Opik.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"backstory/sidecar/internal/cli"
)

// version is set by the build.
var version = "dev"

// Reading a large store makes gigabytes of short-lived text, and keeps little. So garbage is collected less often than
// usual, but eagerly as the heap nears a limit.
const (
	gcPercent   = 400
	memoryLimit = 160 << 20
)

func main() {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memoryLimit)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
