package linkdb

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
)

// decodedCheckout spares decoding a row again: all are read for each repository that is new, and few have changed.
type decodedCheckout struct {
	facts string
	Checkout
}

// savedCheckouts returns copies, which the caller may change.
func (s *Store) savedCheckouts(ctx context.Context, clause string, args ...any) (all Checkouts, err error) {
	var id, repo int64
	var facts sql.RawBytes
	var damage error
	err = db.EachRow(ctx, s.state, []any{&id, &repo, &facts}, func() {
		c, err := s.decodeCheckout(id, facts)
		c.ID, c.Repo = id, repo
		c.Former, c.KnownCommits, c.Head.Seen = slices.Clone(c.Former), slices.Clone(c.KnownCommits), slices.Clone(c.Head.Seen)
		all, damage = append(all, &c), cmp.Or(damage, err)
	}, `SELECT id, repo_id, facts FROM checkouts `+clause, args...)
	return all, cmp.Or(damage, err)
}

func (s *Store) decodeCheckout(id int64, facts []byte) (Checkout, error) {
	if known, ok := s.decoded.Load(id); ok && known.(*decodedCheckout).facts == string(facts) {
		return known.(*decodedCheckout).Checkout, nil
	}
	decoded := &decodedCheckout{facts: string(facts)}
	err := db.FromJSON(&decoded.Checkout).Scan(decoded.facts)
	if err == nil {
		s.decoded.Store(id, decoded)
	}
	return decoded.Checkout, err
}
