// Launch is `launch HOME FOLDER PROGRAM ARGS...`. It starts a Windows program with that home and working folder, spelled
// as given. Wine itself gives every program of a prefix the same home, and chooses the working folder's spelling.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
)

func main() {
	home := os.Args[1]
	command := exec.CommandContext(context.Background(), os.Args[3], os.Args[4:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = os.Args[2], os.Stdin, os.Stdout, os.Stderr
	command.Env = append(os.Environ(), "USERPROFILE="+home, "APPDATA="+home+`\AppData\Roaming`, "LOCALAPPDATA="+home+`\AppData\Local`)
	if err := command.Run(); command.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(command.ProcessState.ExitCode())
}
