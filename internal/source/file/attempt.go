package file

import (
	"context"
	"errors"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// attempt is one try at a load, from what the database says at its start.
type attempt struct {
	*Loader
	dialect  store.Dialect
	db       store.Beginner
	held     store.Tx // the one transaction, if the load is that
	report   Report
	inBundle bool
	knows    bool // the table and the ledger, from Previous
	assumes  bool // that, and that the input is new

	header []string
	load   ledger.Load // to be registered, or as it is
	look
	decision
	plan       *document.Plan
	exceptions *ledger.Exceptions
	publisher  *ledger.Publisher
}

// whole reports whether the load is one transaction.
func (a *attempt) whole() bool {
	s := &a.Settings
	return a.inBundle || s.AllOrNothing() || s.DryRun || a.Input.stream != nil && s.RunKey == "" && s.LoadID == 0
}

func (a *attempt) hold(ctx context.Context) (err error) {
	if a.held == nil {
		if a.held, err = a.Pool.Hold(ctx); err == nil {
			a.db = a.held
		}
	}
	return err
}

func (a *attempt) run(ctx context.Context) (err error) {
	if work, err := a.recognise(ctx); !work || err != nil {
		return err
	}
	wanted, err := a.survey(ctx)
	if err != nil {
		return err
	}
	created, columns := a.table == nil, wanted.Columns
	defer func() {
		if a.held != nil {
			a.held.Rollback()
		}
		if err != nil && created && a.table != nil && a.whole() {
			a.undefine(ctx)
		}
	}()
	if a.dialect.DDLCommits {
		if err := a.define(ctx, wanted); err != nil {
			return err
		}
	}
	// What a single transaction creates must go with it if it fails.
	if a.Settings.DryRun || a.whole() && len(wanted.Columns) > 0 {
		if err := a.hold(ctx); err != nil {
			return err
		}
	}
	if err := store.Transact(ctx, a.db, func(tx store.Tx) error { return a.prepare(ctx, tx, wanted) }); err != nil {
		return err
	}
	a.report.Created, a.report.Columns = created, columns
	cursor := a.ledger.Cursor(a.load)
	a.cursor.Store(cursor)

	err = a.write(ctx, cursor)
	a.report.Load = cursor.Committed()
	return a.end(ctx, err)
}

func (a *attempt) write(ctx context.Context, cursor *ledger.Cursor) error {
	s := &a.Settings
	if err := a.checkRepeatedKeys(ctx); err != nil {
		return err
	}
	if err := a.countBudget(ctx); err != nil {
		return err
	}
	reader, err := a.Input.Records(ctx, s.Reading)
	if err != nil {
		return err
	}
	skipped := newWalker(reader)
	if _, err := skipped.to(ctx, a.load.Records); err != nil {
		return err
	} else if skipped.at.Digest != a.load.Digest {
		return errors.New("the file changed while it was being read; run the same command again when it is complete")
	}
	a.Input.lastPass(s.BatchTimeout)

	e := engine.Engine{
		Dialect: a.dialect, Plan: a.plan, BulkSize: s.BulkSize, Nested: a.whole(),
		Source: &journal{
			Cursor: cursor, settings: s, reader: reader, exceptions: a.exceptions, budget: a.report.Budget,
			publisher: a.publisher, whole: a.whole(),
			limit: s.Limit(a.dialect, a.plan.Table), read: a.load.Position, ends: make(chan ledger.Position, a.dialect.Writers+1),
		},
	}
	if !e.Nested {
		e.PreCommit, e.Retry = s.PreCommit, a.retry()
	} else if err := a.hold(ctx); err != nil {
		return err
	}
	if s.Refreshes() {
		if err := store.Transact(ctx, a.db, func(tx store.Tx) error { return a.refresh(ctx, tx) }); err != nil {
			return err
		}
	}
	e.DB = a.db
	if err := e.Run(ctx); err != nil {
		return err
	}
	return e.Retry.Do(ctx, func() error { return a.finish(ctx, cursor) })
}

// finish marks the load finished, unless its last batch has. It can be repeated if its commit is in doubt.
func (a *attempt) finish(ctx context.Context, cursor *ledger.Cursor) error {
	finished := cursor.Committed()
	if finished.Status != ledger.Finished {
		finished.Status = ledger.Finished
		if err := store.Transact(ctx, a.db, func(tx store.Tx) error {
			if landed, err := cursor.Lock(ctx, tx); landed || err != nil {
				return err
			}
			return cursor.Advance(ctx, tx, finished)
		}); err != nil {
			return err
		}
		cursor.Confirm()
	}
	return a.findOpenRejects(ctx, finished)
}

func (a *attempt) findOpenRejects(ctx context.Context, load ledger.Load) error {
	if load.Rejected == 0 {
		return nil
	}
	return store.Transact(ctx, a.db, func(tx store.Tx) (err error) {
		a.report.Open, err = a.ledger.Groups(ctx, tx, ledger.RejectFilter{Filter: ledger.Filter{Load: load.ID}})
		return err
	})
}

// end commits or undoes the one transaction, and tidies up after a load that stopped.
func (a *attempt) end(ctx context.Context, err error) error {
	stop, stopped := errors.AsType[stopError](err)
	if a.held != nil {
		if a.Settings.DryRun {
			return err
		}
		if err == nil || stopped && !stop.keepNothing && !a.Settings.AllOrNothing() && a.report.Read > 0 {
			failure := a.commitHeld(ctx)
			if failure == nil {
				return err
			}
			err = failure
		}
		a.held.Rollback()
		a.report = Report{Load: a.load}
	}
	if err == nil || restarts(err) || store.IsTransient(err) || a.report.Read > 0 && !stop.keepNothing {
		return err
	}
	// A load that has done nothing should not stand in the mended command's way.
	// If this fails, the next run takes the load over instead.
	tidy, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = store.Transact(tidy, a.Pool, func(tx store.Tx) error { return a.ledger.Discard(tidy, tx, a.report.Load) })
	a.report.Tally = ledger.Tally{}
	return err
}

func (a *attempt) commitHeld(ctx context.Context) error {
	if err := engine.RunPreCommit(ctx, a.held, a.Settings.PreCommit); err != nil {
		return err
	}
	if err := a.publisher.Seal(ctx, a.held); err != nil {
		return err
	}
	return a.held.Commit(context.WithoutCancel(ctx))
}
