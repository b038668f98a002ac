package index

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	"backstory/sidecar/internal/index/internal/db"
)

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
