package cursor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// mayRunFor is how long after its last write a store is worth searching the system's processes for.
const mayRunFor = 7 * 24 * time.Hour

// openFiles takes the ids of chats by the real paths of their stores, and gives those that another program holds.
type openFiles func(ctx context.Context, wanted map[string]string) (ids []string, err error)

// Running tells which chats have their CLI store held open by another program.
// It leaves out a chat that has no such store, and is nil on a system where this cannot be known.
func (r *Reader) Running(ctx context.Context, chatIDs []string) map[string]bool {
	list := map[string]openFiles{"linux": openInProc, "darwin": openByLsof}[r.env.OS]
	if list == nil || len(chatIDs) == 0 {
		return nil
	}
	dirs := map[string]string{}
	for _, dir := range cliDirs(r.env.agentRoots()) {
		dirs[filepath.Base(dir)] = dir
	}
	running, recent := map[string]bool{}, map[string]string{}
	for _, id := range chatIDs {
		if dirs[id] == "" {
			continue
		}
		running[id] = false
		if store := filepath.Join(dirs[id], cliDatabase); writtenLately(store) || writtenLately(store+"-wal") {
			path, _ := filepath.EvalSymlinks(store)
			recent[cmp.Or(path, store)] = id
		}
	}
	if len(recent) == 0 {
		return running
	}
	open, err := list(ctx, recent)
	if err != nil {
		return nil
	}
	for _, id := range open {
		running[id] = true
	}
	return running
}

func writtenLately(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < mayRunFor
}

// openInProc leaves out this program's own processes, which hold a store only while they read it.
func openInProc(ctx context.Context, wanted map[string]string) (ids []string, err error) {
	self, err := os.Readlink("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	for _, process := range subfolders([]string{"/proc"}, "") {
		if _, err := strconv.Atoi(filepath.Base(process)); err != nil || ctx.Err() != nil {
			continue
		}
		if program, err := os.Readlink(process + "/exe"); err != nil || program == self {
			continue
		}
		for _, descriptor := range subfolders([]string{process}, "fd") {
			if path, _ := os.Readlink(descriptor); wanted[path] != "" {
				ids = append(ids, wanted[path])
			}
		}
	}
	return ids, ctx.Err()
}

func openByLsof(ctx context.Context, wanted map[string]string) (ids []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	program := "/usr/sbin/lsof" // an editor that was started from the Dock may not have it on its PATH
	if _, err := os.Stat(program); err != nil {
		program = "lsof"
	}
	args := slices.AppendSeq([]string{"-w", "-Fn", "-p", "^" + strconv.Itoa(os.Getpid()), "--"}, maps.Keys(wanted))
	output, err := exec.CommandContext(ctx, program, args...).Output()
	// It exits with 1 when any of the files is not open.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, err
	}
	for line := range strings.Lines(string(output)) {
		// The end of the path is matched, since lsof escapes what is not ASCII, as a home folder may be.
		for path, id := range wanted {
			if strings.HasSuffix(strings.TrimSpace(line), "/"+filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path)) {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}
