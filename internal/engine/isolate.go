package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// failure is why some records cannot be applied together. Of a single record, it is the verdict.
type failure struct {
	suspect int32         // the likeliest record, or store.NoRow
	fault   *record.Fault // nil if the suspect only has to be applied by itself
	undone  bool          // the database ended the transaction
}

func (f *failure) Error() string {
	if f.fault == nil {
		return "a record depends on its neighbours"
	}
	return f.fault.Message
}

// undoneError asks for a new, shorter transaction.
type undoneError struct{ retryTo int }

func (undoneError) Error() string { return "the transaction must be shorter" }

func (w *writer) bulk(most int) int {
	if w.BulkSize > 0 {
		return min(w.BulkSize, most)
	}
	return most
}

// attempt applies records as one unit: all of them get an outcome, or nothing is changed.
func (w *writer) attempt(ctx context.Context, tx store.Tx, records []int32) error {
	a := applier{ctx: ctx, tx: tx, writer: w, alone: len(records) == 1}
	apply := func(a *applier) error { return a.apply(&w.batch.Rows, records) }
	err := a.nested(apply)
	if a.mayHaveArrived(records[0], err) {
		err = a.nested(apply)
	}
	if refusal, ok := errors.AsType[*store.Refusal](err); ok { // by a deferred constraint
		return &failure{store.NoRow, w.batch.Rows.Explain(records[0], *refusal), refusal.EndsTransaction}
	}
	return err
}

// isolate applies records at their turn, and rejects those that fail by
// themselves. It returns those that are left when tx has had enough savepoints.
//
// A failed attempt is followed by a shorter one: up to the suspect and then the
// suspect alone, or half of it. Attempts grow again as they succeed, so the work
// wasted on a bad record is bounded by the distance from the one before.
func (w *writer) isolate(ctx context.Context, tx store.Tx, left []int32) ([]int32, error) {
	var (
		doomed     int  // so many of left are known to fail together
		suspect    = -1 // and this is the likeliest of them
		run        int  // records applied since the last failure
		savepoints int
		locked     bool
	)
	for len(left) > 0 {
		if savepoints == w.Dialect.Savepoints && savepoints > 0 && !w.Nested {
			return left, nil
		}
		n := w.bulk(len(left))
		switch {
		case suspect >= 0:
			n = max(1, suspect)
		case doomed > 0:
			n = max(1, doomed/2)
		case w.stride > 0:
			n = min(n, w.stride)
		}

		err := w.attempt(ctx, tx, left[:n])
		failed, ok := errors.AsType[*failure](err)
		switch {
		case err == nil:
			savepoints++
			if run += n; suspect == 0 { // it needed only to be alone
				doomed, w.stride, run = 0, 2*run, 0
			} else if doomed == 0 && w.stride > 0 && w.stride < len(w.pending) {
				w.stride *= 2
			} else if doomed == 0 {
				w.stride = 0
			}
			left, doomed, suspect = left[n:], max(0, doomed-n), max(-1, suspect-n)
			continue
		case !ok:
			return nil, err
		case n == 1 && savepoints > 0 && w.mayBeRetested(left[0], failed):
			return nil, undoneError{int(left[0])}
		case n == 1:
			w.batch.Outcomes[left[0]] = document.Outcome{Status: document.Rejected, Reason: failed.fault}
		}
		if failed.undone {
			return nil, w.afterUndo(left[:n], failed)
		}
		if !locked && w.Source != nil { // another process that is ahead would make every record fail
			if _, err := w.Source.Lock(ctx, tx); err != nil {
				return nil, err
			}
			locked = true
		}
		if failed.fault != nil {
			w.careful.Store(calmBatches)
			if !w.screens && !w.Dialect.Embedded && !w.Plan.Table.Triggers && n > 1 {
				w.screens = true
				continue
			}
		}
		if n == 1 {
			left, doomed, suspect = left[1:], 0, -1
			w.stride, run = (w.stride+2*run)/2+1, 0
		} else if doomed, suspect = n, slices.Index(left[:n], failed.suspect); w.stride == 0 {
			w.stride = 2 * (suspect + 1)
		}
	}
	return nil, nil
}

// afterUndo narrows down a record whose refusal takes the transaction with it.
func (w *writer) afterUndo(tried []int32, failed *failure) error {
	if len(tried) == 1 {
		verdict := tried[0]
		w.pending = slices.DeleteFunc(w.pending, func(record int32) bool { return record == verdict })
		return undoneError{int(verdict) + 1}
	}
	next := slices.Index(tried, failed.suspect)
	if next < 0 {
		next = len(tried) / 2
	}
	return undoneError{int(tried[max(1, next)])}
}
