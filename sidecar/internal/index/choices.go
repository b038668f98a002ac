package index

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

const (
	// choicesMarker is a file beside the state file, which cannot itself tell what it has lost. It has a hash of each
	// choice that keeps chats on the machine. Format 1 left it empty.
	choicesMarker      = "choices-made"
	privacySetting     = "privacy"
	choicesLostSetting = "choicesLost"
	choicesLock        = "choices"
)

// choiceTables hold what the user kept back, and the checkouts by which a local-only repository is known.
var choiceTables = []string{"settings", "attach_choices", "checkouts", "opik_excluded", "forgotten", "manual_links"}

func choiceHash(choice string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(choice)))[:16] }

func choiceHashes(ctx context.Context, q db.Querier) ([]string, error) {
	choices, err := db.Column[string](ctx, q, `SELECT name || value FROM settings WHERE name = ?
		UNION ALL SELECT 'excluded' || chat_id FROM opik_excluded UNION ALL SELECT 'forgotten' || chat_id FROM forgotten`, privacySetting)
	return lists.Map(choices, choiceHash), err
}

// missesChoices reports whether the marker lists a choice that the state file lacks.
func (x *Index) missesChoices(ctx context.Context, q db.Querier) (bool, error) {
	marked, err := robustio.ReadFile(filepath.Join(x.dir, choicesMarker))
	if len(marked) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return false, nil
	}
	saved, unread := choiceHashes(ctx, q)
	return len(lists.Without(strings.Fields(string(marked)), saved)) > 0, errors.Join(err, unread)
}

func (x *Index) markChoices(hashes []string) error {
	path := filepath.Join(x.dir, choicesMarker)
	if err := os.WriteFile(path+draftSuffix, []byte(strings.Join(hashes, "\n")), 0o600); err != nil {
		return explainWrite(x.dir, err)
	}
	return robustio.Rename(path+draftSuffix, path) // Windows refuses while another process reads it
}

// choose saves a change to the choices. At every moment the marker lists only what is saved, so a crash raises no alarm.
func (x *Index) choose(ctx context.Context, change func(*sql.Tx) error) error {
	unlock, err := x.Lock(ctx, choicesLock)
	if err != nil {
		return err
	}
	defer unlock()
	var after []string
	if err := x.state.WriteThrough(ctx, func(tx *sql.Tx) error {
		before, err := x.choicesBeforeChange(ctx, tx)
		if err == nil {
			err = change(tx)
		}
		if err == nil {
			after, err = choiceHashes(ctx, tx)
		}
		if err != nil {
			return err
		}
		return x.markChoices(lists.Without(before, lists.Without(before, after)))
	}); err != nil {
		return err
	}
	return x.markChoices(after)
}

func (x *Index) chooseBy(ctx context.Context, statement string, args ...any) error {
	return x.choose(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// GuardChoices goes with a choice that the marker does not list, such as an unticked turn. From then on, a repair that
// loses rows counts as a loss of choices.
func (x *Index) GuardChoices(ctx context.Context) error {
	if exists(filepath.Join(x.dir, choicesMarker)) {
		return nil
	}
	return x.choose(ctx, func(*sql.Tx) error { return nil })
}

// choicesBeforeChange notes a loss that only the marker shows, since that is about to be written anew.
func (x *Index) choicesBeforeChange(ctx context.Context, tx *sql.Tx) ([]string, error) {
	if err := verifyChoices(ctx, tx); err != nil {
		return nil, err
	}
	missing, err := x.missesChoices(ctx, tx)
	if err == nil && missing {
		err = noteLostChoices(ctx, tx)
	}
	if err != nil {
		return nil, err
	}
	return choiceHashes(ctx, tx)
}

// choicesLost fails if the file needs a repair.
func (x *Index) choicesLost(ctx context.Context) (lost bool, err error) {
	if err := verifyChoices(ctx, x.state); err != nil {
		return true, err
	}
	if err := x.Setting(ctx, choicesLostSetting, &lost); lost || err != nil {
		return true, err
	}
	if missing, err := x.missesChoices(ctx, x.state); !missing && err == nil {
		return false, nil
	}
	// Another process may have been between the two files.
	unlock, err := x.Lock(ctx, choicesLock)
	if err != nil {
		return true, err
	}
	defer unlock()
	return x.missesChoices(ctx, x.state)
}

// ChoicesChecked says that the user has checked the choices after a loss.
func (x *Index) ChoicesChecked(ctx context.Context) error {
	return x.chooseBy(ctx, `DELETE FROM settings WHERE name = ?`, choicesLostSetting)
}

func noteLostChoices(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, saveSetting, choicesLostSetting, db.JSON(true))
	return err
}

// verifyChoices finds the damage that a query passes over in silence: SQLite reads a zeroed row as an empty one.
func verifyChoices(ctx context.Context, q db.Querier) error {
	for _, table := range choiceTables {
		if err := cmp.Or(verifyPages(ctx, q, table), verifyJSON(ctx, q, table)); err != nil {
			return err
		}
	}
	return nil
}
