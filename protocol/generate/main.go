// Generate writes the extension's TypeScript view of the protocol package. Run it from the repository's root:
//
//	go run ./protocol/generate
package main

import (
	"fmt"
	"os"
)

const (
	command    = "go run ./protocol/generate"
	sourceDir  = "protocol"
	targetFile = "extension/src/protocol.ts"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	text, err := generate(os.DirFS(sourceDir))
	if err != nil {
		return err
	}
	return os.WriteFile(targetFile, []byte(text), 0o644)
}
