// Package opiktest is a loopback stand-in for Opik. It keeps what it is sent, and is as strict as Opik is known to be.
// It is written from Opik's published API and source, and was never compared with a live server.
package opiktest

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Options say how the server behaves. The zero value is a self-hosted Opik.
type Options struct {
	// Key and Workspace, if set, must come with every call.
	Key, Workspace string
	// Window, if set, is how far from the present the time in a new id may be.
	Window time.Duration
	// RateLimit, if set, is the number of rows taken each minute.
	RateLimit int
	// ListLimit, if set, is the number of times each minute that traces may be listed, and spans.
	ListLimit int
	// SpanQuota, if set, is the number of spans after which nothing more is written.
	SpanQuota int
	// MaxBytes, if set, bounds a request once it is inflated.
	MaxBytes int
	// Reject may return a status with which to fail any write that holds a row, or 0.
	Reject func(Row) int
	// NoThreadCalls leaves out the calls that find and delete threads, as older servers do.
	NoThreadCalls bool
	// Down fails every call.
	Down bool
	// Forgetful drops request bodies, inputs and outputs, to save memory.
	Forgetful bool
	// Check sees every request with its inflated body.
	Check func(request *http.Request, body []byte)
	// Now defaults to time.Now.
	Now func() time.Time
}

// Cloud is how Opik Cloud behaves, less its rate limit.
func Cloud() Options {
	return Options{Key: "stand-in-key", Workspace: "acme", Window: 24 * time.Hour}
}

// Fault spoils the next request whose method and path hold Match, such as "POST /traces/batch".
type Fault struct {
	Match string
	// Status and Header answer in place of the server. Without a Status, the request is carried out and the
	// connection is closed with no reply.
	Status int
	Header http.Header
	// Then runs before the answer.
	Then func()
}

// Request is a call that the server got.
type Request struct {
	// Call is the method, and the path under /api/v1/private.
	Call   string
	Header http.Header
	Body   string
	Time   time.Time
}

// Server is safe for concurrent use.
type Server struct {
	// URL is the API's address.
	URL string

	http     *httptest.Server
	routes   *http.ServeMux
	mu       sync.Mutex
	options  Options
	faults   []Fault
	requests []Request
	// projects are by lower-case name.
	projects map[string]*project
	// buckets are the rate limits, by the name in their headers.
	buckets map[string]bucket
}

// Start listens on loopback until Close.
func Start(options Options) *Server {
	s := &Server{options: options, projects: map[string]*project{}, buckets: map[string]bucket{}}
	s.routes = s.newRoutes()
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL + "/api"
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Change alters the options of a running server.
func (s *Server) Change(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.options)
}

// SetFaults replaces the faults that are still to come.
func (s *Server) SetFaults(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = slices.Clone(faults)
}

// TakeRequests returns the requests since the last call.
func (s *Server) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = nil
	return taken
}

func (s *Server) now() time.Time {
	if s.options.Now == nil {
		return time.Now()
	}
	return s.options.Now()
}

// ServeHTTP lets a test put the server behind TLS or a proxy.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r)
	if err != nil {
		fail(w, http.StatusBadRequest, "Unable to read the body", err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Date", s.now().UTC().Format(http.TimeFormat))
	call := s.log(r, body)
	at := slices.IndexFunc(s.faults, func(f Fault) bool { return strings.Contains(call, f.Match) })
	if at < 0 {
		s.answer(w, r, body)
		return
	}
	fault := s.faults[at]
	s.faults = slices.Delete(s.faults, at, at+1)
	if fault.Status == 0 {
		s.answer(httptest.NewRecorder(), r, body)
	}
	if fault.Then != nil {
		fault.Then()
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), fault.Header)
	fail(w, fault.Status, http.StatusText(fault.Status), "")
}

func (s *Server) log(r *http.Request, body []byte) (call string) {
	request := Request{Call: r.Method + " " + strings.TrimPrefix(r.URL.Path, privatePath), Header: r.Header, Time: s.now()}
	if !s.options.Forgetful {
		request.Body = string(body)
	}
	s.requests = append(s.requests, request)
	if s.options.Check != nil {
		s.options.Check(r, body)
	}
	return request.Call
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, body []byte) {
	workspace := r.Header.Get("Comet-Workspace")
	named := workspace != "" && workspace != "default"
	switch o := s.options; {
	case o.Down:
		http.Error(w, "<html>502 Bad Gateway</html>", http.StatusBadGateway)
	case o.MaxBytes > 0 && len(body) > o.MaxBytes:
		http.Error(w, "<html>413 Request Entity Too Large</html>", http.StatusRequestEntityTooLarge)
	case strings.HasPrefix(r.URL.Path, "/api/is-alive/"):
		reply(w, map[string]any{"healthy": true, "message": "Healthy Server", "version": "2.0.0"})
	case o.Key != "" && (r.Header.Get("Authorization") != o.Key || named && workspace != o.Workspace):
		fail(w, http.StatusUnauthorized, "User not allowed to access workspace", "")
	case o.Key != "" && workspace == "":
		fail(w, http.StatusForbidden, "Workspace name should be provided", "")
	case o.Key == "" && named:
		fail(w, http.StatusNotFound, "Workspace not found", "")
	default:
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		s.routes.ServeHTTP(w, r)
	}
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	inflated, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(inflated)
}

func reply(w http.ResponseWriter, body any) { replyWith(w, http.StatusOK, body) }

func replyWith(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

// fail answers in whichever of Opik's two error shapes goes with the status.
func fail(w http.ResponseWriter, status int, message, details string) {
	if status == http.StatusConflict || status == http.StatusUnprocessableEntity {
		replyWith(w, status, map[string]any{"errors": []string{message}})
		return
	}
	replyWith(w, status, map[string]any{"code": status, "message": message, "details": details})
}
