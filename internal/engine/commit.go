package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// writer takes one batch at a time from its records to their commit.
type writer struct {
	*Engine
	batch   document.Batch
	pending []int32 // the records that only the database can judge
	done    int     // how many records are committed
	unsure  *Span   // sent to commit, with no answer
	stop    error   // why the run ends after unsure
	screens bool
	keys    keySet // memory for whatever needs one within a call
}

func (w *writer) write(ctx context.Context, t *turn) error {
	w.Plan.Convert(&w.batch)
	w.start()
	err := w.guess(ctx, t)
	if err == nil {
		err = t.await(ctx)
	}
	for err == nil && w.done < len(w.batch.Outcomes) {
		err = w.Retry.Do(ctx, func() error { return w.commitSome(ctx, t) })
	}
	return err
}

// start readies a converted batch.
func (w *writer) start() {
	w.pending, w.done, w.unsure, w.stop = w.pending[:0], 0, nil, nil
	for i, outcome := range w.batch.Outcomes {
		if outcome.Status == document.Pending {
			w.pending = append(w.pending, int32(i))
		}
	}
}

// between returns the pending records in [from, to).
func (w *writer) between(from, to int) []int32 {
	first, _ := slices.BinarySearch(w.pending, int32(from))
	last, _ := slices.BinarySearch(w.pending, int32(to))
	return w.pending[first:last]
}

// commitSome commits the next records of a batch that is first in line: all of
// them, unless bad ones make a shorter transaction better.
func (w *writer) commitSome(ctx context.Context, t *turn) error {
	to := len(w.batch.Outcomes)
	for {
		shorter, err := w.commitUpTo(ctx, t, to)
		if err != nil || shorter == 0 {
			return err
		}
		to = shorter
	}
}

// commitUpTo is one transaction. If it had to be undone, it returns where the next should end.
func (w *writer) commitUpTo(ctx context.Context, t *turn, to int) (shorter int, err error) {
	tx, err := w.DB.Begin(ctx)
	if t.begin(); err != nil {
		return 0, err
	}
	defer tx.Rollback()

	if w.unsure != nil {
		landed, err := w.Source.Lock(ctx, tx)
		if err != nil {
			return 0, err
		} else if landed {
			return 0, w.confirm()
		}
		w.unsure = nil
	}
	left, err := w.isolate(ctx, tx, w.between(w.done, to))
	if undone, ok := errors.AsType[undoneError](err); ok {
		return undone.retryTo, nil
	} else if err != nil {
		return 0, err
	} else if len(left) > 0 {
		to = int(left[0])
	}
	return w.commit(ctx, tx, Span{&w.batch, w.done, to})
}

// commit commits a span whose rows tx holds, unless the source admits only a shorter one.
func (w *writer) commit(ctx context.Context, tx store.Tx, s Span) (shorter int, err error) {
	admitted, stop := w.Source.Admit(s)
	if admitted == s.From {
		return 0, stop
	} else if admitted < s.To {
		return admitted, nil
	}
	// A record may have been rejected only because the plan is older than a table that nothing was written to.
	if err := w.Plan.Watch(ctx, tx); err != nil {
		return 0, err
	}
	if err := w.Source.Record(ctx, tx, s); err != nil {
		return 0, err
	}
	if err := RunPreCommit(ctx, tx, w.PreCommit); err != nil {
		return 0, err
	}
	// An interrupt must not make the outcome unknown.
	w.unsure, w.stop = &s, stop
	if err := tx.Commit(context.WithoutCancel(ctx)); err != nil {
		return 0, err
	}
	return 0, w.confirm()
}

func (w *writer) confirm() error {
	w.Source.Confirm()
	w.done, w.unsure = w.unsure.To, nil
	return w.stop
}

// RunPreCommit runs the user's SQL, if there is any. Its errors are no record's fault.
func RunPreCommit(ctx context.Context, tx store.Tx, sql string) error {
	if sql == "" {
		return nil
	}
	_, err := tx.Query(ctx, sql)
	if err != nil && !store.IsTransient(err) && ctx.Err() == nil {
		return fmt.Errorf("--pre-commit failed, so its transaction was undone: %v", err) //nolint:errorlint // must not pass for a refusal
	}
	return err
}
