// Backstory shows the AI chats behind a git branch, attaches them to its pull request, and syncs them to Opik.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"backstory/sidecar/internal/cli"
	_ "backstory/sidecar/internal/garbage" // paces the collector
)

// version is set by the build.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
