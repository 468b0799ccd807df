package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/engine"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Loader loads one input.
type Loader struct {
	Pool         *handler.Pool
	LedgerSchema string
	Settings     config.Load
	Input        *Input
	// Previous, if set, is shared by loads that run one after another, with the same settings.
	Previous *Previous
	// Say tells the user of something that delays the load.
	Say func(format string, args ...any)

	cursor   atomic.Pointer[ledger.Cursor]
	spelling spellingState
}

// Previous is what a load has found. The next load of the table assumes that it still holds,
// and after a new input that its own is new too, which spares a small file most of its work.
// Registering and committing test all of that, and after any error it starts again without.
type Previous struct {
	name   string
	table  *store.Table
	ledger *ledger.Ledger
	wasNew bool
	bundle int // how many files the next may have
}

// try makes one attempt, and a second if the first has only failed on what it assumed.
func (l *Loader) try(ctx context.Context) (Report, error) {
	a := l.attempt()
	err := a.run(ctx)
	if !l.shares() {
		return a.report, err
	}
	if *l.Previous = (Previous{}); err == nil && a.plan != nil {
		*l.Previous = Previous{name: l.Settings.Table, table: a.plan.Table, ledger: a.ledger, wasNew: a.history == nil}
	} else if err == nil && a.report.AlreadyLoaded {
		*l.Previous = Previous{name: l.Settings.Table, table: a.table, ledger: a.ledger}
	} else if err != nil && a.knows && a.report.Read == 0 && !store.IsTransient(err) && ctx.Err() == nil {
		return l.try(ctx)
	}
	return a.report, err
}

// shares reports whether the load has a Previous to go by and to leave.
func (l *Loader) shares() bool {
	return l.Previous != nil && !l.Settings.DryRun && l.Input.stream == nil
}

func (l *Loader) attempt() *attempt {
	a := &attempt{Loader: l, db: l.Pool, dialect: l.Pool.Dialect()}
	if p := l.Previous; l.shares() && p.table != nil && p.name == l.Settings.Table {
		a.table, a.ledger, a.knows, a.assumes = p.table, p.ledger, true, p.wasNew
	}
	return a
}

// noted adds to a report what has been learnt of the input.
func (l *Loader) noted(report Report) Report {
	report.Notes = slices.Concat(report.Notes, l.Input.Notes(), l.spelling.notes)
	return report
}

// Report is what a load did. Its counts cover the whole load, across restarts.
type Report struct {
	ledger.Load
	AlreadyLoaded bool
	ResumedAfter  int64 // records of this load
	AppendedTo    int64 // records of earlier loads of the same file

	Created bool            // the table
	Columns []*store.Column // those created or added
	Removed int64           // rows, by a refresh
	Open    []ledger.Group  // the rejects
	Budget  int64           // how many of them still count as success
	Notes   []string
}

// Progress returns the counts that are committed so far. It is safe to call at any time.
func (l *Loader) Progress() ledger.Tally {
	if cursor := l.cursor.Load(); cursor != nil {
		return cursor.Committed().Tally
	}
	return ledger.Tally{}
}

func (l *Loader) retry() engine.Retry {
	return engine.Retry{For: l.Settings.RetryFor, Notify: func(err error, wait time.Duration) {
		l.Say("%v; trying again in %s", err, wait.Round(time.Millisecond))
	}}
}

// Run loads the input. After an error too, the report says how far the load has come.
func (l *Loader) Run(ctx context.Context) (report Report, err error) {
	var created Report
	for changes := 0; ; {
		err = l.retry().Do(ctx, func() (err error) {
			if report, err = l.try(ctx); report.Columns != nil {
				created = report
			}
			if (store.IsTransient(err) || restarts(err)) && !l.Input.repeatable() {
				return fmt.Errorf("%v; the stream cannot be read twice, so run the same command again", err) //nolint:errorlint // no longer to be retried
			}
			return err
		})
		report = l.noted(report)
		report.Created, report.Columns = created.Created, created.Columns
		if l.settlesAfter(err) {
			continue
		}
		if errors.Is(err, store.ErrSchemaChanged) {
			changes++
		} else if errors.Is(err, ledger.ErrOvertaken) {
			l.Say("%v; waiting for it", err)
			err = errors.Join(err, l.outwait(ctx))
		}
		if !restarts(err) || changes > store.MaxChanges || ctx.Err() != nil {
			return report, err
		}
	}
}

// errMoved means that the table or its history changed between the look at them and the start.
var errMoved = errors.New("another process changed the table or its history")

// restarts reports whether an error calls for starting again from what the database says now.
func restarts(err error) bool {
	return errors.Is(err, errMoved) || errors.Is(err, ledger.ErrOvertaken) || errors.Is(err, store.ErrSchemaChanged)
}

// outwait waits while another process moves the load on, so that the two do not undo each other's work.
func (l *Loader) outwait(ctx context.Context) error {
	const look, silence = 50 * time.Millisecond, 2 * time.Second
	var seen ledger.Load
	for moved := time.Now(); time.Since(moved) < silence; time.Sleep(look) {
		var now ledger.Load
		err := store.Transact(ctx, l.Pool, func(tx store.Tx) (err error) {
			now, err = l.cursor.Load().Current(ctx, tx)
			return err
		})
		if err != nil || now.Status != ledger.Unfinished {
			return ctx.Err() // the next attempt meets any other error again
		}
		if now.Version != seen.Version {
			seen, moved = now, time.Now()
		}
	}
	return nil
}
