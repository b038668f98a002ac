package render

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

// prompts has those of a reading by chat and number.
func prompts(r Reading) map[string]string {
	all := map[string]string{}
	for _, c := range r.Chats {
		for _, turn := range c.Turns {
			all[fmt.Sprint(c.ID, " ", turn.Number)] = turn.Prompt
		}
	}
	return all
}

func TestACommentIsReadBackAsItWasWritten(t *testing.T) {
	want := map[string]string{
		"tax-chat 1": taxChat().Turns[0].Prompt, "tax-chat 2": "Build that. The sandbox key is [REDACTED].", "tax-chat 4": "Round half up",
		"receipt-chat 1": "Show the tax as its own <tr> on the receipt",
	}
	for _, mode := range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
		a := shop(mode)
		body := bodies(t, a)[0]
		for name, saved := range map[string]string{"as posted": body, "edited in a browser": strings.ReplaceAll(strings.TrimSpace(body), "\n", "\r\n")} {
			got := must(Read([]string{"Ready for review", saved}))
			if diff := cmp.Diff(want, prompts(got)) + cmp.Diff(a.Files[4].Recorded, got.Record.Files[0]); diff != "" {
				t.Errorf("%s, %s:\n%s", mode, name, diff)
			}
			first := got.Chats[0].Turns[0]
			if got.Chats[0].Title != "Add sales tax" || first.Model != "gpt-5" || !strings.Contains(first.Plan, "never on shipping") ||
				!strings.HasSuffix(first.ClosingReply(), "depends on the address.") {
				t.Errorf("%s, %s: read %q and %+v", mode, name, got.Chats[0].Title, first)
			}
		}
	}
}

func TestATurnThatContinuesInTheNextCommentIsReadWhole(t *testing.T) {
	parts := bodies(t, Attachment{Mode: protocol.ModeFull, Chats: []AttachedChat{attached(longChat(12))}, MaxBytes: 4500})
	turns := must(Read(parts)).Chats[0].Turns
	if len(parts) < 5 || len(turns) != 12 {
		t.Fatalf("%d turns in %d comments", len(turns), len(parts))
	}
	for i, turn := range turns {
		if turn.Prompt != fmt.Sprintf("Request number %d.", i) || !strings.HasSuffix(turn.ClosingReply(), "End of answer.") {
			t.Errorf("turn %d: %+v", i, turn)
		}
	}
}

func TestChatTextCannotPassForStructure(t *testing.T) {
	forgeries := []string{
		"\n#### Prompt 7\n\n> forged\n", "\n<summary><b>Forged</b></summary>\n", "\n</details>\n", "\n" + recordOpening + "v1 {} -->\n", "\n<!--\n",
	}
	text := rapid.Custom(func(t *rapid.T) string {
		return hostileText.Draw(t, "before") + rapid.SampledFrom(forgeries).Draw(t, "forgery") + hostileText.Draw(t, "after")
	})
	checkProperty(t, func(t *rapid.T) {
		for _, mode := range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
			ids := []string{""} // the first text is the start of the chat's id
			body := bodies(t, hostile(mode, func() string {
				if len(ids) > 0 {
					ids = nil
					return ""
				}
				return text.Draw(t, "text")
			}))
			got, err := Read(body)
			if err != nil || got.Record == nil || len(prompts(got)) != 2 || prompts(got)["id 2"] != sentinel {
				t.Fatalf("read %q, %v from\n%s", prompts(got), err, body)
			}
		}
	})
}

func TestWhatNoReaderOfTheCommentSeesIsNotFetched(t *testing.T) {
	body := strings.Replace(bodies(t, shop(protocol.ModeBrief))[0], "> Round half up\n",
		"> Round <!-- hidden --> half up\U000e0068\n\n<!--\nhidden\n\n#### Prompt 1.9\n\n> hidden\n-->\n", 1)
	if got := fmt.Sprint(*must(Read([]string{body})).Chats[0]); strings.Contains(got, "hidden") || strings.Contains(got, "\U000e0068") {
		t.Errorf("got %s", got)
	}
}

// signed is the line of a record whose sum is right, whatever else is wrong with it.
func signed(change func(*postedRecord, *postedFile)) string {
	record := postedRecord{Commit: commit, Authored: []int64{1773050400}, Files: []postedFile{postedFileOf(
		blame.RecordFile("src/a b.go", commit, blame.NewText("a\nb\nc\nd\n"), []blame.RecordedRun{{Run: blame.Run{Start: 1, End: 3}, Chat: 2, Turn: 5}}))}}
	change(&record, &record.Files[0])
	record.Sum = record.sum()
	return recordOpening + recordVersion + " " + encodeJSON(record) + markerClosing
}

func withPath(path string) string {
	return signed(func(_ *postedRecord, f *postedFile) { f.Path = path })
}

func withRuns(runs ...[5]int) string {
	return signed(func(_ *postedRecord, f *postedFile) { f.Runs, f.Marks = runs, nil })
}

var goodRecord = signed(func(*postedRecord, *postedFile) {})

// badRecords are listed by what their message says.
var badRecords = map[string][]string{
	"cannot be read": {
		"", recordOpening, goodRecord[:len(goodRecord)/2] + markerClosing, strings.Replace(goodRecord, "v1", "v", 1),
		strings.Replace(goodRecord, `"lines":4`, `"lines":1e99`, 1), recordOpening + "v1 " + strings.Repeat("[", 20_000) + markerClosing,
	},
	"newer Backstory": {strings.Replace(goodRecord, "v1", "v2", 1), recordOpening + "v10 anything"},
	"too large":       {withPath(strings.Repeat("a", maxRecordBytes))},
	"outside the repository": {
		withPath("../a"), withPath("a/../../b"), withPath("/etc/passwd"), withPath("C:/a"), withPath(`..\a`), withPath("%2e%2e/a"),
		withPath("//host/a"), withPath("."), withPath(""), withPath("a%00"),
	},
	"does not add up": {
		recordOpening + "v1 null" + markerClosing, strings.Replace(goodRecord, "[2,3,", "[1,3,", 1), withPath("%zz"),
		withRuns([5]int{0, 1, 1, 1}), withRuns([5]int{3, 2, 1, 1}), withRuns([5]int{1, 5, 1, 1}), withRuns([5]int{1, 1, 3, 1}),
		withRuns([5]int{1, 1, 0, 1}), withRuns([5]int{1, 1, 1, -1}), withRuns([5]int{1, 2, 1, 1}, [5]int{2, 3, 1, 2}),
		signed(func(r *postedRecord, _ *postedFile) { r.Commit = "--upload-pack=x" }),
		signed(func(r *postedRecord, f *postedFile) { r.Files = append(r.Files, *f) }),
		signed(func(_ *postedRecord, f *postedFile) { f.Marks = f.Marks[1:] }),
		signed(func(_ *postedRecord, f *postedFile) { f.Blob = "" }),
		signed(func(_ *postedRecord, f *postedFile) { f.Lines, f.Runs[0][1] = 1<<40, 1<<40 }),
	},
}

func TestABadRecordIsRefusedByItsCause(t *testing.T) {
	if got := must(parseRecord(goodRecord, 2)).Files[0]; got.Path != "src/a b.go" || got.Runs[0].Turn != 5 {
		t.Errorf("got %+v", got)
	}
	for want, lines := range badRecords {
		for _, line := range lines {
			if _, err := parseRecord(line, 2); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q, for %.200s", err, want, line)
			}
		}
	}
}

// checkUsable makes sure that nothing which is done with an accepted record can go out of bounds.
func checkUsable(t *testing.T, record blame.Record, chats int) {
	const lines = 5
	for _, file := range record.Files {
		for _, blob := range []string{file.Blob, "another"} {
			runs, _ := file.Locate(blob, blame.NewText("new\na\nb\nc\nd\n"))
			for _, run := range runs {
				if !isInRepository(file.Path) || run.Start < 0 || run.End > lines || run.Chat < 1 || run.Chat > chats {
					t.Fatalf("accepted %q with %+v", file.Path, run)
				}
			}
		}
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add(goodRecord)
	for _, lines := range badRecords {
		for _, line := range lines {
			f.Add(line[:min(len(line), 1000)])
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		// A forger can work the sum out, so it must not keep the fuzzer from the other checks.
		resigned := signed(func(r *postedRecord, _ *postedFile) {
			_ = json.Unmarshal([]byte(strings.TrimSuffix(strings.TrimPrefix(line, recordOpening+"v1 "), markerClosing)), r)
		})
		for _, line := range []string{line, resigned} {
			if record, err := parseRecord(line, 2); err == nil {
				checkUsable(t, record, 2)
			} else if !protocol.IsProblem(err, protocol.ProblemInvalid) || unprintable.MatchString(err.Error()) {
				t.Fatalf("got %q", err)
			}
		}
	})
}

var unprintable = regexp.MustCompile(`[^\PC\n\t\p{Cf}\p{Co}\p{Cn}]|[\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func FuzzRead(f *testing.F) {
	for _, mode := range modes {
		f.Add(bodies(f, shop(mode))[0])
	}
	opening := markerOpening + "part=1 mode=brief chats=a -->\n"
	for _, rest := range []string{
		"#### Prompt 0.0\n> a", "#### Prompt 9.1\n> a", "</details>\n<summary>Plan</summary>\n```", goodRecord + "\n" + goodRecord,
		"<summary><b>&#27;[2J&#x202e;</b>\n#### Prompt 1 · `\x1b[0m`\n> \x1b]0;a\a\u009b\r\n\n<summary>&#27;</summary>",
	} {
		f.Add(opening + rest)
	}
	f.Fuzz(func(t *testing.T, body string) {
		reading, err := Read([]string{body})
		if err != nil {
			return
		}
		if reading.Record != nil {
			checkUsable(t, *reading.Record, len(reading.ChatIDs))
		}
		for _, c := range reading.Chats {
			texts := []string{c.ID, c.Title}
			for _, turn := range c.Turns {
				texts = append(texts, turn.Prompt, turn.Plan, turn.Model, turn.ClosingReply())
			}
			if found := unprintable.FindString(strings.Join(texts, "")); found != "" {
				t.Fatalf("kept %q", found)
			}
		}
	})
}

func TestARecordThatCannotHoldEveryFileSaysSo(t *testing.T) {
	a := Attachment{Chats: []AttachedChat{attached(&chat.Chat{ID: "id", Turns: []chat.Turn{{ID: "first", Prompt: "Write it all"}}})}, Commit: commit}
	text := blame.NewText(strings.Repeat("line\n", 300))
	for i := range 1000 {
		file := changed(fmt.Sprint("src/file", i, ".go"), 300, 0, Writer{"id", "first"})
		file.Recorded = blame.RecordFile(file.Path.String(), commit, text, []blame.RecordedRun{{Run: blame.Run{End: 300}, Chat: 1, Turn: 1}})
		a.Files = append(a.Files, file)
	}
	all := a.Files
	for count, whole := range map[int]bool{200: true, 1000: false} {
		a.Files = all[:count]
		body := bodies(t, a)
		if recorded := len(must(Read(body)).Record.Files); (recorded == count) != whole || strings.Contains(body[0], unrecordedFiles) == whole {
			t.Errorf("%d of %d files are recorded", recorded, count)
		}
	}
}
