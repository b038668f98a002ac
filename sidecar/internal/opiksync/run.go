package opiksync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/outbound"
)

// syncRun sends chats to one destination, one at a time, so that memory follows the largest chat and not their number.
type syncRun struct {
	*Syncer
	ledger ledger
	sender *opik.Sender
	// named means that the user named each chat, which lets a removed one leave.
	named bool
	// recheck doubts what the ledger says has arrived.
	recheck bool
	// noToolSpans spares the quota.
	noToolSpans bool
	// halted, when set, is why nothing is sent: chats with something due are only marked.
	halted error
	// remotes are by checkout.
	remotes map[string]string
	// batch is the Gate for all of the run.
	batch *outbound.Gate
}

// holdBack may mark turns to keep back, and reports whether any of them waits only for its end.
type holdBack func(*outgoing) (unfinished bool)

// send delivers one chat, unless it may not leave, and records how that went.
//
// The chat is taken from the archive under the lock, so that a slow process never undoes the work of a quick one.
// The lock is let go between chats, so that a long back-fill does not shut others out.
func (r *syncRun) send(ctx context.Context, id string, hold holdBack) (result opik.Result, skipped bool, err error) {
	unlock, err := r.ledger.lock(ctx)
	if err != nil {
		return result, false, err
	}
	defer unlock()
	out, err := r.open(ctx, id)
	if out == nil {
		return result, true, err
	}
	if r.recheck {
		if err := r.ledger.SaveRecord(ctx, id, out.record); err != nil {
			return result, false, err
		}
	}
	if hold == nil {
		if err := r.ledger.noteAsked(ctx, id); err != nil {
			return result, false, err
		}
	}
	unfinished := hold != nil && hold(out)
	if r.halted == nil {
		result, err = r.sender.Send(ctx, out.thread)
	} else if !out.record.Settled(out.thread) {
		err = r.halted
	}
	return result, false, cmp.Or(err, r.saveOutcome(context.WithoutCancel(ctx), out, result, unfinished, err))
}

// open returns nil for a chat that may not leave, or that has just been forgotten.
func (r *syncRun) open(ctx context.Context, id string) (*outgoing, error) {
	rows, err := r.Store.Rows(ctx, []string{id})
	if len(rows) == 0 || rows[0].Removed && !r.named {
		return nil, err
	}
	if excluded, err := r.Store.Excluded(ctx, []string{id}); err != nil || len(excluded) > 0 {
		return nil, err
	}
	out, err := r.load(ctx, rows[0])
	if outbound.IsWithheld(err) {
		return nil, nil
	}
	return out, err
}

func (r *syncRun) saveOutcome(ctx context.Context, out *outgoing, result opik.Result, unfinished bool, failure error) error {
	record, err := r.ledger.Record(ctx, out.thread.ID)
	if err != nil {
		return err
	}
	refused, unsent := 0, 0
	for _, turn := range out.thread.Turns {
		switch entry := record.Turns[turn.ID]; {
		case entry.State == opik.Refused:
			refused++
		case entry.State == "", turn.Hold && (entry.State != opik.Sent || cmp.Or(entry.Body, turn.Body) != turn.Body):
			unsent++
		}
	}
	status := index.ThreadStatus{Arrived: record.Arrived(), Content: out.facts.content}
	switch {
	case failure != nil:
		status.State, status.Reason = describeFailure(failure)
	case refused > 0 || len(result.Refused) > 0:
		// The server's own words are left out, since they may quote the chat.
		status.State = protocol.SyncFailed
		status.Reason = fmt.Sprintf("Opik refused %s. Sync the chat to try again and see why.", english.Plural(max(refused, len(result.Refused)), "turn", ""))
	case unfinished:
		status.State, status.Reason = protocol.SyncWaiting, "The last turn is sent when it has finished."
	case !status.Arrived:
	case unsent > 0:
		status.State, status.Reason = protocol.SyncSynced, "Turns from when automatic sync was off, or the chat was excluded, are not in Opik. Sync the chat to send them."
	default:
		status.State = protocol.SyncSynced
	}
	if failure == nil && !unfinished && record.Settled(withRefusedHeld(out.thread, record)) {
		status.Seen = out.facts.signature()
	}
	return r.ledger.saveStatus(ctx, out.thread.ID, status)
}

// withRefusedHeld keeps back the turns that the server has refused as they are now.
func withRefusedHeld(thread opik.Thread, record opik.Record) opik.Thread {
	thread.Turns = lists.Map(thread.Turns, func(turn opik.Turn) opik.Turn {
		entry := record.Turns[turn.ID]
		turn.Hold = turn.Hold || entry.State == opik.Refused && entry.Fingerprint == turn.Fingerprint
		return turn
	})
	return thread
}

// describeFailure says `waiting` for what passes with time, and `failed` for what needs the user.
func describeFailure(err error) (protocol.SyncState, string) {
	if errors.Is(err, context.Canceled) {
		return protocol.SyncWaiting, "The sync was stopped."
	}
	switch protocol.AsProblem(err).Kind {
	case protocol.ProblemNetwork:
		return protocol.SyncWaiting, "Opik could not be reached, or was busy."
	case protocol.ProblemOpikQuota:
		return protocol.SyncWaiting, "The Opik workspace has used up its monthly quota of spans."
	case protocol.ProblemOpikKey:
		return protocol.SyncFailed, "Opik did not accept the API key. Connect to Opik again."
	default:
		return protocol.SyncFailed, "The sync failed. Sync the chat to try again and see why."
	}
}
