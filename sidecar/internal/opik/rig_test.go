package opik

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/outbound"
)

const day = 24 * time.Hour

var (
	today     = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	errKilled = errors.New("killed")
)

// memoryLedger keeps JSON, as the real one does. Once killed it saves nothing, like a process that died.
type memoryLedger struct {
	records map[string][]byte
	pace    Pace
	saves   int
	// killAfter is the number of saves that still succeed, or -1 for all.
	killAfter int
}

func newLedger() *memoryLedger { return &memoryLedger{records: map[string][]byte{}, killAfter: -1} }

func (l *memoryLedger) Record(_ context.Context, chatID string) (record Record, err error) {
	if data := l.records[chatID]; data != nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}

func (l *memoryLedger) SaveRecord(_ context.Context, chatID string, record Record) error {
	if l.killAfter == 0 {
		return errKilled
	}
	l.killAfter = max(l.killAfter-1, -1)
	l.records[chatID] = encode(record)
	l.saves++
	return nil
}

func (l *memoryLedger) Pace(context.Context) (Pace, error) { return l.pace, nil }

func (l *memoryLedger) SavePace(_ context.Context, pace Pace) error {
	l.pace = pace
	return nil
}

// tester is what *testing.T and *rapid.T have in common.
type tester interface {
	opiktest.Test
	Helper()
	Fatalf(format string, args ...any)
}

// rig is one chat, a stand-in and a ledger. Each sync is a new process.
type rig struct {
	t      tester
	clock  *opiktest.Clock
	server *opiktest.Server
	config Config
	ledger *memoryLedger
	chat   *chat.Chat
	held   map[string]bool
	loads  int
	serial int
}

func newRig(t tester, options opiktest.Options) *rig {
	r := &rig{t: t, clock: opiktest.NewClock(today), ledger: newLedger(), held: map[string]bool{}}
	options.Now = r.clock.Now
	r.server = opiktest.ForTest(t, options)
	r.config = Config{URL: r.server.URL, Workspace: defaultWorkspace, Project: defaultProject, key: options.Key}
	r.chat = &chat.Chat{ID: "chat-1", Title: "Tax", Source: chat.SourceIDE, CreatedAt: today.Add(-400 * day)}
	return r
}

// turn adds a turn that began some time ago.
func (r *rig) turn(prompt string, ago time.Duration, steps ...chat.Step) *chat.Turn {
	r.serial++
	r.chat.Turns = append(r.chat.Turns, chat.Turn{
		ID: fmt.Sprint("turn-", r.serial), RequestID: fmt.Sprint("request-", r.serial), Prompt: prompt, StartedAt: r.clock.Now().Add(-ago),
	})
	turn := &r.chat.Turns[len(r.chat.Turns)-1]
	r.more(turn, steps...)
	return turn
}

func (r *rig) more(turn *chat.Turn, steps ...chat.Step) {
	for _, step := range steps {
		r.serial++
		step.ID, step.StartedAt = fmt.Sprint("step-", r.serial), turn.StartedAt.Add(time.Duration(len(turn.Steps)+1)*time.Second)
		turn.Steps = append(turn.Steps, step)
	}
}

func say(text string) chat.Step { return chat.Step{Kind: chat.StepText, Text: text} }

func shell(command, output string) chat.Step {
	return chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Name: "shell", Kind: chat.ToolShell, Command: command, Output: output, Status: chat.StatusCompleted}}
}

func redacted(t tester, family ...*chat.Chat) outbound.Chat {
	clean, _, err := outbound.Standalone("").Release(context.Background(), outbound.Request{Family: family})
	check(t, err)
	return clean
}

func (r *rig) thread() Thread {
	clean := redacted(r.t, r.chat)
	thread := Thread{ID: r.chat.ID, Load: func(_ context.Context, position int) (Content, error) {
		r.loads++
		return Content{Chat: clean, Turn: position, Totals: Totals{Messages: r.serial}}, nil
	}}
	for _, turn := range r.chat.Turns {
		thread.Turns = append(thread.Turns, Turn{
			ID: turn.ID, FormerID: chat.PromptID(turn.Prompt, 0), RequestID: turn.RequestID, Start: turn.StartedAt, Hold: r.held[turn.ID],
			Fingerprint: shortHash(string(encode([]any{turn, turn.Links, turn.Copied}))),
		})
	}
	return thread
}

func (r *rig) client() *Client { return NewClient(r.config, &http.Client{}, r.clock) }

func (r *rig) trySync() (Result, error) {
	return NewSender(r.client(), r.ledger).Send(context.Background(), r.thread())
}

func (r *rig) sync() Result {
	r.t.Helper()
	result, err := r.trySync()
	check(r.t, err)
	return result
}

func (r *rig) traces() []opiktest.Row { return r.server.Thread(r.chat.ID) }

func (r *rig) wantPrompts(want ...string) {
	r.t.Helper()
	equal(r.t, want, r.server.Prompts(r.chat.ID))
}

// writes lists the calls since the last look that were not reads, with any id left out.
func (r *rig) writes() []string {
	var calls []string
	for _, request := range r.server.TakeRequests() {
		if strings.HasPrefix(request.Call, "PATCH") {
			calls = append(calls, request.Call[:strings.LastIndex(request.Call, "/")])
		} else if !strings.HasPrefix(request.Call, "GET") {
			calls = append(calls, request.Call)
		}
	}
	return calls
}

func repeat(fault opiktest.Fault, times int) []opiktest.Fault {
	faults := make([]opiktest.Fault, times)
	for i := range faults {
		faults[i] = fault
	}
	return faults
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t tester, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func wantProblem(t *testing.T, err error, kind protocol.ProblemKind, words string) {
	t.Helper()
	problem, ok := errors.AsType[*protocol.Problem](err)
	if !ok || problem.Kind != kind || !strings.Contains(problem.Message, words) {
		t.Fatalf("want a %s problem that says %q, got %#v", kind, words, err)
	}
}
