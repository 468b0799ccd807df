// Package engine applies a source's records to a store so that the tables end
// up as if each had been applied alone, in order, exactly once. It knows no SQL
// dialect, format or source.
package engine

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// Source gives records and keeps their ledger. Apart from Next, its methods are
// called for one span at a time, in order.
type Source interface {
	// Next refills the batch's In and Origin, or returns io.EOF.
	Next(ctx context.Context, b *document.Batch) error
	// Admit returns the end of the part of s that may commit with the outcomes
	// it has. With an error, the run stops once that part has.
	Admit(s Span) (to int, stop error)
	// Record writes s's rejects and the position after it in the transaction
	// that holds its rows. It must fail if another process has moved the position.
	Record(ctx context.Context, tx store.Tx, s Span) error
	// Lock waits for any commit that moves the position, and fails if that was
	// another process's. It reports whether the last span recorded, though not
	// confirmed, was committed.
	Lock(ctx context.Context, tx store.Tx) (landed bool, err error)
	// Confirm says that the last span recorded is committed.
	Confirm()
}

// Span is the records [From, To) of a batch.
type Span struct {
	*document.Batch
	From, To int
}

// Engine runs one source through one plan.
type Engine struct {
	DB      store.Beginner
	Dialect store.Dialect
	Plan    *document.Plan
	Source  Source
	Retry   Retry

	// Nested says that DB is a transaction, which commits nothing by itself.
	Nested bool
	// BulkSize is the most records in a statement, or 0.
	BulkSize int
	// PreCommit is SQL to run before each commit.
	PreCommit string

	// careful counts down the batches to screen since the database last refused a record.
	careful atomic.Int32
	// solo counts down the batches to write without guessing.
	solo atomic.Int32
	// stride is how many records the next statement should try, while isolating bad ones.
	stride int
}

// calmBatches is how long a precaution lasts.
const calmBatches = 8

// Run applies every record, or stops at the first error with all before it committed.
func (e *Engine) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	writers := e.Dialect.Writers
	if e.Nested {
		writers = 1
	}
	// Beside those being written, one batch is being read or converted.
	idle := make(chan *writer, writers+1)
	for range cap(idle) {
		idle <- &writer{Engine: e}
	}

	var running sync.WaitGroup
	var ahead []*turn
	var err error
	for err == nil {
		w := <-idle
		if err = context.Cause(ctx); err == nil {
			err = e.Source.Next(ctx, &w.batch)
		}
		if err != nil {
			break
		}
		t := newTurn(ahead, writers)
		ahead = append(ahead[max(0, len(ahead)+1-writers):], t)
		running.Go(func() {
			defer func() { idle <- w }()
			if err := w.write(ctx, t); err != nil {
				stop(err)
			} else {
				close(t.committed)
			}
		})
	}
	running.Wait()
	if cause := context.Cause(ctx); cause != nil || err == io.EOF {
		return cause
	}
	return err
}

// countDown lowers a counter that stops at zero, and reports whether it was above.
func countDown(n *atomic.Int32) bool {
	for {
		if old := n.Load(); old == 0 || n.CompareAndSwap(old, old-1) {
			return old > 0
		}
	}
}
