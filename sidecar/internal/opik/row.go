package opik

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/outbound"

	"github.com/tidwall/gjson"
)

// Metadata through which a row on the server is matched with its source.
const (
	fieldTurnID  = "turn_id"
	fieldSpanKey = "span_key"
	fieldDigest  = "content_digest"
	// fieldOtherBranches tells our branch tags from those that people added.
	fieldOtherBranches = "other_branches"
)

const (
	tagSuperseded = "superseded"
	maxTags       = 50
	maxTagLength  = 100
)

type object = map[string]any

// row is a trace or a span, as it is written.
type row struct {
	ID           string         `json:"id,omitempty"`
	ProjectName  string         `json:"project_name,omitempty"`
	ThreadID     string         `json:"thread_id,omitempty"`
	TraceID      string         `json:"trace_id,omitempty"`
	ParentSpanID string         `json:"parent_span_id,omitempty"`
	Name         string         `json:"name,omitempty"`
	Type         string         `json:"type,omitempty"`
	StartTime    string         `json:"start_time,omitempty"`
	EndTime      string         `json:"end_time,omitempty"`
	Input        object         `json:"input,omitempty"`
	Output       object         `json:"output,omitempty"`
	Metadata     object         `json:"metadata,omitempty"`
	Model        string         `json:"model,omitempty"`
	Provider     string         `json:"provider,omitempty"`
	Tags         []string       `json:"tags,omitempty"`
	Usage        map[string]int `json:"usage,omitempty"`
	ErrorInfo    *errorInfo     `json:"error_info,omitempty"`
	Source       string         `json:"source,omitempty"`

	// key names a span within its trace, and parentKey its parent.
	key, parentKey string
	digest         string
}

type errorInfo struct {
	ExceptionType string `json:"exception_type"`
	Message       string `json:"message"`
	Traceback     string `json:"traceback"`
}

// seal records a digest of the row as it stands. What is added afterwards can change without the row being sent again.
func (r *row) seal() {
	sum := sha256.Sum256(encode(r))
	r.digest = hex.EncodeToString(sum[:12])
	r.Metadata[fieldDigest] = r.digest
}

// sealWith adds fields about the whole chat. They change with every new turn, which is no reason to send the earlier
// ones again. That a field now has something hidden is one.
func (r *row) sealWith(fields object) {
	for name, value := range fields {
		if text, ok := value.(string); ok && strings.Contains(text, outbound.Placeholder) {
			r.Metadata[name] = text
		}
	}
	r.seal()
	r.note(fields)
}

// note adds the metadata that is known.
func (r *row) note(fields object) {
	maps.Copy(r.Metadata, known(fields))
}

// known drops the fields that hold a zero value, which the model uses for unknown.
func known(fields object) object {
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		switch value := value.(type) {
		case []string:
			return len(value) == 0
		case []object:
			return len(value) == 0
		case object:
			return len(value) == 0
		case *int:
			return value == nil
		}
		return value == nil || value == "" || value == 0 || value == int64(0) || value == 0.0 || value == false
	})
	return fields
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// validTags obeys the server's caps, and drops blanks and repeats.
func validTags(tags ...string) []string {
	var valid []string
	for _, tag := range tags {
		if tag = prefix(tag, maxTagLength); strings.TrimSpace(tag) != "" && !slices.Contains(valid, tag) && len(valid) < maxTags {
			valid = append(valid, tag)
		}
	}
	return valid
}

// stored is a trace or a span, as the server lists it.
type stored struct {
	ID           string            `json:"id"`
	ThreadID     string            `json:"thread_id"`
	TraceID      string            `json:"trace_id"`
	ParentSpanID string            `json:"parent_span_id"`
	Name         string            `json:"name"`
	StartTime    time.Time         `json:"start_time"`
	Metadata     json.RawMessage   `json:"metadata"`
	Tags         []string          `json:"tags"`
	Usage        map[string]int64  `json:"usage"`
	Comments     []json.RawMessage `json:"comments"`
	Scores       []score           `json:"feedback_scores"`
	SpanScores   []score           `json:"span_feedback_scores"`
}

type score struct {
	Source string `json:"source"`
}

func byID(a, b *stored) int { return strings.Compare(a.ID, b.ID) }

func (s *stored) field(path string) string { return gjson.GetBytes(s.Metadata, path).String() }

func (s *stored) superseded() bool { return slices.Contains(s.Tags, tagSuperseded) }

func (s *stored) isCopy(names names) bool {
	return s != nil && slices.Contains(s.Tags, names.forkCopyTag())
}

// holds reports whether the server's row needs no update.
func (s *stored) holds(r *row) bool {
	return s.field(fieldDigest) == r.digest && s.superseded() == slices.Contains(r.Tags, tagSuperseded)
}

// annotated reports whether deleting the trace would lose somebody's work.
func (s *stored) annotated() bool {
	return len(s.Comments) > 0 ||
		slices.ContainsFunc(slices.Concat(s.Scores, s.SpanScores), func(s score) bool { return s.Source != "online_scoring" })
}

// lastingTags are those that an update keeps: what people added in Opik, and `recent` or `historical`.
func (s *stored) lastingTags(names names) []string {
	ours := validTags(tagSuperseded, s.field("gitInfo.branch"), s.field("status"))
	for _, branch := range gjson.GetBytes(s.Metadata, fieldOtherBranches).Array() {
		ours = append(ours, validTags(branch.String())...)
	}
	return slices.DeleteFunc(slices.Clone(s.Tags), func(tag string) bool {
		kind, _, qualified := strings.Cut(tag, ":")
		return slices.Contains(ours, tag) || qualified && slices.Contains([]string{"repo", "commit", names.agent.ID()}, kind)
	})
}
