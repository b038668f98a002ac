package codex

import (
	"time"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// The types of record that more than one place asks for.
const (
	recordMeta    = "session_meta"
	recordItem    = "response_item"
	recordEvent   = "event_msg"
	recordContext = "turn_context"
)

// record is one line. It shares the line's memory.
type record struct {
	kind string
	at   time.Time
	// ordinal is the line's number in its chat's history. Only paginated files have one.
	ordinal    int
	hasOrdinal bool
	payload    rawjson.Members
	outer      rawjson.Members
	// bare marks an item of the oldest files, which have no events.
	bare bool
}

// parse fills the record anew. Before September 2025 a line was its payload alone.
func (r *record) parse(line string) error {
	*r = record{payload: r.payload[:0], outer: r.outer[:0]}
	err := rawjson.WalkInto(line, "payload",
		func(name string, value rawjson.Value) {
			r.outer = append(r.outer, rawjson.Member{Name: name, Value: value})
		},
		func(name string, value rawjson.Value, _ rawjson.Span) {
			r.payload = append(r.payload, rawjson.Member{Name: name, Value: value})
		})
	if err != nil {
		return err
	}
	ordinal, hasOrdinal := r.outer.Get("ordinal").Number()
	r.kind, r.at, r.ordinal, r.hasOrdinal = r.outer.Get("type").Text(), r.outer.Get("timestamp").Time(), int(ordinal), hasOrdinal
	switch {
	case len(r.payload) > 0 || r.outer.Get("payload") != "":
	case r.kind == "" && r.outer.Get("id").IsString():
		r.kind, r.payload = recordMeta, append(r.payload, r.outer...)
	case r.kind == "":
		r.kind = r.outer.Get("record_type").Text()
	case itemReaders[r.kind] != nil:
		r.kind, r.payload, r.bare = recordItem, append(r.payload, r.outer...), true
	}
	return nil
}

func (r *record) payloadType() string { return r.payload.Get("type").Text() }

// turnEntered is the id of a turn, for either of the two lines at its start.
func (r *record) turnEntered() string {
	if kind := r.payloadType(); r.kind == recordContext || kind == "task_started" || kind == "turn_started" {
		return turnIDOf(r.payload)
	}
	return ""
}

// textsOf gives the text of each block of a message, or the message itself if it is a string.
func textsOf(content rawjson.Value) (texts []string) {
	if content.IsString() {
		return []string{content.Text()}
	}
	for block := range content.Items() {
		if !block.IsString() {
			block = block.Get("text")
		}
		if text := block.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
