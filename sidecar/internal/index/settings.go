package index

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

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
	return x.state.Write(ctx, func(tx *sql.Tx) error {
		if err := readSetting(ctx, tx, name, value); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, saveSetting, name, db.JSON(value))
		return err
	})
}

const saveSetting = `INSERT INTO settings VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2`

func readSetting(ctx context.Context, q db.Querier, name string, value any) error {
	_, err := db.Found(q.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = ?`, name).Scan(db.FromJSON(value)))
	return err
}

const (
	// choicesMarker is an empty file beside the state file, which cannot itself tell what it has lost.
	choicesMarker      = "choices-made"
	choicesLostSetting = "choicesLost"
)

// GuardChoices comes before the saving of a choice that keeps chats on the machine.
func (x *Index) GuardChoices() error {
	return os.WriteFile(filepath.Join(x.dir, choicesMarker), nil, 0o600)
}

// ChoicesLost reports whether a repair may have lost such a choice, and the user has yet to check.
func (x *Index) ChoicesLost(ctx context.Context) (lost bool, err error) {
	err = x.Setting(ctx, choicesLostSetting, &lost)
	return lost, err
}

// ChoicesChecked ends ChoicesLost.
func (x *Index) ChoicesChecked(ctx context.Context) error {
	return x.state.Exec(ctx, `DELETE FROM settings WHERE name = ?`, choicesLostSetting)
}

func (x *Index) noteLostChoices(ctx context.Context, tx *sql.Tx) error {
	if !exists(filepath.Join(x.dir, choicesMarker)) {
		return nil
	}
	_, err := tx.ExecContext(ctx, saveSetting, choicesLostSetting, db.JSON(true))
	return err
}
