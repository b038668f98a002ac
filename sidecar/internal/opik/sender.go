package opik

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"backstory/protocol"
)

// maxPasses bounds how often one thread is compared with the server. A further pass follows a refused id, or a
// turn that arrived out of order.
const maxPasses = 12

// savesPerPass bounds how often a long thread's progress is saved, since each save writes its whole record. What a crash
// leaves unsaved is still pending, and is found on the server.
const savesPerPass = 8

// Sender delivers threads to one destination. It keeps what it learns of the server, and is not safe for concurrent use.
//
// The ledger says which turns may need work, and the server says what is there. Every write follows a read of the
// thread, so a lost reply, a killed process and a lost ledger are all mended in the same way.
type Sender struct {
	client *Client
	ledger Ledger
	window window
	// batchBytes is halved whenever the server, or a proxy, finds a batch too large.
	batchBytes int
	// failures counts batches in a row that failed without saying why.
	failures int
	// newThreads counts the threads looked for that the ledger knew nothing of.
	newThreads int
	censuses   map[names]*census
}

// NewSender sends through client.
func NewSender(client *Client, ledger Ledger) *Sender {
	return &Sender{censuses: map[names]*census{}, client: client, ledger: ledger, window: window{clock: client.clock}, batchBytes: maxBatchBytes}
}

// Result counts the turns of a thread. Those that were held back are not counted.
type Result struct {
	Sent, Updated, Unchanged int
	Refused                  []protocol.RefusedTurn
}

// delivery is the work on one thread.
type delivery struct {
	*Sender
	thread Thread
	record Record
	// minted holds the trace ids that were chosen during this delivery.
	minted map[string]bool
	// These three are by turn id.
	created, written map[string]bool
	refused          map[string]*refusal
}

// Send returns when the thread's turns have arrived or been refused. With nothing new it makes no request.
func (s *Sender) Send(ctx context.Context, thread Thread) (Result, error) {
	record, err := s.ledger.Record(ctx, thread.ID)
	if err != nil {
		return Result{}, err
	}
	if record.Turns == nil {
		record.Turns = map[string]Entry{}
	}
	d := delivery{
		Sender: s, thread: thread, record: record,
		minted: map[string]bool{}, created: map[string]bool{}, written: map[string]bool{}, refused: map[string]*refusal{},
	}
	if !d.settled() {
		err = s.paced(ctx, d.run)
	}
	return d.result(), err
}

// paced runs work on the rate budget that all processes share.
func (s *Sender) paced(ctx context.Context, work func(context.Context) error) error {
	before, err := s.ledger.Pace(ctx)
	if err != nil {
		return err
	}
	s.client.pace = before
	err = s.client.explain(work(ctx))
	if s.client.pace != before {
		err = cmp.Or(err, s.ledger.SavePace(context.WithoutCancel(ctx), s.client.pace))
	}
	return err
}

func (d *delivery) run(ctx context.Context) error {
	var last error
	for range maxPasses {
		last = d.pass(ctx)
		switch r := refusalIn(last); {
		case r.outsideWindow():
			d.window.learn(r)
		case last != nil:
			d.queue()
			return cmp.Or(last, d.save(context.WithoutCancel(ctx)))
		case d.settled():
			return nil
		}
	}
	if last == nil {
		return nil // all has arrived, and the next sync finishes putting it in order
	}
	for _, position := range d.due() {
		d.refuse(d.thread.Turns[position], refusalIn(last))
	}
	return d.save(ctx)
}

// due leaves out the turns that were refused during this delivery.
func (d *delivery) due() []int {
	return slices.DeleteFunc(d.record.Due(d.thread), func(position int) bool { return d.refused[d.thread.Turns[position].ID] != nil })
}

func (d *delivery) settled() bool {
	return len(d.due()) == 0 && !slices.ContainsFunc(d.record.gone(d.thread), func(id string) bool { return d.refused[id] == nil })
}

// queue notes the turns that were asked for and have not arrived, so that they are seen to be waiting.
func (d *delivery) queue() {
	for _, position := range d.due() {
		d.ask(d.thread.Turns[position])
	}
}

// ask notes that a turn is wanted in Opik, and in which form.
func (d *delivery) ask(turn Turn) {
	entry := d.record.Turns[turn.ID]
	entry.State, entry.Body, entry.NoToolSpans = Pending, turn.Body, entry.NoToolSpans || d.thread.NoToolSpans
	d.record.Turns[turn.ID] = entry
}

func (d *delivery) setState(turnID string, state State) {
	entry := d.record.Turns[turnID]
	entry.State = state
	d.record.Turns[turnID] = entry
}

func (d *delivery) finish(turn Turn, state State) {
	entry := d.record.Turns[turn.ID]
	entry.State, entry.Fingerprint = state, turn.Fingerprint
	d.record.Turns[turn.ID] = entry
}

// refuse gives up on a turn for now. It stays pending when the fault may be the server's and not the turn's.
func (d *delivery) refuse(turn Turn, r *refusal) {
	d.refused[turn.ID] = r
	if r.unexplained() {
		d.setState(turn.ID, Pending)
	} else {
		d.finish(turn, Refused)
	}
}

func (d *delivery) save(ctx context.Context) error {
	return d.ledger.SaveRecord(ctx, d.thread.ID, d.record)
}

// pass compares the thread with the server once, and writes the difference.
func (d *delivery) pass(ctx context.Context) error {
	there, err := d.survey(ctx)
	if err != nil {
		return err
	}
	jobs, err := d.plan(ctx, there)
	if err != nil {
		return err
	}
	if err := d.save(ctx); err != nil {
		return err
	}
	var pending batch
	unsaved := 0
	for i, job := range jobs {
		if err := d.prepare(ctx, job, &pending); err != nil {
			return err
		}
		unsaved++
		if last := i == len(jobs)-1; last || pending.full(d.batchBytes) {
			err := d.flush(ctx, &pending)
			if err != nil || last || unsaved >= len(d.record.Turns)/savesPerPass {
				err, unsaved = errors.Join(err, d.save(context.WithoutCancel(ctx))), 0
			}
			if err != nil {
				return err
			}
			pending = batch{}
		}
	}
	return d.supersede(ctx, there)
}

func (d *delivery) result() Result {
	var result Result
	live := d.thread.turnIDs()
	for _, turn := range d.thread.Turns {
		switch r := d.refused[turn.ID]; {
		case r != nil:
			result.Refused = append(result.Refused, protocol.RefusedTurn{ChatID: d.thread.ID, TurnID: turn.ID, Reason: r.Error()})
		case turn.Hold || d.record.Turns[turn.ID].State != Sent:
		case d.created[turn.ID]:
			result.Sent++
		case d.written[turn.ID]:
			result.Updated++
		default:
			result.Unchanged++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.written)) {
		if r := d.refused[id]; !live[id] && r != nil {
			result.Refused = append(result.Refused, protocol.RefusedTurn{ChatID: d.thread.ID, TurnID: id, Reason: r.Error()})
		} else if !live[id] {
			result.Updated++
		}
	}
	return result
}
