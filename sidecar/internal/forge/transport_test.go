package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
)

func header(pairs ...string) http.Header {
	h := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		h.Set(pair[0], pair[1])
	}
	return h
}

func TestRateLimitWait(t *testing.T) {
	now := time.Unix(1_800_000_000, 0).UTC()
	reset := fmt.Sprint(now.Unix() + 30)
	for _, test := range []struct {
		refusal
		header http.Header
		want   time.Duration
	}{
		{refusal{status: 429}, header("Retry-After", "7"), 7 * time.Second},
		{refusal{status: 429}, header("Retry-After", "0"), time.Second},
		{refusal{status: 403}, header("Retry-After", now.Add(9*time.Second).Format(http.TimeFormat)), 9 * time.Second},
		{refusal{status: 403}, header("X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset), 30 * time.Second},
		{refusal{status: 429}, header("RateLimit-Remaining", "0", "RateLimit-Reset", reset, "Date", now.Add(10*time.Second).Format(http.TimeFormat)), 20 * time.Second},
		{refusal{status: 403, message: "You have exceeded a secondary rate limit"}, nil, time.Minute},
		{refusal{status: 429}, nil, time.Minute},
		{refusal{status: 403}, header("X-RateLimit-Remaining", "41", "X-RateLimit-Reset", reset), 0},
		{refusal{status: 503}, header("Retry-After", "7"), 0},
	} {
		if got := rateLimitWait(&test.refusal, test.header, now); got != test.want {
			t.Errorf("%v with %v: got %s; want %s", &test.refusal, test.header, got, test.want)
		}
	}
}

func TestAReadOutlivesAPassingFailure(t *testing.T) {
	onEachForge(t, func(r *rig) {
		failure := forgetest.Fault{Match: "GET", Status: http.StatusBadGateway}
		r.forge.Fail(failure, failure)
		pull := r.open()
		r.forge.Fail(failure, failure, failure)
		_, err := pull.Comments(r.Context())
		wantProblem(r.T, err, protocol.ProblemNetwork, "502", "try again")
	})
}

func TestShortLimitsAreWaitedOutAloudAndLongOnesReported(t *testing.T) {
	onEachForge(t, func(r *rig) {
		var told []protocol.Problem
		r.options.Waiting = func(problem protocol.Problem) { told = append(told, problem) }
		r.forge.Fail(forgetest.Fault{Match: "POST", Status: http.StatusTooManyRequests, Header: header("Retry-After", "7")})
		pull := r.open()
		r.publishes(pull, rendered(r.T, "Tax", 2))
		r.forge.Fail(forgetest.Fault{Status: http.StatusForbidden, Header: header("Retry-After", "1800")})
		_, err := pull.Comments(r.Context())
		wantProblem(r.T, err, protocol.ProblemNetwork, "rate limit", "30m")
		if !slices.Equal(r.clock.waits, []time.Duration{7 * time.Second}) || len(told) != 1 {
			r.Errorf("waited %v, and told %v", r.clock.waits, told)
		}
	})
}

func TestAWaitCanBeCancelled(t *testing.T) {
	r := onGitHub(t)
	ctx, cancel := context.WithCancel(t.Context())
	r.options.Waiting = func(protocol.Problem) { cancel() }
	r.forge.Fail(forgetest.Fault{Status: http.StatusTooManyRequests, Header: header("Retry-After", "40")})
	if _, err := New(r.options).Find(ctx, r.query); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestThePublicForgesNeedNoNamingAndGetWritesASecondApart(t *testing.T) {
	for _, test := range []struct {
		kind                protocol.ForgeKind
		host, api, variable string
	}{{protocol.ForgeGitHub, "github.com", "api.github.com", "GITHUB_TOKEN"}, {protocol.ForgeGitLab, "gitlab.com", "gitlab.com", "GITLAB_TOKEN"}} {
		r := newRig(t, forgetest.New(test.kind, test.host))
		r.env, r.options.HTTP = map[string]string{test.variable: forgetest.Token}, &http.Client{Transport: r.forge}
		r.publishes(r.open(), rendered(t, "Tax", 3))
		if !slices.Equal(r.clock.waits, []time.Duration{time.Second, time.Second}) {
			t.Errorf("%s: waited %v", test.host, r.clock.waits)
		}
		for _, request := range r.forge.Requests("") {
			if request.Host != test.api {
				t.Errorf("%s went to %s", request.Call, request.Host)
			}
		}
	}
}

func TestRedirectsAreFollowedOnlyWithinTheOrigin(t *testing.T) {
	elsewhere := forgetest.Start(t, protocol.ForgeGitHub)
	onEachForge(t, func(r *rig) {
		pull := r.open()
		r.forge.Fail(forgetest.Fault{Status: http.StatusMovedPermanently, Header: header("Location", strings.Fields(r.forge.Requests("")[0].Call)[1])})
		r.finds("acme/app", 1)
		r.forge.Fail(forgetest.Fault{Match: "POST", Status: http.StatusTemporaryRedirect, Header: header("Location", "http://"+elsewhere.Host+"/")})
		_, err := pull.Publish(r.Context(), rendered(r.T, "Tax", 1))
		wantProblem(r.T, err, protocol.ProblemNetwork, "redirected", elsewhere.Host)
	})
	if requests := elsewhere.Requests(""); len(requests) > 0 {
		t.Errorf("another origin was sent %v", requests)
	}
}

func TestServersThatAreNoForge(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) })
	plain, untrusted := httptest.NewServer(page), httptest.NewTLSServer(page)
	defer plain.Close()
	defer untrusted.Close()
	for _, kind := range forgetest.Kinds {
		r := newRig(t, forgetest.New(kind, plain.Listener.Addr().String()))
		r.failsToFind(protocol.ProblemOther, "did not answer as a "+string(kind))
		r = newRig(t, forgetest.New(kind, untrusted.Listener.Addr().String()))
		r.query.Remotes[0].URL = untrusted.URL + "/acme/app"
		r.failsToFind(protocol.ProblemNetwork, "certificate")
	}
}

func TestADeadConnection(t *testing.T) {
	onEachForge(t, func(r *rig) {
		r.forge.Fail(slices.Repeat([]forgetest.Fault{{Drop: true}}, 1+maxReadRetries)...)
		r.failsToFind(protocol.ProblemNetwork, "Could not reach "+r.forge.Host)
	})
}
