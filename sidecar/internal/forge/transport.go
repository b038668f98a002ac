package forge

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/clock"
)

const (
	requestTimeout = 20 * time.Second
	// patience is the longest that one request waits for a rate limit. Beyond it the user is told when to come back.
	patience = 45 * time.Second
	// unstatedWait is what GitHub asks for when a limit names no time.
	unstatedWait   = time.Minute
	writeInterval  = time.Second
	maxReadRetries = 2
	firstBackoff   = 250 * time.Millisecond
	maxRedirects   = 5
	maxReplyBytes  = 64 << 20
)

// transport carries every request of the three API clients, so that all obey the same rules: one origin, a time limit,
// and the forge's rate limits. It turns a refusal into a *refusal, which each client passes on as it is.
type transport struct {
	host      host
	client    http.Client
	clock     clock.Clock
	waiting   func(protocol.Problem)
	lastWrite time.Time
}

func (c *Client) newTransport(h host) *transport {
	t := &transport{host: h, client: *c.options.HTTP, clock: c.clock, waiting: c.options.Waiting}
	if t.client.Timeout == 0 || t.client.Timeout > requestTimeout {
		t.client.Timeout = requestTimeout
	}
	t.client.CheckRedirect = checkRedirect
	return t
}

// strayRedirect is a redirect that was not followed.
type strayRedirect struct{ to *url.URL }

func (e *strayRedirect) Error() string { return "redirected to " + e.to.Scheme + "://" + e.to.Host }

// checkRedirect follows a renamed repository, but takes no token elsewhere and lets no write turn into a read.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	sameOrigin := next.URL.Scheme == first.URL.Scheme && strings.EqualFold(next.URL.Host, first.URL.Host)
	if !sameOrigin || next.Method != first.Method || len(via) > maxRedirects {
		return &strayRedirect{next.URL}
	}
	return nil
}

// RoundTrip repeats only what is safe to: a read, or what a rate limit turned away and the forge has not carried out.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := drain(request.Body)
	if err != nil {
		return nil, err
	}
	var waited time.Duration
	for {
		response, err := t.sendUntilAnswered(request, body)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || refused.wait == 0 || waited+refused.wait > patience {
			return response, err
		}
		if t.waiting != nil {
			t.waiting(*t.host.problem(protocol.ProblemNetwork, "%s is limiting requests; waiting %s before trying again.", t.host.name, refused.wait))
		}
		if err := t.clock.Sleep(request.Context(), refused.wait); err != nil {
			return nil, err
		}
		waited += refused.wait
	}
}

// sendUntilAnswered gives a read a few tries, except after a time-out, which has kept the user long enough.
func (t *transport) sendUntilAnswered(request *http.Request, body []byte) (*http.Response, error) {
	for retries := 0; ; retries++ {
		response, err := t.send(request, body)
		if request.Method != http.MethodGet || retries == maxReadRetries || !isPassing(err) || isTimeout(err) {
			return response, err
		}
		if t.clock.Sleep(request.Context(), firstBackoff<<retries) != nil {
			return nil, err
		}
	}
}

func (t *transport) send(request *http.Request, body []byte) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.ContentLength, request.Body = int64(len(body)), nil
	if len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err := t.pace(request); err != nil {
		return nil, err
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, &noReply{err}
	}
	reply, err := drain(response.Body)
	if err != nil {
		return nil, &noReply{err}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		refused := &refusal{status: response.StatusCode, message: messageOf(reply)}
		refused.wait = rateLimitWait(refused, response.Header, t.clock.Now())
		return nil, refused
	}
	response.Body = io.NopCloser(bytes.NewReader(reply))
	return response, nil
}

func (t *transport) pace(request *http.Request) error {
	if request.Method == http.MethodGet || !t.host.limitsWrites() {
		return nil
	}
	if early := t.lastWrite.Add(writeInterval).Sub(t.clock.Now()); early > 0 {
		if err := t.clock.Sleep(request.Context(), early); err != nil {
			return err
		}
	}
	t.lastWrite = t.clock.Now()
	return nil
}

func drain(body io.ReadCloser) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	data, err := io.ReadAll(io.LimitReader(body, maxReplyBytes+1))
	if len(data) > maxReplyBytes {
		err = fmt.Errorf("the message is larger than %d MiB", maxReplyBytes>>20)
	}
	return data, errors.Join(err, body.Close())
}

// rateLimitWait is how long the forge wants to be left alone, or zero if the refusal is no rate limit.
func rateLimitWait(refused *refusal, header http.Header, now time.Time) time.Duration {
	if refused.status != http.StatusForbidden && refused.status != http.StatusTooManyRequests {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date // a reset is told by the forge's clock
	}
	until := func(end time.Time) time.Duration { return max(end.Sub(now).Round(time.Second), time.Second) }
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return until(now.Add(time.Duration(seconds) * time.Second))
	}
	if end, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return until(end)
	}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} {
		if reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64); err == nil && header.Get(prefix+"Remaining") == "0" {
			return until(time.Unix(reset, 0))
		}
	}
	if refused.status == http.StatusTooManyRequests || refused.says("rate limit") {
		return unstatedWait
	}
	return 0
}
