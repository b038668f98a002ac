package opiktest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/lists"

	"github.com/google/uuid"
)

// Row is a trace or a span.
type Row struct {
	ID           string           `json:"id"`
	ProjectName  string           `json:"project_name,omitempty"`
	ThreadID     string           `json:"thread_id,omitempty"`
	TraceID      string           `json:"trace_id,omitempty"`
	ParentSpanID string           `json:"parent_span_id,omitempty"`
	Name         string           `json:"name,omitempty"`
	Type         string           `json:"type,omitempty"`
	StartTime    time.Time        `json:"start_time,omitzero"`
	EndTime      time.Time        `json:"end_time,omitzero"`
	Input        map[string]any   `json:"input,omitempty"`
	Output       map[string]any   `json:"output,omitempty"`
	Metadata     map[string]any   `json:"metadata,omitempty"`
	Model        string           `json:"model,omitempty"`
	Provider     string           `json:"provider,omitempty"`
	Tags         []string         `json:"tags,omitempty"`
	Usage        map[string]int32 `json:"usage,omitempty"`
	ErrorInfo    *ErrorInfo       `json:"error_info,omitempty"`
	Source       string           `json:"source,omitempty"`
	Comments     []Comment        `json:"comments,omitempty"`
}

// ErrorInfo says why a trace or span failed.
type ErrorInfo struct {
	ExceptionType string `json:"exception_type"`
	Message       string `json:"message"`
	Traceback     string `json:"traceback"`
}

// Comment is what a person wrote on a trace.
type Comment struct {
	Text string `json:"text"`
}

// IDTime is the time in the row's id.
func (r Row) IDTime() time.Time { return idTime(uuid.MustParse(r.ID)) }

func idTime(id uuid.UUID) time.Time { return time.Unix(id.Time().UnixTime()).UTC() }

// Superseded reports whether the row has that tag.
func (r Row) Superseded() bool { return slices.Contains(r.Tags, "superseded") }

// Prompt is a trace's input.
func (r Row) Prompt() string {
	prompt, _ := r.Input["input"].(string)
	return prompt
}

type project struct {
	id     string
	traces map[string]Row
	// spans are by trace id, and then by id and parent: a span sent again under another parent is a second row.
	spans map[string]map[spanKey]Row
}

type spanKey struct{ id, parent string }

func projectKey(name string) string { return strings.ToLower(cmp.Or(name, "Default Project")) }

// project makes the project on first use.
func (s *Server) project(name string) *project {
	key := projectKey(name)
	if s.projects[key] == nil {
		id := uuid.NewSHA1(uuid.Nil, []byte(key)).String()
		s.projects[key] = &project{id: id, traces: map[string]Row{}, spans: map[string]map[spanKey]Row{}}
	}
	return s.projects[key]
}

func (s *Server) put(row Row) {
	if s.options.Forgetful {
		row.Input, row.Output = nil, nil
	}
	p := s.project(row.ProjectName)
	if row.TraceID == "" {
		row.Comments = append(row.Comments, p.traces[row.ID].Comments...)
		p.traces[row.ID] = row
		return
	}
	if p.spans[row.TraceID] == nil {
		p.spans[row.TraceID] = map[spanKey]Row{}
	}
	p.spans[row.TraceID][spanKey{row.ID, row.ParentSpanID}] = row
}

// Put stores a row as another client, or a person in Opik, would.
func (s *Server) Put(row Row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(row)
}

// Delete removes a trace and its spans, as a person in Opik would.
func (s *Server) Delete(traceID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delete(traceID)
}

func (s *Server) delete(traceID string) {
	for _, p := range s.projects {
		delete(p.traces, traceID)
		delete(p.spans, traceID)
	}
}

// Traces returns those of every project, by id.
func (s *Server) Traces() []Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	var rows []Row
	for _, p := range s.projects {
		rows = slices.AppendSeq(rows, maps.Values(p.traces))
	}
	return sortByID(rows)
}

// Thread returns a chat's traces in the order of Opik's thread view, which is by id.
func (s *Server) Thread(threadID string) []Row {
	return slices.DeleteFunc(s.Traces(), func(trace Row) bool { return trace.ThreadID != threadID })
}

// Prompts returns the prompts of a thread, less those that are superseded.
func (s *Server) Prompts(threadID string) []string {
	return lists.Map(slices.DeleteFunc(s.Thread(threadID), Row.Superseded), Row.Prompt)
}

// Spans returns those of a trace, or every span for "", by start time.
func (s *Server) Spans(traceID string) []Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	var rows []Row
	for _, p := range s.projects {
		rows = append(rows, p.spansOf(traceID)...)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return a.StartTime.Compare(b.StartTime) })
	return rows
}

func (p *project) spansOf(traceID string) []Row {
	rows := slices.Collect(maps.Values(p.spans[traceID]))
	if traceID == "" {
		for _, spans := range p.spans {
			rows = slices.AppendSeq(rows, maps.Values(spans))
		}
	}
	return sortByID(rows)
}

func sortByID(rows []Row) []Row {
	slices.SortFunc(rows, func(a, b Row) int { return strings.Compare(a.ID, b.ID) })
	return rows
}
