package cursor

import (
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

// Running tells, for each CLI store, whether another program holds it open. It is nil where that cannot be known.
func (r *Reader) Running(ctx context.Context, storeIDs []string) map[string]bool {
	list := map[string]func(context.Context, map[string]string) ([]string, error){
		"linux": openInProc, "darwin": openByLsof,
	}[r.env.OS]
	if list == nil {
		return nil
	}
	running, byRealPath := map[string]bool{}, map[string]string{}
	for _, id := range storeIDs {
		running[id] = false
		if path, err := filepath.EvalSymlinks(id); err == nil {
			byRealPath[path] = id
		}
	}
	if len(byRealPath) == 0 {
		return running
	}
	open, err := list(ctx, byRealPath)
	if err != nil {
		return nil
	}
	for _, id := range open {
		running[id] = true
	}
	return running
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
