package engine

import (
	"context"
	"errors"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// Step is the memory for one batch, for a caller that decides by itself what
// commits together, and keeps its own ledger.
type Step struct{ w writer }

// Batch returns the batch, to be filled and converted.
func (s *Step) Batch() *document.Batch { return &s.w.batch }

// ErrUndone means that the database refused a record by ending the whole transaction.
var ErrUndone = errors.New("a ROLLBACK in one of the table's triggers or conflict clauses undid the whole transaction; change it to ABORT")

// Apply gives each pending record of the step its effect in tx, or its reason.
// The engine must be Nested, and needs no DB or Source.
func (e *Engine) Apply(ctx context.Context, tx store.Tx, s *Step) error {
	w := &s.w
	w.Engine = e
	w.start()
	w.screens = countDown(&e.careful) && !e.Dialect.Embedded
	_, err := w.isolate(ctx, tx, w.pending)
	if _, undone := errors.AsType[undoneError](err); undone {
		return ErrUndone
	}
	if err != nil {
		return err
	}
	// A record may have been rejected only because the plan is older than a table that nothing was written to.
	return e.Plan.Watch(ctx, tx)
}
