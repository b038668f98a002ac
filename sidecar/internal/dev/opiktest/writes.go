package opiktest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"
)

const maxItems = 1000

func (s *Server) createBatch(kind string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body map[string][]Row
		if !decode(w, r, &body) || !checkCount(w, len(body[kind])) || !s.takeEvents(w, len(body[kind])) || !s.checkQuota(w) {
			return
		}
		for _, row := range body[kind] {
			if row.StartTime.IsZero() || kind == "spans" && (row.TraceID == "" || row.Name == "" || row.Type == "") {
				fail(w, http.StatusUnprocessableEntity, "a required field must not be null", "")
				return
			}
			if !s.checkID(w, row.ID, true) || !s.checkRow(w, row) {
				return
			}
		}
		for _, row := range body[kind] {
			s.put(row)
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

// patchTrace makes a stub for an unknown id, as Opik does.
func (s *Server) patchTrace(w http.ResponseWriter, r *http.Request) {
	s.patch(w, r, func(update Row) (Row, int) {
		for key, p := range s.projects {
			if trace, ok := p.traces[update.ID]; ok && key != projectKey(update.ProjectName) {
				return Row{}, http.StatusConflict
			} else if ok {
				trace.Comments = nil // put keeps them
				return trace, 0
			}
		}
		return Row{ID: update.ID, StartTime: time.Unix(0, 0)}, 0
	})
}

func (s *Server) patchSpan(w http.ResponseWriter, r *http.Request) {
	s.patch(w, r, func(update Row) (Row, int) {
		spans := s.project(update.ProjectName).spansOf(update.TraceID)
		switch at := slices.IndexFunc(spans, func(span Row) bool { return span.ID == update.ID }); {
		case at < 0:
			return Row{}, http.StatusNotFound
		case spans[at].ParentSpanID != update.ParentSpanID || update.TraceID == "":
			return Row{}, http.StatusConflict
		default:
			return spans[at], 0
		}
	})
}

// patch replaces each field that is given, except start_time.
func (s *Server) patch(w http.ResponseWriter, r *http.Request, find func(update Row) (Row, int)) {
	var fields map[string]json.RawMessage
	if !decode(w, r, &fields) || !s.takeEvents(w, 1) {
		return
	}
	delete(fields, "start_time")
	update, err := overlay(Row{ID: r.PathValue("id")}, fields)
	if err != nil {
		fail(w, http.StatusBadRequest, "Unable to process JSON", err.Error())
		return
	}
	if !s.checkID(w, update.ID, false) || !s.checkRow(w, update) {
		return
	}
	row, status := find(update)
	if status != 0 {
		fail(w, status, "The row does not match", "")
		return
	}
	row, _ = overlay(row, fields) // the same fields were read above
	s.put(row)
	w.WriteHeader(http.StatusNoContent)
}

func overlay(row Row, fields map[string]json.RawMessage) (merged Row, err error) {
	all := map[string]json.RawMessage{}
	if err := convert(row, &all); err != nil {
		return merged, err
	}
	maps.Copy(all, fields)
	err = convert(all, &merged)
	return merged, err
}

func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func (s *Server) deleteTraces(w http.ResponseWriter, r *http.Request) {
	var body struct{ IDs []string }
	if !decode(w, r, &body) || !checkCount(w, len(body.IDs)) {
		return
	}
	for _, id := range body.IDs {
		s.delete(id)
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) deleteThreads(w http.ResponseWriter, r *http.Request) {
	if s.options.NoThreadCalls {
		http.NotFound(w, r)
		return
	}
	var body struct {
		ProjectName string   `json:"project_name"`
		ThreadIDs   []string `json:"thread_ids"`
	}
	if !decode(w, r, &body) || !checkCount(w, len(body.ThreadIDs)) {
		return
	}
	if p := s.find(w, body.ProjectName); p != nil {
		for id, trace := range p.traces {
			if slices.Contains(body.ThreadIDs, trace.ThreadID) {
				s.delete(id)
			}
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func checkCount(w http.ResponseWriter, count int) bool {
	if count < 1 || count > maxItems {
		fail(w, http.StatusUnprocessableEntity, "size must be between 1 and 1000", "")
		return false
	}
	return true
}

// checkID lets an id be old unless it is that of a new row.
func (s *Server) checkID(w http.ResponseWriter, text string, isNew bool) bool {
	id, err := uuid.Parse(text)
	if err != nil || id.Version() != 7 {
		fail(w, http.StatusBadRequest, "Invalid UUID for id", "id must be a version 7 UUID")
		return false
	}
	window, age := s.options.Window, s.now().Sub(idTime(id))
	if window == 0 || age >= -window && (age <= window || !isNew) {
		return true
	}
	reason := "too_old"
	if age < 0 {
		reason = "too_far_future"
	}
	fail(w, http.StatusBadRequest, "Invalid UUID for id", fmt.Sprintf("id time %s is outside the window PT%.0fH, reason %s", idTime(id).Format(time.RFC3339), window.Hours(), reason))
	return false
}

func (s *Server) checkRow(w http.ResponseWriter, row Row) bool {
	for _, id := range []string{row.TraceID, row.ParentSpanID} {
		if id != "" && !s.checkID(w, id, false) {
			return false
		}
	}
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	var message string
	status := http.StatusUnprocessableEntity
	switch {
	case len(row.Tags) > 50 || slices.ContainsFunc(row.Tags, func(tag string) bool { return len(utf16.Encode([]rune(tag))) > 100 }):
		message = "at most 50 tags of 100 characters are allowed"
	case !slices.Contains([]string{"", "general", "tool", "llm", "guardrail"}, row.Type):
		message = "type is not known"
	case row.ErrorInfo != nil && (blank(row.ErrorInfo.ExceptionType) || blank(row.ErrorInfo.Traceback)):
		message = "errorInfo must not be blank"
	case s.options.Reject != nil && s.options.Reject(row) != 0:
		status, message = s.options.Reject(row), "the row is not welcome"
	default:
		return true
	}
	fail(w, status, message, "")
	return false
}
