package opiktest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const privatePath = "/api/v1/private"

func (s *Server) newRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	for call, handler := range map[string]http.HandlerFunc{
		"POST /auth":                    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) },
		"GET /auth/workspace":           s.workspaceName,
		"POST /projects/retrieve":       s.retrieveProject,
		"GET /traces":                   s.listTraces,
		"GET /traces/{id}":              s.getTrace,
		"GET /spans":                    s.listSpans,
		"POST /traces/batch":            s.createBatch("traces"),
		"POST /spans/batch":             s.createBatch("spans"),
		"PATCH /traces/{id}":            s.patchTrace,
		"PATCH /spans/{id}":             s.patchSpan,
		"POST /traces/delete":           s.deleteTraces,
		"POST /traces/threads/delete":   s.deleteThreads,
		"POST /traces/threads/retrieve": s.retrieveThread,
		"DELETE /spans/{id}":            func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotImplemented) },
	} {
		routes.Handle(strings.Replace(call, " ", " "+privatePath, 1), handler)
	}
	return routes
}

func (s *Server) workspaceName(w http.ResponseWriter, _ *http.Request) {
	reply(w, map[string]string{"workspace_name": cmp.Or(s.options.Workspace, "default")})
}

// find answers 404 when there is no such project.
func (s *Server) find(w http.ResponseWriter, name string) *project {
	p := s.projects[projectKey(name)]
	if p == nil {
		fail(w, http.StatusNotFound, "Project not found", "")
	}
	return p
}

func (s *Server) retrieveProject(w http.ResponseWriter, r *http.Request) {
	var body struct{ Name string }
	if !decode(w, r, &body) {
		return
	}
	if p := s.find(w, body.Name); p != nil {
		reply(w, map[string]string{"id": p.id, "name": body.Name})
	}
}

func (s *Server) getTrace(w http.ResponseWriter, r *http.Request) {
	for _, p := range s.projects {
		if trace, ok := p.traces[r.PathValue("id")]; ok {
			reply(w, trace)
			return
		}
	}
	fail(w, http.StatusNotFound, "Trace not found", "")
}

func (s *Server) listTraces(w http.ResponseWriter, r *http.Request) {
	if !s.take(w, "Get-Traces", s.options.ListLimit, 1) {
		return
	}
	var filters []struct{ Field, Operator, Value string }
	err := json.Unmarshal([]byte(cmp.Or(r.FormValue("filters"), "[]")), &filters)
	if err != nil || len(filters) > 1 || len(filters) == 1 && !slices.Contains([]string{"thread_id=", "name="}, filters[0].Field+filters[0].Operator) {
		fail(w, http.StatusBadRequest, "The stand-in filters only by thread_id or name", "")
		return
	}
	p := s.find(w, r.FormValue("project_name"))
	if p == nil {
		return
	}
	var rows []Row
	for _, trace := range p.traces {
		if len(filters) == 0 || map[string]string{"thread_id": trace.ThreadID, "name": trace.Name}[filters[0].Field] == filters[0].Value {
			rows = append(rows, trace)
		}
	}
	replyPage(w, r, sortByID(rows))
}

func (s *Server) retrieveThread(w http.ResponseWriter, r *http.Request) {
	var body Row
	if !decode(w, r, &body) {
		return
	}
	if p := s.projects[projectKey(body.ProjectName)]; p != nil && !s.options.NoThreadCalls {
		for _, trace := range p.traces {
			if trace.ThreadID == body.ThreadID {
				reply(w, map[string]string{"id": trace.ThreadID})
				return
			}
		}
	}
	fail(w, http.StatusNotFound, "Not found", "")
}

func (s *Server) listSpans(w http.ResponseWriter, r *http.Request) {
	if !s.take(w, "Get-Spans", s.options.ListLimit, 1) {
		return
	}
	if p := s.find(w, r.FormValue("project_name")); p != nil {
		replyPage(w, r, p.spansOf(r.FormValue("trace_id")))
	}
}

// replyPage lists the newest first, as Opik does.
func replyPage(w http.ResponseWriter, r *http.Request, rows []Row) {
	slices.Reverse(rows)
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("size"))
	page, size = max(page, 1), cmp.Or(size, 10)
	content := append([]Row{}, rows[min((page-1)*size, len(rows)):min(page*size, len(rows))]...)
	if strings.Contains(r.FormValue("exclude"), "input") {
		for i := range content {
			content[i].Input, content[i].Output = nil, nil
		}
	}
	reply(w, map[string]any{"page": page, "size": len(content), "total": len(rows), "content": content})
}

func decode(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(r.Body).Decode(body)
	if err != nil {
		fail(w, http.StatusBadRequest, "Unable to process JSON", err.Error())
	}
	return err == nil
}
