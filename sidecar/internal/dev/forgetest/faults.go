package forgetest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Request is one that arrived.
type Request struct {
	// Call is the method and the path, such as "GET /api/v3/user".
	Call              string
	Host, Token, Body string
}

// Fault spoils the next request whose Call matches, once.
type Fault struct {
	// Match is a regular expression.
	Match string
	// Before runs first, as something that happens at that moment. Alone, it spoils nothing.
	Before func()
	// CarryOut has the request take effect although its answer is spoilt.
	CarryOut bool
	// Drop closes the connection, and Hang keeps it silent until the client gives up.
	Drop, Hang bool
	// Status, if set, is answered with Message and Header.
	Status  int
	Message string
	Header  http.Header
}

// Fail queues faults.
func (f *Forge) Fail(faults ...Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, faults...)
}

// Requests gives those whose Call matches a regular expression.
func (f *Forge) Requests(match string) []Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	pattern := regexp.MustCompile(match)
	return slices.DeleteFunc(slices.Clone(f.requests), func(r Request) bool { return !pattern.MatchString(r.Call) })
}

func (f *Forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, fault := f.receive(r)
	if fault.Before != nil {
		fault.Before()
	}
	var a answer
	if spoilt := fault.Drop || fault.Hang || fault.Status != 0; !spoilt || fault.CarryOut {
		f.mu.Lock()
		a = f.route(r, request)
		f.mu.Unlock()
	}
	switch {
	case fault.Hang:
		<-r.Context().Done()
		return
	case fault.Drop:
		panic(http.ErrAbortHandler)
	case fault.Status != 0:
		a = refuse(fault.Status, fault.Message)
		a.header = fault.Header
	}
	maps.Copy(w.Header(), a.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	if a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body) // fails only when the client has left
	}
}

func (f *Forge) receive(r *http.Request) (Request, Fault) {
	request := Request{Call: r.Method + " " + r.URL.EscapedPath(), Host: r.Host, Token: r.Header.Get("Private-Token")}
	if _, token, found := strings.Cut(r.Header.Get("Authorization"), " "); found {
		request.Token = token
	}
	if r.Body != nil {
		body, _ := io.ReadAll(r.Body) // a cut body is refused as bad JSON
		request.Body = string(body)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, request)
	for i, fault := range f.faults {
		if regexp.MustCompile(fault.Match).MatchString(request.Call) {
			f.faults = slices.Delete(f.faults, i, i+1)
			return request, fault
		}
	}
	return request, Fault{}
}
