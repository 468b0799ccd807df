package ledger

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/store"
)

// ErrOvertaken means that another process has changed a load since this one read it.
var ErrOvertaken = errors.New("another process is working on the same load")

// Cursor moves one load forward by compare-and-swap, which shuts out every
// process that has not seen the last commit.
type Cursor struct {
	*Ledger
	unseen    bool // no other process can see the load yet, so only StoreAll need store it
	writer    int64
	committed atomic.Pointer[Load]
	recorded  *Load // in a transaction that is not known to have committed
}

// Cursor starts from a load as it is stored.
func (l *Ledger) Cursor(load Load) *Cursor {
	c := &Cursor{Ledger: l, writer: rand.Int64()}
	c.committed.Store(&load)
	return c
}

// Committed returns the load as last committed. It is safe to call at any time.
func (c *Cursor) Committed() Load { return *c.committed.Load() }

// Advance stores next in tx, in place of the committed load.
func (c *Cursor) Advance(ctx context.Context, tx store.Tx, next Load) error {
	old := c.Committed()
	next.Version, next.Writer, next.LatestAt = old.Version+1, c.writer, time.Now()
	if c.unseen {
		c.recorded = &next
		return nil
	}
	cells := next.cells()[1:]
	if next.Version > 1 && next.Settings == old.Settings && next.Replay == old.Replay && old.Writer == c.writer {
		cells = cells[:len(cells)-2] // long, and stored already
	}
	answer, err := c.query(ctx, tx, "UPDATE {loads} SET "+c.list(cells, " = ?")+" WHERE id = ? AND version = ?",
		append(argsOf(cells), store.Int(old.ID), store.Int(old.Version))...)
	if err != nil {
		return err
	} else if answer.Affected == 0 {
		return ErrOvertaken
	}
	if c.recorded = &next; next.Status == Finished && next.LoadID > 0 {
		err = c.exec(ctx, tx, "UPDATE {tables} SET last_load_id = ? WHERE target_table = ? AND last_load_id < ?",
			store.Int(next.LoadID), store.Text(next.Target), store.Int(next.LoadID))
	}
	return err
}

// Confirm says that the last Advance is committed.
func (c *Cursor) Confirm() {
	c.committed.Store(c.recorded)
	c.recorded = nil
}

// Lock takes the load's row, and reports whether an unconfirmed Advance was
// committed. A plain read could miss a commit that is still under way.
func (c *Cursor) Lock(ctx context.Context, tx store.Tx) (landed bool, err error) {
	if c.unseen {
		return false, nil
	}
	old := c.Committed()
	if err := c.exec(ctx, tx, "UPDATE {loads} SET version = version WHERE id = ?", store.Int(old.ID)); err != nil {
		return false, err
	}
	now, err := c.Current(ctx, tx)
	switch {
	case err != nil || now.ID != 0 && now.Version == old.Version:
		return false, err
	case c.recorded != nil && now.Version == c.recorded.Version && now.Writer == c.writer:
		return true, nil
	}
	return false, ErrOvertaken
}

// Current reads the load as it is stored now, or the zero Load if it is gone.
func (c *Cursor) Current(ctx context.Context, tx store.Tx) (Load, error) {
	loads, err := c.loads(ctx, tx, "id = ?", store.Int(c.Committed().ID))
	if len(loads) == 0 {
		return Load{}, err
	}
	return loads[0], err
}

// RegisterAll stores new loads of one table, which are to begin and end in tx. The caller holds the target's lock.
func (l *Ledger) RegisterAll(ctx context.Context, tx store.Tx, loads []Load) ([]*Cursor, error) {
	if err := addAll(ctx, l, tx, loadsTable, loads); err != nil {
		return nil, err
	}
	ids, err := l.newest(ctx, tx, loads[0].Target, len(loads))
	cursors := make([]*Cursor, len(ids))
	for i, id := range ids {
		loads[i].ID = id
		cursors[i] = l.Cursor(loads[i])
		cursors[i].unseen = true
	}
	return cursors, err
}

// StoreAll stores such loads anew, as they have ended.
func (l *Ledger) StoreAll(ctx context.Context, tx store.Tx, cursors []*Cursor) error {
	var loads []Load
	var ids []int64
	for _, c := range cursors {
		loads, ids = append(loads, c.Committed()), append(ids, c.Committed().ID)
	}
	if err := l.exec(ctx, tx, "DELETE FROM {loads} WHERE "+idIn(ids)); err != nil {
		return err
	}
	return addAll(ctx, l, tx, loadsTable, loads)
}
