package opik

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"backstory/sidecar/internal/clock"
)

const (
	maxRetries   = 4
	firstBackoff = 250 * time.Millisecond
	// maxRateWaits bounds how often one request waits out a 429.
	maxRateWaits   = 8
	maxAnswerBytes = 128 << 20
)

// Client calls one destination. It is not safe for concurrent use.
type Client struct {
	config Config
	http   http.Client
	clock  clock.Clock
	pace   Pace
	zip    *gzip.Writer
}

// NewClient uses transport's proxy, authorities and time-outs, but follows no redirect:
// one could carry the key to another host, or turn a write into a GET that seems to succeed.
func NewClient(config Config, transport *http.Client, clock clock.Clock) *Client {
	c := &Client{config: config, http: *transport, clock: clock}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

type request struct {
	method string
	// path is under /v1/private, with its query.
	path string
	body []byte
	// events is what the request takes from the rate budget.
	events int
	// once turns retries after a failure off.
	once bool
}

func post(path string, body any) request {
	return request{method: http.MethodPost, path: path, body: encode(body)}
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

// encode is for values that always have a JSON form: strings, numbers, and maps, lists and structs of those.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// call retries what may pass by itself, which is safe since every request of ours is idempotent.
func (c *Client) call(ctx context.Context, r request, answer any) error {
	for retries, waits := 0, 0; ; {
		if err := c.waitForBudget(ctx, r.events); err != nil {
			return err
		}
		err := c.try(ctx, r, answer)
		var wait time.Duration
		switch refusal := refusalIn(err); {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case refusal.status == http.StatusTooManyRequests && waits < maxRateWaits && refusal.retryAfter <= longestWait:
			wait = max(refusal.retryAfter, time.Second)
			c.pace.pause(c.clock.Now().Add(wait))
			waits++
		case !r.once && retries < retriesAfter(err):
			wait = min(max(firstBackoff<<retries, refusal.retryAfter), longestWait)
			retries++
		default:
			return err
		}
		if err := c.clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func retriesAfter(err error) int {
	var network net.Error
	status := refusalIn(err).status
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return maxRetries
	case status != 0, errors.Is(err, errNotOpik), errors.As(err, new(*tls.CertificateVerificationError)):
		return 0
	case errors.As(err, &network) && network.Timeout():
		return 0 // the user has waited long enough
	default:
		return maxRetries
	}
}

func (c *Client) try(ctx context.Context, r request, answer any) error {
	prepared, err := c.prepare(ctx, r)
	if err != nil {
		return err
	}
	response, err := c.http.Do(prepared)
	if err != nil {
		return &networkError{err}
	}
	defer response.Body.Close()
	c.pace.observe(response.Header, r.events, c.clock.Now())
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	switch {
	case err != nil:
		return &networkError{err}
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.refusal(response, body)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") && len(body) > 0:
		return errNotOpik // a sign-in page, or Opik's own site at a wrong path
	case answer != nil && json.Unmarshal(body, answer) != nil:
		return errNotOpik
	}
	return nil
}

func (c *Client) prepare(ctx context.Context, r request) (*http.Request, error) {
	body, zipped := r.body, strings.HasSuffix(r.path, "/batch")
	if zipped {
		body = c.compress(body)
	}
	prepared, err := http.NewRequestWithContext(ctx, r.method, c.config.URL+"/v1/private"+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	header := prepared.Header
	header.Set("Accept", "application/json")
	header.Set("User-Agent", "backstory")
	header.Set("Comet-Workspace", c.config.Workspace)
	if c.config.key != "" {
		header.Set("Authorization", c.config.key)
	}
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	if zipped {
		header.Set("Content-Encoding", "gzip")
	}
	return prepared, nil
}

// compress ignores errors, since the level is valid and a bytes.Buffer takes everything.
func (c *Client) compress(data []byte) []byte {
	var out bytes.Buffer
	if c.zip == nil {
		c.zip, _ = gzip.NewWriterLevel(&out, gzip.BestSpeed)
	}
	c.zip.Reset(&out)
	_, _ = c.zip.Write(data)
	_ = c.zip.Close()
	return out.Bytes()
}
