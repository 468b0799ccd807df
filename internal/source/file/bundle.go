package file

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// MaxBundle keeps the nested transactions of a bundle, two for each file, within what PostgreSQL likes.
const MaxBundle = 24

// Bundle loads some of the first inputs in one transaction, and returns their reports. It takes
// only small files that are new, like each other, and follow a new one. It is a guess: if
// anything is amiss it returns none, and the first must be loaded by itself, which says why.
func Bundle(ctx context.Context, loaders []*Loader) (reports []Report) {
	previous := loaders[0].Previous
	var attempts []*attempt
	for _, l := range loaders[:min(len(loaders), max(2, previous.bundle))] {
		a := l.bundled(ctx)
		if a == nil || !a.joins(attempts) {
			break
		}
		attempts = append(attempts, a)
	}
	// Bundles grow as they succeed, so that little is wasted where they do not.
	if previous.bundle = 0; len(attempts) < 2 || writeBundle(ctx, attempts) != nil {
		return nil
	}
	previous.bundle = min(2*len(attempts), MaxBundle)
	for _, a := range attempts {
		reports = append(reports, a.noted(a.report))
	}
	return reports
}

// bundled returns an attempt that needs only to be registered and written, or nil.
func (l *Loader) bundled(ctx context.Context) *attempt {
	a, s := l.attempt(), &l.Settings
	if !a.assumes || a.whole() || s.LoadIDColumn != "" || l.Input.Size > firstBatch {
		return nil
	}
	if empty, err := a.describeInput(ctx); empty || err != nil {
		return nil
	}
	a.inBundle = true
	wanted, err := a.survey(ctx)
	settings, _ := json.Marshal(s) // as it is for every load
	if a.load.Target, a.load.Settings = a.ledger.Target(a.table.Name), string(settings); err != nil || len(wanted.Columns) > 0 {
		return nil
	}
	return a
}

// joins reports whether one plan serves a and the others, none of which would be in its history.
func (a *attempt) joins(others []*attempt) bool {
	return !slices.ContainsFunc(others, func(other *attempt) bool {
		return other.load.Name == a.load.Name || other.load.First == a.load.First ||
			other.load.Settings != a.load.Settings || !slices.Equal(other.header, a.header)
	})
}

var errNotNew = errors.New("a file of the bundle has a history")

func writeBundle(ctx context.Context, attempts []*attempt) error {
	first := attempts[0]
	tx, err := first.Pool.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	cursors, err := registerBundle(ctx, tx, attempts)
	for i, a := range attempts {
		if err != nil {
			return err
		}
		a.load = cursors[i].Committed()
		a.held, a.db, a.plan, a.publisher, a.exceptions = tx, tx, first.plan, first.publisher, first.exceptions
		err = a.write(ctx, cursors[i])
		a.report.Load = cursors[i].Committed()
	}
	if err == nil {
		err = first.ledger.StoreAll(ctx, tx, cursors)
	}
	if err != nil {
		return err
	}
	return first.commitHeld(ctx)
}

func registerBundle(ctx context.Context, tx store.Tx, attempts []*attempt) ([]*ledger.Cursor, error) {
	first, loads := attempts[0], make([]ledger.Load, len(attempts))
	for i, a := range attempts {
		loads[i] = a.load
	}
	if err := first.ledger.ClaimTarget(ctx, tx, first.load.Target); err != nil {
		return nil, err
	}
	if known, err := first.ledger.KnowsAny(ctx, tx, loads); known || err != nil {
		return nil, errors.Join(err, errNotNew)
	}
	if err := first.checkNotEmptied(ctx, tx); err != nil {
		return nil, err
	}
	if err := first.bind(ctx, tx, first.table); err != nil {
		return nil, err
	}
	return first.ledger.RegisterAll(ctx, tx, loads)
}
