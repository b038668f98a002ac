package proxy_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/proxy"
)

type env = map[string]string

func get(t *testing.T, transport *http.Transport, editor *protocol.Settings, variables env, target string) error {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
	if err != nil {
		t.Fatal(err)
	}
	client := http.Client{Transport: proxy.Route(transport, editor, func(name string) string { return variables[name] })}
	response, err := client.Do(request)
	if err == nil {
		t.Fatal("the request succeeded", response.Body.Close())
	}
	return err
}

func TestARequestGoesTheUsersWayAndItsFailureSaysWhich(t *testing.T) {
	const forge, secret = "https://git.corp.invalid/api", "hunter2"
	editor := func(address string, exceptions ...string) *protocol.Settings {
		return &protocol.Settings{Proxy: address, NoProxy: exceptions}
	}
	for name, test := range map[string]struct {
		editor                *protocol.Settings
		env                   env
		target, dials, advice string
	}{
		"none, in a terminal":       {nil, nil, forge, "git.corp.invalid:443", "name it in HTTPS_PROXY"},
		"none, in the editor":       {editor(""), nil, forge, "git.corp.invalid:443", "name it in the user setting http.proxy"},
		"the environment's":         {nil, env{"https_proxy": "ann:" + secret + "@127.0.0.1:81"}, forge, "127.0.0.1:81", "proxy 127.0.0.1:81, from HTTPS_PROXY"},
		"the editor's comes first":  {editor("http://ann:" + secret + "@127.0.0.1:82"), env{"HTTPS_PROXY": "127.0.0.1:81"}, forge, "127.0.0.1:82", "http.noProxy"},
		"HTTP_PROXY, in a terminal": {nil, env{"HTTP_PROXY": "127.0.0.1:81"}, forge, "git.corp.invalid:443", "No proxy was used"},
		"HTTP_PROXY, in the editor": {editor(""), env{"HTTP_PROXY": "127.0.0.1:81"}, forge, "127.0.0.1:81", "from HTTP_PROXY"},
		"socks":                     {editor("socks://127.0.0.1:83"), nil, forge, "127.0.0.1:83", "proxy 127.0.0.1:83"},
		"an exception":              {editor("127.0.0.1:82", "other.invalid", " .Git.Corp.invalid"), nil, forge, "git.corp.invalid:443", "an exception"},
		"an exception to HTTPS_":    {editor("", "*.corp.invalid"), env{"HTTPS_PROXY": "127.0.0.1:81"}, forge, "git.corp.invalid:443", "an exception"},
		"the environment's too":     {editor("127.0.0.1:82", "other.invalid"), env{"no_proxy": "corp.invalid"}, forge, "git.corp.invalid:443", "an exception"},
		"another port's exception":  {editor("127.0.0.1:82", "corp.invalid:8443"), nil, forge, "127.0.0.1:82", "through the proxy"},
		"loopback":                  {editor("127.0.0.1:82"), nil, "http://localhost:84", "localhost:84", ""},
		"a bad escape":              {editor("http://ann:%" + secret + "@127.0.0.1:82"), nil, forge, "", "percent-encode"},
		"a slash in the password":   {editor("http://" + secret + ":12/x@127.0.0.1:82"), nil, forge, "", "percent-encode"},
		"socks4":                    {nil, env{"HTTPS_PROXY": "socks4://127.0.0.1:83"}, forge, "", "Write HTTPS_PROXY as"},
	} {
		t.Run(name, func(t *testing.T) {
			// Nothing is dialled: the address is only noted.
			var dialled string
			transport := &http.Transport{DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = address
				return nil, os.ErrDeadlineExceeded
			}}
			err := get(t, transport, test.editor, test.env, test.target)
			said := proxy.Advice(err)
			if test.editor != nil {
				said = advice.ForEditor(said)
			}
			if dialled != test.dials || !strings.Contains(said, test.advice) || (said == "") != (test.advice == "") || strings.Contains(err.Error()+said, secret) {
				t.Errorf("dialled %q, and said %q and %q; want %q and %q", dialled, err, said, test.dials, test.advice)
			}
			if failure, _ := errors.AsType[net.Error](err); failure.Timeout() != (dialled != "") {
				t.Errorf("%v: Timeout is %t", err, failure.Timeout())
			}
		})
	}
}

func TestAProxyThatRefusesThePasswordIsNamedWithoutIt(t *testing.T) {
	asked := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		asked <- request.Method + " " + request.Host + " " + request.Header.Get("Proxy-Authorization")
		writer.WriteHeader(http.StatusProxyAuthRequired)
	}))
	defer server.Close()
	err := get(t, &http.Transport{}, &protocol.Settings{Proxy: "http://ann:hunter2@" + server.Listener.Addr().String()}, nil, "https://git.corp.invalid")
	if got := <-asked; got != "CONNECT git.corp.invalid:443 Basic YW5uOmh1bnRlcjI=" {
		t.Errorf("the proxy was asked %q", got)
	}
	if said := err.Error() + proxy.Advice(err); !strings.Contains(said, "password that are in its address") || strings.Contains(said, "hunter2") {
		t.Errorf("said %q", said)
	}
}
