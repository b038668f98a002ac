// Package proxy chooses the proxy for a request, and says which way a failed one went.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
)

// Route sends the requests of a transport through the user's proxy. editor is nil on the command line.
func Route(base *http.Transport, editor *protocol.Settings, getenv func(string) string) http.RoundTripper {
	variable := func(name string) address {
		return address{cmp.Or(getenv(name), getenv(strings.ToLower(name))), name}
	}
	r := &router{base: base, secure: variable("HTTPS_PROXY"), plain: variable("HTTP_PROXY"), exceptions: variable("NO_PROXY").text}
	if editor != nil {
		r.followEditor(editor)
	}
	base.Proxy = func(request *http.Request) (*url.URL, error) { return r.choose(request.URL) }
	base.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusProxyAuthRequired {
			return errPassword
		}
		return nil
	}
	return r
}

// address is a proxy's, with the setting or variable that gave it. Its text may hold a password.
type address struct{ text, source string }

type router struct {
	base          *http.Transport
	secure, plain address
	exceptions    string
}

// followEditor goes by the editor's rules: one proxy serves both schemes, and .example.com covers example.com too.
func (r *router) followEditor(editor *protocol.Settings) {
	if editor.Proxy != "" {
		r.plain = address{editor.Proxy, "the setting http.proxy"}
	}
	if editor.Proxy != "" || r.secure.text == "" {
		r.secure = r.plain
	}
	for _, host := range editor.NoProxy {
		r.exceptions += "," + strings.TrimPrefix(strings.TrimSpace(host), ".")
	}
}

func (r *router) addressFor(target *url.URL) address {
	if target.Scheme == "https" {
		return r.secure
	}
	return r.plain
}

var (
	errPassword = errors.New("the proxy wants a password")
	errAddress  = errors.New("the proxy's address cannot be used")
)

// choose gives nil for a request that goes direct.
func (r *router) choose(target *url.URL) (*url.URL, error) {
	text := strings.TrimSpace(r.addressFor(target).text)
	if text == "" || isExempt(target, r.exceptions) {
		return nil, nil //nolint:nilnil // as http.Transport wants it
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	// The parser's error would quote the password, and an unescaped one can pass for the host.
	proxy, err := url.Parse(text)
	if err != nil || proxy.Hostname() == "" || strings.Contains(proxy.Path+proxy.RawQuery+proxy.Fragment, "@") {
		return nil, errAddress
	}
	if proxy.Scheme == "socks" {
		proxy.Scheme = "socks5"
	}
	if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errAddress
	}
	return proxy, nil
}

// isExempt is true for loopback too.
func isExempt(target *url.URL, exceptions string) bool {
	config := httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: exceptions}
	proxy, _ := config.ProxyFunc()(target) // fails only in a CGI program
	return proxy == nil
}

func (r *router) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.base.RoundTrip(request)
	if err != nil && !isExempt(request.URL, "") {
		return nil, &failure{err, r.advise(request.URL, err)}
	}
	return response, err
}

func (r *router) advise(target *url.URL, cause error) string {
	source := r.addressFor(target).source
	switch proxy, err := r.choose(target); {
	case err != nil:
		return "Write " + source + " as http://user:password@host:port, or with https or socks5, and percent-encode the password."
	case proxy != nil && errors.Is(cause, errPassword):
		return "The proxy " + proxy.Host + " takes only a name and password that are in its address, in " + source + "; Backstory cannot use NTLM or Kerberos."
	case proxy != nil:
		return "It was tried through the proxy " + proxy.Host + ", from " + source + "; to go direct, " + advice.BypassProxy + "."
	case isExempt(target, r.exceptions):
		return "No proxy was used, since the host is listed as an exception."
	default:
		return "No proxy was used. Backstory cannot see the system's, so if this network needs one, " + advice.NameProxy + "."
	}
}

// failure is a request that got no answer.
type failure struct {
	cause error
	route string
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

// Timeout is asked by url.Error, which does not unwrap.
func (f *failure) Timeout() bool {
	cause, ok := errors.AsType[net.Error](f.cause)
	return ok && cause.Timeout()
}

// Advice is a sentence to append to the message of a failed request, with a space before it, or "".
func Advice(err error) string {
	if failed, ok := errors.AsType[*failure](err); ok {
		return " " + failed.route
	}
	return ""
}
