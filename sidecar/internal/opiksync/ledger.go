package opiksync

import (
	"context"

	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opik"
)

// ledger keeps one destination's ledger in the state file.
type ledger struct {
	store  Store
	config opik.Config
}

// lock covers every project of the workspace, since they share its rate limit.
func (l ledger) lock(ctx context.Context) (unlock func(), err error) {
	return l.store.Lock(ctx, "opik "+l.config.Server())
}

func (l ledger) Record(ctx context.Context, chatID string) (record opik.Record, err error) {
	err = l.store.ThreadRecord(ctx, l.config.Destination(), chatID, &record)
	return record, err
}

func (l ledger) SaveRecord(ctx context.Context, chatID string, record opik.Record) error {
	return l.store.SaveThreadRecord(ctx, l.config.Destination(), chatID, record)
}

func (l ledger) Pace(ctx context.Context) (pace opik.Pace, err error) {
	err = l.store.Setting(ctx, l.paceSetting(), &pace)
	return pace, err
}

func (l ledger) SavePace(ctx context.Context, pace opik.Pace) error {
	return l.store.SetSetting(ctx, l.paceSetting(), pace)
}

func (l ledger) paceSetting() string { return "opik.pace " + l.config.Server() }

func (l ledger) saveStatus(ctx context.Context, chatID string, status index.ThreadStatus) error {
	return l.store.SaveThreadStatus(ctx, l.config.Destination(), chatID, status)
}
