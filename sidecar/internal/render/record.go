package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

const (
	recordOpening = markerFamily + "record "
	recordVersion = "v1"
	// maxRecordBytes is more than any comment has room for.
	maxRecordBytes = DefaultMaxBytes
	// mostAuthored of a pull request's commits, the newest, are listed.
	mostAuthored = 250
)

// postedRecord is a blame.Record as a comment holds it. Released readers depend on this form.
type postedRecord struct {
	Commit   string       `json:"commit"`
	Authored []int64      `json:"authored"`
	Files    []postedFile `json:"files"`
	// Sum covers all but the paths, which an author may have to edit.
	Sum uint32 `json:"sum"`
}

type postedFile struct {
	Path  string `json:"path"`
	Blob  string `json:"blob"`
	Lines int    `json:"lines"`
	// Runs have the first and the last line, from 1; the numbers of the chat and the prompt; and 1 if they were changed since.
	Runs  [][5]int `json:"runs"`
	Marks []byte   `json:"marks,omitempty"`
}

func (r postedRecord) sum() uint32 {
	hash := crc32.NewIEEE()
	_, _ = fmt.Fprintf(hash, "%s %d", r.Commit, r.Authored) // a hash takes every write
	for _, file := range r.Files {
		_, _ = fmt.Fprintf(hash, " %s %d %d %x", file.Blob, file.Lines, file.Runs, file.Marks)
	}
	return hash.Sum32()
}

// record is the comment's hidden last line. Whole is false if some files had no room in it.
func (s *story) record() (line string, whole bool) {
	if s.Commit == "" {
		return "", true
	}
	var files []postedFile
	for _, file := range s.Files {
		// A path that was redacted stays hidden.
		if recorded := file.Recorded; len(recorded.Runs) > 0 && recorded.Path == file.Path.String() && isInRepository(recorded.Path) {
			files = append(files, postedFileOf(recorded))
		}
	}
	record := postedRecord{Commit: s.Commit, Authored: s.Authored[:min(len(s.Authored), mostAuthored, s.MaxBytes/200)]}
	record.Files = fitFiles(files, (s.MaxBytes-len(s.marker(1)))*2/5-len(encodeJSON(record)))
	record.Sum = record.sum()
	return recordOpening + recordVersion + " " + encodeJSON(record) + markerClosing, len(record.Files) == len(files)
}

func encodeJSON(value any) string {
	encoded, _ := json.Marshal(value) // plain data always encodes
	return string(encoded)
}

func postedFileOf(file blame.RecordedFile) postedFile {
	return postedFile{
		Path: strings.Join(lists.Map(strings.Split(file.Path, "/"), escapeHidden), "/"), Blob: file.Blob, Lines: file.Lines, Marks: file.Marks,
		Runs: lists.Map(file.Runs, func(run blame.RecordedRun) [5]int {
			posted := [5]int{run.Start + 1, run.End, run.Chat, run.Turn}
			if run.Changed {
				posted[4] = 1
			}
			return posted
		}),
	}
}

// fitFiles takes as many files as it can, and then as many of their marks, the smallest first. A file without marks is
// still found where it is unchanged.
func fitFiles(files []postedFile, room int) (fitted []postedFile) {
	size := func(file postedFile) int { return len(encodeJSON(file)) + 1 }
	bare := func(file postedFile) postedFile { file.Marks = nil; return file }
	slices.SortStableFunc(files, func(a, b postedFile) int { return cmp.Or(len(a.Runs)-len(b.Runs), len(a.Marks)-len(b.Marks)) })
	for _, file := range files {
		if size(bare(file)) <= room {
			fitted, room = append(fitted, file), room-size(bare(file))
		}
	}
	slices.SortStableFunc(fitted, func(a, b postedFile) int { return len(a.Marks) - len(b.Marks) })
	for i, file := range fitted {
		if room -= size(file) - size(bare(file)); room < 0 {
			fitted[i] = bare(file)
		}
	}
	slices.SortFunc(fitted, func(a, b postedFile) int { return strings.Compare(a.Path, b.Path) })
	return fitted
}

// isInRepository holds for a path that stays below the root on every system.
func isInRepository(path string) bool {
	return path != "." && fs.ValidPath(strings.ToValidUTF8(location.Slashed(path), "?")) && !location.IsRooted(path) && !strings.ContainsRune(path, 0)
}

var (
	commitHash = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
	version    = regexp.MustCompile(`^v[1-9]\d*$`)
)

func damaged(what string) error {
	return protocol.NewProblem(protocol.ProblemInvalid, "its comment is damaged (%s); ask the author to attach again", what)
}

var errNewer = protocol.NewProblem(protocol.ProblemInvalid, "its comment is from a newer Backstory; update yours, and fetch again")

// parseRecord reads the line that record wrote, for a comment with so many chats.
func parseRecord(line string, chats int) (record blame.Record, err error) {
	if len(line) > maxRecordBytes {
		return record, protocol.NewProblem(protocol.ProblemInvalid,
			"its comment's record of lines is too large, at over %d bytes; ask the author to attach again", maxRecordBytes)
	}
	rest, opened := strings.CutPrefix(line, recordOpening)
	written, rest, _ := strings.Cut(rest, " ")
	if opened && written != recordVersion && version.MatchString(written) {
		return record, errNewer
	}
	var posted postedRecord
	rest, closed := strings.CutSuffix(strings.TrimSpace(rest), markerClosing)
	if !opened || written != recordVersion || !closed || json.Unmarshal([]byte(rest), &posted) != nil {
		return record, damaged("the record of lines cannot be read")
	}
	record = blame.Record{Commit: posted.Commit, Authored: posted.Authored}
	sound, seen := commitHash.MatchString(posted.Commit) && posted.Sum == posted.sum(), map[string]bool{}
	for _, file := range posted.Files {
		path, err := url.QueryUnescape(file.Path)
		if err == nil && !isInRepository(path) {
			return blame.Record{}, protocol.NewProblem(protocol.ProblemInvalid,
				"its comment's record names %q, a path outside the repository; ask the author to attach again", oneLine(path, pathLimit))
		}
		recorded := blame.RecordedFile{Path: path, Blob: file.Blob, Lines: file.Lines, Marks: file.Marks}
		for _, run := range file.Runs {
			sound = sound && run[2] <= chats
			recorded.Runs = append(recorded.Runs, blame.RecordedRun{Run: blame.Run{Start: run[0] - 1, End: run[1], Changed: run[4] == 1}, Chat: run[2], Turn: run[3]})
		}
		sound, seen[path] = sound && err == nil && !seen[path] && recorded.IsSound(), true
		record.Files = append(record.Files, recorded)
	}
	if !sound {
		return blame.Record{}, damaged("the record of lines does not add up")
	}
	return record, nil
}
