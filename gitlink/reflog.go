package gitlink

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A LogEntry is one line of a reflog.
type LogEntry struct {
	// Old and New are hashes, all zeros for "no commit". Old is "" with reftable, where git does not tell it.
	Old, New string
	Time     time.Time // whole seconds
	Message  string    // any URL in it has no credentials
	// Misdated means that Time had yet to come when the line was read. A saved copy thus still knows once it has.
	Misdated bool `json:",omitempty"`
}

// HeadLog returns this checkout's reflog of HEAD, oldest first, and the number of damaged lines that it skipped.
func (r *Repo) HeadLog(ctx context.Context) (log []LogEntry, damaged int, err error) {
	if !r.reftable {
		return parseLogFile(r.read(ctx, "logs/HEAD"))
	}
	if head, err := r.readHead(ctx); err != nil || head.Unborn {
		return nil, 0, err // git shows no reflog for a HEAD without a commit
	}
	return r.logFromGit(ctx, "HEAD")
}

// BranchLog is HeadLog for a local branch. It is empty for a branch that does not exist.
func (r *Repo) BranchLog(ctx context.Context, branch string) (log []LogEntry, damaged int, err error) {
	name := "refs/heads/" + branch
	if r.remote && isRefName(name) {
		return parseLogFile(r.read(ctx, "logs/"+name))
	}
	if err := r.local(ctx); err != nil || !isRefName(name) {
		return nil, 0, err
	}
	if r.reftable {
		return r.logFromGit(ctx, name)
	}
	return parseLogFile(readRegular(filepath.Join(r.checkout.CommonDir, "logs", name), maxGitFile))
}

func parseLogFile(text []byte, err error) ([]LogEntry, int, error) {
	if err != nil && !isAbsent(err) {
		return nil, 0, fmt.Errorf("reading a reflog: %w", err)
	}
	log, damaged := parseLog(string(text))
	return log, damaged, nil
}

func parseLog(text string) (log []LogEntry, damaged int) {
	for line := range strings.Lines(text) {
		// A line without its newline is still being written, and its message may be cut short.
		line, whole := strings.CutSuffix(line, "\n")
		if entry, ok := parseLogLine(strings.TrimSuffix(line, "\r")); ok && whole {
			log = append(log, entry)
		} else if strings.TrimSpace(line) != "" {
			damaged++
		}
	}
	return log, damaged
}

// parseLogLine reads "<old> <new> Name <email> <seconds> <zone>", a tab, and a message.
func parseLogLine(line string) (LogEntry, bool) {
	line = strings.TrimLeft(line, "\x00") // what a crash leaves before the next line
	old, rest, _ := strings.Cut(line, " ")
	updated, rest, _ := strings.Cut(rest, " ")
	_, rest, _ = strings.Cut(rest, "> ")
	date, message, _ := strings.Cut(rest, "\t")
	seconds, zone, _ := strings.Cut(date, " ")
	when, ok := parseSeconds(seconds)
	if _, err := strconv.Atoi(zone); err != nil || !ok || !isHash(old) || !isHash(updated) {
		return LogEntry{}, false
	}
	return LogEntry{Old: old, New: updated, Time: when, Message: withoutCredentials(message), Misdated: isFuture(when)}, true
}

func parseSeconds(text string) (time.Time, bool) {
	const year9999 = 253_370_764_800
	seconds, err := strconv.ParseInt(text, 10, 64)
	return time.Unix(seconds, 0).UTC(), err == nil && seconds >= 0 && seconds < year9999
}

func (r *Repo) logFromGit(ctx context.Context, name string) (log []LogEntry, damaged int, err error) {
	out, err := r.git(ctx, "", "log", "--walk-reflogs", "--ignore-missing", "--no-patch", "--no-notes", "--encoding=none",
		"--date=unix", "--format=%H %gD %gs", "-z", name, "--")
	for _, record := range records(out, "\x00") {
		hash, rest, _ := strings.Cut(record, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		seconds, message, _ := strings.Cut(rest, "} ")
		if when, ok := parseSeconds(seconds); ok && isHash(hash) {
			log = append(log, LogEntry{New: hash, Time: when, Message: withoutCredentials(message), Misdated: isFuture(when)})
		} else {
			damaged++
		}
	}
	slices.Reverse(log)
	return log, damaged, err
}

// An entryKey identifies a line. It leaves out Old, which git can rewrite when it expires other lines.
type entryKey struct {
	hash, message string
	seconds       int64
}

func (e LogEntry) key() entryKey {
	return entryKey{e.New, e.Message, e.Time.Unix()}
}

// MergeLogs joins a saved copy of a reflog with its current lines, so that the lines that git
// has since expired are kept. Each line appears once, in its original order.
func MergeLogs(saved, current []LogEntry) []LogEntry {
	merged := make([]LogEntry, 0, max(len(saved), len(current)))
	for len(saved) > 0 && len(current) > 0 && saved[0].key() == current[0].key() {
		merged, saved, current = append(merged, saved[0]), saved[1:], current[1:]
	}
	inSaved, inCurrent := countKeys(saved), countKeys(current)
	for len(saved) > 0 && len(current) > 0 {
		s, c := saved[0].key(), current[0].key()
		if s != c && inSaved[c] == 0 && inCurrent[s] > 0 { // a line that the saved copy missed
			merged, current = append(merged, current[0]), current[1:]
			inCurrent[c]--
			continue
		}
		merged, saved = append(merged, saved[0]), saved[1:]
		inSaved[s]--
		if s == c {
			current = current[1:]
			inCurrent[c]--
		}
	}
	return append(append(merged, saved...), current...)
}

func countKeys(log []LogEntry) map[entryKey]int {
	counts := make(map[entryKey]int, len(log))
	for _, entry := range log {
		counts[entry.key()]++
	}
	return counts
}
