package opik

import (
	"context"
	"net/http"
	"slices"
)

const (
	maxBatchRows  = 1000
	maxBatchBytes = 4_000_000
	minBatchBytes = 64_000
	// maxFailures is enough halvings to find one bad row in a full batch. More failures in a row are an outage.
	maxFailures = 12
)

// batch is the writes for some whole turns.
type batch struct {
	turns         []Turn
	deletes       []string
	traces, spans []item
	patches       []patch
	bytes         int
	// failed holds the ids of rows that were refused, or that hang on one that was.
	failed map[string]bool
}

type item struct {
	turn                  Turn
	id, traceID, parentID string
	body                  []byte
	shrunk                bool
}

type patch struct {
	turn    Turn
	request request
}

func (b *batch) add(turn Turn, r *row) {
	added := item{turn: turn, id: r.ID, traceID: r.TraceID, parentID: r.ParentSpanID, body: encode(r)}
	if r.TraceID == "" {
		b.traces = append(b.traces, added)
	} else {
		b.spans = append(b.spans, added)
	}
	b.bytes += len(added.body)
}

// full leaves room for the next turn's spans, so that they rarely need a request of their own.
func (b *batch) full(maxBytes int) bool {
	return len(b.spans)+len(b.patches) >= maxBatchRows*9/10 || b.bytes >= maxBytes*9/10
}

// flush sends traces before spans, so that no span is left without its trace, and marks the turns that arrived.
func (d *delivery) flush(ctx context.Context, b *batch) error {
	b.failed = map[string]bool{}
	if err := d.client.deleteTraces(ctx, b.deletes); err != nil {
		return err
	}
	if err := d.create(ctx, b, "traces", b.traces); err != nil {
		return err
	}
	if err := d.create(ctx, b, "spans", b.spans); err != nil {
		return err
	}
	for _, patch := range b.patches {
		err := d.client.call(ctx, patch.request, nil)
		if r := refusalIn(err); r.aboutRows() || r.status == http.StatusNotFound {
			d.refuse(patch.turn, r)
		} else if err != nil {
			return err
		}
	}
	for _, turn := range b.turns {
		if d.refused[turn.ID] == nil {
			d.finish(turn, Sent)
		}
	}
	return nil
}

// create sends items in order, in as many requests as the limits ask for.
func (d *delivery) create(ctx context.Context, b *batch, kind string, items []item) error {
	for {
		if items = b.withoutFailed(items); len(items) == 0 {
			return nil
		}
		count, size := 1, len(items[0].body)
		for count < min(len(items), maxBatchRows) && size+len(items[count].body) <= d.batchBytes {
			size += len(items[count].body) + 1
			count++
		}
		if err := d.post(ctx, b, kind, items[:count]); err != nil {
			return err
		}
		items = items[count:]
	}
}

// post sends one request. One bad row fails them all, so a refused request is halved until that row stands alone.
func (d *delivery) post(ctx context.Context, b *batch, kind string, items []item) error {
	body := batchBody(kind, items)
	err := d.client.call(ctx, request{method: http.MethodPost, path: "/" + kind + "/batch", body: body, events: len(items), once: d.failures > 0}, nil)
	r := refusalIn(err)
	switch {
	case err == nil:
		d.failures = 0
		return nil
	case r.outsideWindow():
		return err
	case r.unexplained() && d.failures < maxFailures:
		d.failures++
	case !r.aboutRows():
		return err
	}
	tooLarge := r.status == http.StatusRequestEntityTooLarge
	if tooLarge {
		d.batchBytes = max(min(d.batchBytes, len(body)/2), minBatchBytes)
	}
	switch first := items[0]; {
	case len(items) > 1:
		if err := d.create(ctx, b, kind, items[:len(items)/2]); err != nil {
			return err
		}
		return d.create(ctx, b, kind, items[len(items)/2:])
	case tooLarge && !first.shrunk:
		first.body, first.shrunk = shrink(first.body), true
		return d.post(ctx, b, kind, []item{first})
	default:
		b.failed[first.id] = true
		d.refuse(first.turn, r)
		return nil
	}
}

func batchBody(kind string, items []item) []byte {
	body := []byte(`{"` + kind + `":[`)
	for _, item := range items {
		body = append(append(body, item.body...), ',')
	}
	return append(body[:len(body)-1], "]}"...)
}

func (b *batch) withoutFailed(items []item) []item {
	if len(b.failed) == 0 {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item item) bool {
		if b.failed[item.traceID] || b.failed[item.parentID] {
			b.failed[item.id] = true
		}
		return b.failed[item.id]
	})
}

// aboutRows reports whether the server objects to what was sent, and not to us or to the moment.
func (r *refusal) aboutRows() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, r.status)
}

// unexplained reports a failure that one row may have caused, or an outage: a crash, or a firewall's page.
func (r *refusal) unexplained() bool {
	return r.status == http.StatusInternalServerError || r.status == http.StatusForbidden && r.message == ""
}
