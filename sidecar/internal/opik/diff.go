package opik

import (
	"context"
	"net/http"
	"slices"
)

// prepare adds to b the rows of one turn that the server lacks, or holds in another form.
func (d *delivery) prepare(ctx context.Context, job job, b *batch) error {
	turn, names := d.thread.Turns[job.position], d.thread.names()
	content, err := d.thread.Load(ctx, job.position)
	if err != nil {
		return err
	}
	turn.sentAsCopy = job.there.isCopy(names) || job.replaces.isCopy(names)
	trace, spans := shape(turn, content)
	trace.ID, trace.ThreadID = d.record.Turns[turn.ID].TraceID, d.thread.ID
	extraTags := []string{ageTag(trace, d.client.clock.Now())}
	var spansThere []*stored
	switch {
	case job.there != nil:
		extraTags = job.there.lastingTags(names)
		if spansThere, err = d.client.spans(ctx, trace.ID); err != nil {
			return err
		}
	case job.replaces != nil:
		extraTags = job.replaces.lastingTags(names)
		b.deletes = append(b.deletes, job.replaces.ID)
	default:
		d.created[turn.ID] = true
	}
	// The agent's tag is outside the digest, so a trace that was sent without one is not sent again for it.
	trace.Tags = validTags(slices.Concat(trace.Tags, []string{names.agentTag()}, extraTags)...)
	spans[0].Tags = trace.Tags

	b.turns = append(b.turns, turn)
	d.write(b, turn, trace, job.there)
	d.prepareSpans(b, turn, spans, spansThere)
	return nil
}

func (d *delivery) prepareSpans(b *batch, turn Turn, spans []*row, spansThere []*stored) {
	entry := d.record.Turns[turn.ID]
	unmatched := map[string]*stored{}
	for _, span := range spansThere {
		unmatched[span.field(fieldSpanKey)] = span
	}
	if entry.NoToolSpans {
		spans = withoutNewTools(spans, unmatched)
	}
	ids := map[string]string{}
	for _, span := range spans {
		there := unmatched[span.key]
		delete(unmatched, span.key)
		span.TraceID = entry.TraceID
		if there == nil {
			span.ID, span.ParentSpanID = mint(entry.SpanTime, entry.TraceID, span.key), ids[span.parentKey]
		} else {
			span.ID, span.ParentSpanID = there.ID, there.ParentSpanID
			span.Tags = validTags(slices.Concat(span.Tags, there.lastingTags(d.thread.names()))...)
		}
		ids[span.key] = span.ID
		d.write(b, turn, span, there)
	}
	// Opik cannot delete a span, so one whose step is gone is tagged as a trace would be.
	for _, span := range spansThere {
		if key := span.field(fieldSpanKey); key != "" && unmatched[key] == span && !span.superseded() {
			d.written[turn.ID] = true
			b.patches = append(b.patches, patch{turn, d.patch(supersededRow(span))})
		}
	}
}

// write adds a row unless the server holds it. PATCH is only for a row that was just listed and is too old for a
// batch: on an unknown id it would make a stub dated 1970.
func (d *delivery) write(b *batch, turn Turn, r *row, there *stored) {
	if there != nil && there.holds(r) {
		return
	}
	d.written[turn.ID] = true
	r.ProjectName, r.Source = d.client.config.Project, "sdk"
	if there == nil || d.window.accepts(idTime(r.ID)) {
		b.add(turn, r)
		return
	}
	if r.TraceID != "" && r.Usage == nil && len(there.Usage) > 0 {
		// PATCH leaves a missing field as it is.
		r.Usage = map[string]int{}
		for name := range there.Usage {
			r.Usage[name] = 0
		}
	}
	update := d.patch(r)
	b.patches, b.bytes = append(b.patches, patch{turn, update}), b.bytes+len(update.body)
}

func (d *delivery) patch(r *row) request {
	path := "/traces/"
	if r.TraceID != "" {
		path = "/spans/"
	}
	update := *r
	update.ID, update.StartTime, update.ProjectName = "", "", d.client.config.Project
	return request{method: http.MethodPatch, path: path + r.ID, body: encode(update), events: singleEvents}
}
