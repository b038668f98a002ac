package opik

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/opiktest"
)

func TestPassingFaultsAreRiddenOut(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	r.turn("One", 30*day, shell("ls", "a.go"))
	r.server.SetFaults(
		opiktest.Fault{Match: "GET /traces", Status: 502},
		opiktest.Fault{Match: "traces/batch"}, opiktest.Fault{Match: "traces/batch"}, opiktest.Fault{Match: "traces/batch"},
		opiktest.Fault{Match: "spans/batch", Status: 429, Header: http.Header{"Ratelimit-Reset": {"40"}}},
		opiktest.Fault{Match: "spans/batch", Status: 500}, opiktest.Fault{Match: "spans/batch"},
	)
	equal(t, Result{Sent: 1}, r.sync())
	equal(t, []int{1, 3}, []int{len(r.traces()), len(r.server.Spans(""))})
	if waited := r.clock.Now().Sub(today); waited < 40*time.Second || waited > 50*time.Second {
		t.Errorf("waited %v after a 429 that asked for 40s", waited)
	}
}

func TestLastingFaultsAreNamedAndLoseNothing(t *testing.T) {
	for status, c := range map[int]struct {
		kind  protocol.ProblemKind
		words string
	}{
		401: {protocol.ProblemOpikKey, "API key"},
		402: {protocol.ProblemOpikQuota, "quota"},
		404: {protocol.ProblemOpikNotConnected, "workspace"},
		429: {protocol.ProblemNetwork, "rate limit"},
		500: {protocol.ProblemNetwork, "failing"},
		503: {protocol.ProblemNetwork, "failing"},
		0:   {protocol.ProblemNetwork, "cannot be reached"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			r := newRig(t, opiktest.Cloud())
			for range 20 {
				r.turn("One", time.Hour, say("Done."))
			}
			r.server.SetFaults(repeat(opiktest.Fault{Match: "spans/batch", Status: status}, 50)...)
			_, err := r.trySync()
			wantProblem(t, err, c.kind, c.words)
			record, _ := r.ledger.Record(t.Context(), r.chat.ID)
			equal(t, 20, len(record.Due(r.thread())))

			r.server.SetFaults()
			r.sync()
			equal(t, []int{20, 40}, []int{len(r.traces()), len(r.server.Spans(""))})
		})
	}
}

func TestARefusedTurnHoldsUpNoOtherAndTakesItsPlaceLater(t *testing.T) {
	for _, status := range []int{400, 422, 500} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			r := newRig(t, opiktest.Cloud())
			r.server.Change(func(o *opiktest.Options) {
				o.Reject = func(row opiktest.Row) int { return map[string]int{"Bad": status}[row.Prompt()] }
			})
			for _, prompt := range []string{"One", "Bad", "Three", "Four"} {
				r.turn(prompt, 30*day, say("Done."))
			}
			result := r.sync()
			equal(t, []any{3, 1, "turn-3"}, []any{result.Sent, len(result.Refused), result.Refused[0].TurnID})
			r.wantPrompts("One", "Three", "Four")
			equal(t, 6, len(r.server.Spans("")))

			r.clock.Advance(3 * day)
			before := r.traces()
			equal(t, 1, len(r.sync().Refused))
			equal(t, before, r.traces())

			r.server.Change(func(o *opiktest.Options) { o.Reject = nil })
			equal(t, nil, r.sync().Refused)
			r.wantPrompts("One", "Bad", "Three", "Four")
			equal(t, 8, len(r.server.Spans("")))
		})
	}
}

func TestBatchesAreBoundedZippedAndHalvedOn413(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	long := r.turn("Many calls", time.Hour)
	for range 1200 {
		r.more(long, shell("ls", "a.go"))
	}
	r.sync()
	for _, request := range r.server.TakeRequests()[1:] {
		equal(t, "gzip", request.Header.Get("Content-Encoding"))
	}
	equal(t, 1202, len(r.server.Spans("")))

	r.server.Change(func(o *opiktest.Options) { o.MaxBytes = 20_000 })
	r.turn(strings.Repeat("too long ", 3000), time.Minute)
	for range 12 {
		r.turn(strings.Repeat("long ", 1000), time.Minute)
	}
	equal(t, Result{Sent: 13, Unchanged: 1}, r.sync())
	equal[any](t, 27_000.0, r.traces()[1].Metadata["input_original_length"])
	equal(t, strings.Repeat("long ", 1000), r.traces()[2].Prompt())

	r.server.Change(func(o *opiktest.Options) { o.MaxBytes = 100 })
	r.turn("Short", 0)
	equal(t, "HTTP 413: Request Entity Too Large", r.sync().Refused[0].Reason)
}

func TestTheRateBudgetIsSharedAndOnlyWhereThereIsALimit(t *testing.T) {
	for _, limit := range []int{0, 5000} {
		r := newRig(t, opiktest.Options{RateLimit: limit})
		r.server.Change(func(o *opiktest.Options) { o.Check = nil })
		perMinute := map[time.Time]int{}
		for process := range 8 {
			r.chat.ID, r.chat.Turns = fmt.Sprint("chat-", process), nil
			for range 250 {
				r.turn("Go", time.Hour)
			}
			r.sync()
			if process < 2 || limit == 0 {
				equal(t, today, r.clock.Now())
			}
			for _, request := range r.server.TakeRequests() {
				perMinute[request.Time.Truncate(time.Minute)] += strings.Count(request.Body, `"start_time"`)
			}
		}
		for minute, rows := range perMinute {
			if limit > 0 && rows > limit/2 {
				t.Errorf("%d rows in the minute from %v", rows, minute)
			}
		}
	}
}

func TestPace(t *testing.T) {
	client := NewClient(Config{URL: cloudURL}, &http.Client{}, opiktest.NewClock(today))
	check(t, client.waitForBudget(t.Context(), 1000))
	check(t, client.waitForBudget(t.Context(), 600))
	equal(t, today.Add(30*time.Second), client.clock.Now())

	var nearlyUsedUp Pace
	nearlyUsedUp.observe(http.Header{"Opik-Workspace-Remaining-Limit": {"50"}, "Opik-Workspace-Remaining-Limit-Ttl-Millis": {"9000"}}, 100, today)
	equal(t, 9*time.Second, nearlyUsedUp.take(1, today))

	clockSetBack := Pace{Limited: true, PaidOff: today.Add(day), PausedUntil: today.Add(day)}
	equal(t, 0, clockSetBack.take(1, today))
}

func TestCancelStopsAndKeepsTheQueue(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	r.turn("One", time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	r.server.SetFaults(opiktest.Fault{Match: "traces/batch", Then: cancel})
	if _, err := NewSender(r.client(), r.ledger).Send(ctx, r.thread()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	r.sync()
	equal(t, []int{1, 1}, []int{len(r.traces()), len(r.server.Spans(""))})
}

func TestWhatIsNotOpikIsNeverTakenForSuccess(t *testing.T) {
	elsewhere := opiktest.ForTest(t, opiktest.Options{})
	for words, handler := range map[string]http.HandlerFunc{
		"redirects to": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		},
		"sign-in page":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") },
		"not as Opik's":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"no Opik workspace": http.NotFound,
	} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		r := newRig(t, opiktest.Cloud())
		r.config.URL = server.URL + "/api"
		r.turn("One", time.Hour)
		_, err := r.trySync()
		wantProblem(t, err, protocol.ProblemOpikNotConnected, words)
		wantProblem(t, r.client().Verify(t.Context()), protocol.ProblemOpikNotConnected, words)
	}
	equal(t, 0, len(elsewhere.TakeRequests()))
}

func TestAKeyThatTheServerEchoesIsHidden(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"message": "no such key: %s"}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	err := NewClient(Config{URL: server.URL, key: "hunter2"}, server.Client(), opiktest.NewClock(today)).Verify(t.Context())
	wantProblem(t, err, protocol.ProblemOpikKey, "no such key: [key]")
}

func TestProjectPageUsesTheRealWorkspace(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	_, err := r.client().ProjectPage(t.Context())
	wantProblem(t, err, protocol.ProblemNotFound, "no project")
	r.turn("One", time.Hour)
	r.sync()
	page, err := r.client().ProjectPage(t.Context())
	check(t, err)
	if !strings.HasPrefix(string(page), strings.TrimSuffix(r.server.URL, "api")+"acme/projects/") {
		t.Errorf("got %s", page)
	}
}

type complaints []string

func (c *complaints) Errorf(format string, args ...any) {
	*c = append(*c, fmt.Sprintf(format, args...))
}
func (c *complaints) Cleanup(func()) {}

// Every other test relies on the stand-in to validate its requests.
func TestTheStandInValidatesAgainstOpiksAPI(t *testing.T) {
	opiktest.NeedSpec(t)
	var seen complaints
	server := opiktest.ForTest(&seen, opiktest.Options{})
	client := NewClient(Config{URL: server.URL}, &http.Client{}, opiktest.NewClock(today))
	_ = client.call(t.Context(), post("/spans/batch", object{"spans": []row{{StartTime: timestamp(today), Source: "nowhere"}}}), nil)
	_ = client.call(t.Context(), get("/no/such/path"), nil)
	server.Close()
	equal(t, 2, len(seen))
}
