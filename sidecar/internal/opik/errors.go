package opik

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/proxy"
)

const maxReasonLength = 300

var errNotOpik = errors.New("the answer is not Opik's")

type networkError struct{ cause error }

func (e *networkError) Error() string { return e.cause.Error() }
func (e *networkError) Unwrap() error { return e.cause }

// refusal is an answer that is not a success.
type refusal struct {
	status int
	// message is empty when the answer is not Opik's JSON, as with a proxy's page.
	message    string
	retryAfter time.Duration
	serverTime time.Time
	// location is where a redirect leads.
	location string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("HTTP %d: %s", r.status, cmp.Or(r.message, http.StatusText(r.status)))
}

// WithoutServersWords gives a problem's message as a log may have it, since what a server says may quote the chat.
func WithoutServersWords(message string) string {
	return quotedRefusal().ReplaceAllString(message, "($1)")
}

var quotedRefusal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\((HTTP \d+): .*\)`) })

// refusalIn returns the zero refusal for any other error.
func refusalIn(err error) *refusal {
	found := new(refusal)
	errors.As(err, &found)
	return found
}

func (c *Client) refusal(response *http.Response, body []byte) *refusal {
	var parsed struct {
		Message string   `json:"message"`
		Details string   `json:"details"`
		Errors  []string `json:"errors"`
	}
	_ = json.Unmarshal(body, &parsed) // any status may come with any body
	message := strings.Join(append([]string{parsed.Message, parsed.Details}, parsed.Errors...), " ")
	r := &refusal{status: response.StatusCode, message: chat.Excerpt(c.hideKey(message), maxReasonLength)}
	r.serverTime, _ = http.ParseTime(response.Header.Get("Date"))
	if seconds, err := strconv.ParseInt(cmp.Or(response.Header.Get("RateLimit-Reset"), response.Header.Get("Retry-After")), 10, 32); err == nil {
		r.retryAfter = time.Duration(seconds) * time.Second
	}
	if target, err := response.Location(); err == nil {
		r.location = c.hideKey(target.Scheme + "://" + target.Host)
	}
	return r
}

// hideKey guards against a server that echoes the key.
func (c *Client) hideKey(text string) string {
	secret, _, _ := strings.Cut(c.config.key, "*")
	if secret == "" {
		return text
	}
	return strings.NewReplacer(c.config.key, "[key]", secret, "[key]").Replace(text)
}

// explain turns a failed call into a problem. Other errors, such as a cancellation, pass through.
func (c *Client) explain(err error) error {
	host := c.config.Host()
	var network *networkError
	var problem *protocol.Problem
	switch r := refusalIn(err); {
	case r.status != 0:
		problem = c.explainRefusal(r)
	case errors.Is(err, errNotOpik):
		problem = protocol.NewProblem(protocol.ProblemOpikNotConnected, "%s answered, but not as Opik's API does. Check the URL, and that no sign-in page stands in front of it.", c.config.URL)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		problem = protocol.NewProblem(protocol.ProblemNetwork, "The certificate of Opik at %s is not trusted (%s). Name your authority's PEM file "+advice.NameAuthority+".", host, innermost(err))
	case errors.As(err, &network):
		problem = protocol.NewProblem(protocol.ProblemNetwork, "Opik at %s cannot be reached (%s). Check the URL, the network and the proxy, then try again.%s",
			host, c.hideKey(innermost(err)), proxy.Advice(err))
	default:
		return err
	}
	problem.Host = host
	return problem
}

// innermost leaves out the request's address, which is long and says nothing new.
func innermost(err error) string {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err.Error()
	}
	return err.Error()
}

func (c *Client) explainRefusal(r *refusal) *protocol.Problem {
	host, workspace := c.config.Host(), c.config.Workspace
	switch {
	case r.location != "":
		return protocol.NewProblem(protocol.ProblemOpikNotConnected, "Opik at %s redirects to %s, and Backstory follows no redirect. If that is your Opik, use its address as the URL.", host, r.location)
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return c.explainKey(r)
	case r.status == http.StatusPaymentRequired:
		return protocol.NewProblem(protocol.ProblemOpikQuota, "The Opik workspace %q has used up its monthly quota of spans (%v), and takes no traces from anyone, "+
			"production included. Raise the plan's limit or wait for next month, then sync again, without tool spans to use fewer; nothing is lost.", workspace, r)
	case r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed:
		return protocol.NewProblem(protocol.ProblemOpikNotConnected, "%s has no Opik workspace %q (%v). Check the URL and the workspace; a self-hosted Opik has only \"default\".", c.config.URL, workspace, r)
	case r.status == http.StatusTooManyRequests:
		return protocol.NewProblem(protocol.ProblemNetwork, "Opik at %s is over its rate limit (%v). Try again later.", host, r)
	case r.status == http.StatusProxyAuthRequired:
		return protocol.NewProblem(protocol.ProblemNetwork, "The proxy in front of %s wants a password (%v). Put it in the proxy's URL.", host, r)
	case r.status >= http.StatusInternalServerError || r.status == http.StatusRequestTimeout:
		return protocol.NewProblem(protocol.ProblemNetwork, "Opik at %s is failing (%v). Try again later.", host, r)
	default:
		return protocol.NewProblem(protocol.ProblemOther, "Opik at %s refused a request (%v). Check that the URL is Opik's, and that the server is up to date.", host, r)
	}
}

func (c *Client) explainKey(r *refusal) *protocol.Problem {
	const next = advice.GiveOpikKey + "."
	host := c.config.Host()
	switch {
	case c.config.key != "":
		return protocol.NewProblem(protocol.ProblemOpikKey, "Opik at %s did not accept the API key for workspace %q (%v). %s", host, c.config.Workspace, r, next)
	case c.config.withheldFor != "":
		return protocol.NewProblem(protocol.ProblemOpikKey, "Opik at %s wants an API key, and the one that is set was given for %s, so it was not sent. %s", host, c.config.withheldFor, next)
	default:
		return protocol.NewProblem(protocol.ProblemOpikKey, "Opik at %s wants an API key. %s", host, next)
	}
}
