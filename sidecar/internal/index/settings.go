package index

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/index/internal/db"
)

// Setting reads a saved choice into value, which it leaves alone if there is none.
func (x *Index) Setting(ctx context.Context, name string, value any) error {
	return readSetting(ctx, x.state, name, value)
}

// SetSetting saves a choice as JSON.
func (x *Index) SetSetting(ctx context.Context, name string, value any) error {
	return x.state.Exec(ctx, saveSetting, name, db.JSON(value))
}

// ChangeSetting reads a choice into value, calls change, and saves value, with no other process in between.
func (x *Index) ChangeSetting(ctx context.Context, name string, value any, change func() error) error {
	return x.state.WriteThrough(ctx, settingChange(ctx, name, value, change))
}

// ChangeChoices is ChangeSetting for the user's privacy choices, whose loss must not go unseen.
func (x *Index) ChangeChoices(ctx context.Context, value any, change func() error) error {
	return x.choose(ctx, settingChange(ctx, privacySetting, value, change))
}

// Choices reads what ChangeChoices saved. Lost means that damage may have dropped any choice that keeps chats on the
// machine, and that the user has yet to check.
func (x *Index) Choices(ctx context.Context, value any) (lost bool, err error) {
	if lost, err = x.choicesLost(ctx); err != nil {
		return true, err
	}
	return lost, x.Setting(ctx, privacySetting, value)
}

func settingChange(ctx context.Context, name string, value any, change func() error) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		if err := readSetting(ctx, tx, name, value); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, saveSetting, name, db.JSON(value))
		return err
	}
}

const saveSetting = `INSERT INTO settings VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2`

func readSetting(ctx context.Context, q db.Querier, name string, value any) error {
	_, err := db.Found(q.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = ?`, name).Scan(db.FromJSON(value)))
	return err
}
