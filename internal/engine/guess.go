package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/store"
)

// turn is a batch's place in line. The batches behind it wait on its channels.
type turn struct {
	room  *turn   // when this has committed, a connection is free
	ahead []*turn // those after it

	begun     chan struct{} // it has its connection
	begin     func()
	claims    []claim // on the keys that it may write; settled when begun
	passable  bool    // those behind it may guess; likewise
	committed chan struct{}
}

// newTurn gets in line behind the last few.
func newTurn(line []*turn, writers int) *turn {
	t := &turn{ahead: slices.Clone(line), begun: make(chan struct{}), committed: make(chan struct{})}
	t.begin = sync.OnceFunc(func() { close(t.begun) })
	if len(line) == writers {
		t.room = line[0]
	}
	return t
}

// first reports whether all batches ahead have committed.
func (t *turn) first() bool {
	t.ahead = slices.DeleteFunc(t.ahead, func(other *turn) bool {
		select {
		case <-other.committed:
			return true
		default:
			return false
		}
	})
	return len(t.ahead) == 0
}

// await waits for the turn.
func (t *turn) await(ctx context.Context) error {
	for !t.first() {
		if err := await(ctx, t.ahead[0].committed); err != nil {
			return err
		}
	}
	t.room = nil // or every turn would keep all earlier ones alive
	return nil
}

// leastPatience is how long a written guess waits for its turn, at least.
const leastPatience = 250 * time.Millisecond

// guess writes the batch before its turn, and commits it at its turn if nothing
// has gone wrong. Otherwise it leaves no trace and no error: whatever failed is
// tried again when the batch is first in line.
func (w *writer) guess(ctx context.Context, t *turn) error {
	if t.room != nil {
		if err := await(ctx, t.room.committed); err != nil {
			return err
		}
	}
	w.screens = countDown(&w.careful) && !w.Dialect.Embedded
	if w.Nested || w.Dialect.Writers == 1 || !guessable(&w.batch.Rows) {
		return nil
	}
	t.claims, t.passable = w.claims(), true
	if t.first() || countDown(&w.solo) {
		return nil
	}
	// Connections are taken in order, or a pooler could give its last one to a batch that must wait.
	for _, other := range t.ahead {
		if err := await(ctx, other.begun); err != nil || !other.passable {
			return err
		}
	}
	early, late := w.partition(t)
	tx, err := w.DB.Begin(ctx)
	if t.begin(); err != nil {
		w.solo.Store(calmBatches)
		return nil //nolint:nilerr // at its turn the batch needs no second connection
	}
	defer tx.Rollback()

	start := time.Now()
	if err = w.attemptAll(ctx, tx, early); err == nil {
		// The database cannot see this wait. If a batch ahead is waiting for a
		// row of this one, only giving up lets either go on.
		patience, cancel := context.WithTimeout(ctx, leastPatience+2*time.Since(start))
		err = t.await(patience)
		cancel()
	}
	if err == nil {
		late, err = w.isolate(ctx, tx, late)
	}
	if err != nil || len(late) > 0 {
		if w.careful.Store(calmBatches); w.screens || w.Plan.Key != nil {
			w.solo.Store(calmBatches)
		}
		w.screens = true
		return nil //nolint:nilerr // see above
	}
	if _, err = w.commit(ctx, tx, Span{&w.batch, 0, len(w.batch.Outcomes)}); store.IsTransient(err) {
		return nil
	}
	return err
}

func (w *writer) attemptAll(ctx context.Context, tx store.Tx, records []int32) (err error) {
	if len(records) == 0 {
		return nil
	}
	for part := range slices.Chunk(records, w.bulk(len(records))) {
		if err = errors.Join(ctx.Err(), w.attempt(ctx, tx, part)); err != nil {
			break
		}
	}
	return err
}
