package ledger

import (
	"context"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// ModeChange is a row of rowdock_modes: the last change of a source's processing mode.
type ModeChange struct {
	ID        int64 `json:"-"`
	Source    string
	Mode      string // empty if it was cleared
	ChangedAt time.Time
}

func (m *ModeChange) cells() []cell {
	return []cell{
		intCell("id", &m.ID), textCell("source", shortText, &m.Source), textCell("mode", value.Type{}, &m.Mode), timeCell("changed_at", &m.ChangedAt),
	}
}

// Modes returns the last change for each source that has had one.
func (l *Ledger) Modes(ctx context.Context, tx store.Tx) ([]ModeChange, error) {
	return selectAll[ModeChange](ctx, l, tx, "{modes}")
}

// ChangeMode stores a change, unless a newer one is there.
func (l *Ledger) ChangeMode(ctx context.Context, tx store.Tx, change ModeChange) error {
	source, at := store.Text(change.Source), store.Instant(change.ChangedAt)
	n, err := l.number(ctx, tx, "SELECT count(*) FROM {modes} WHERE source = ?", source)
	if err != nil {
		return err
	} else if n == 0 {
		return l.insert(ctx, tx, "{modes}", change.cells()[1:])
	}
	return l.exec(ctx, tx, "UPDATE {modes} SET mode = ?, changed_at = ? WHERE source = ? AND changed_at < ?", store.Text(change.Mode), at, source, at)
}
