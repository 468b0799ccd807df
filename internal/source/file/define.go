package file

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// This file is for databases in which DDL commits. There the tables are made
// before the load starts, in steps after any of which a crash does no harm.

// define creates or extends the tables that the load needs, and leaves nothing
// wanted. For a dry run it has prepare rehearse that instead.
func (a *attempt) define(ctx context.Context, wanted *store.Table) error {
	s := &a.Settings
	if a.dialect.Rehearsing = s.DryRun; s.DryRun || a.ledger != nil && len(wanted.Columns) == 0 && s.ExceptionTable == "" {
		return nil
	}
	err := store.Transact(ctx, a.db, func(tx store.Tx) (err error) {
		// A mistake in the command must show while nothing has been changed.
		if a.plan, err = s.Bind(ctx, tx, store.Imagine(a.table, wanted), a.header, a.dialect); err != nil {
			return err
		}
		if err := a.checkTables(ctx, tx); err != nil {
			return err
		}
		if a.ledger, err = ledger.Ensure(ctx, tx, a.dialect, a.LedgerSchema); err != nil || a.table != nil {
			return err
		}
		return a.forgetMissing(ctx, tx, wanted.Name)
	})
	if err != nil {
		return err
	}
	return store.Transact(ctx, a.db, func(tx store.Tx) error {
		table, err := store.Extend(ctx, tx, a.dialect, a.table, wanted)
		if err != nil {
			return err
		}
		if a.table, wanted.Columns = table, nil; s.ExceptionTable != "" {
			_, err = ledger.OpenExceptions(ctx, tx, a.dialect, store.ParseName(s.ExceptionTable), table)
		}
		return err
	})
}

// forgetMissing ends the history of a table that is gone. Once it is there again, nothing would show that it was.
func (a *attempt) forgetMissing(ctx context.Context, tx store.Tx, name store.Name) error {
	name.Schema = cmp.Or(name.Schema, a.dialect.Schema)
	target := a.ledger.Target(name)
	for _, target := range slices.Compact([]string{target, strings.ToLower(target)}) { // the server may fold the name
		if err := a.ledger.ClaimTarget(ctx, tx, target); err != nil {
			return err
		}
		if table, err := tx.Describe(ctx, a.ledger.Table(target)); err != nil || table != nil {
			return cmp.Or(err, errMoved)
		}
		if _, _, err := a.ledger.Forget(ctx, tx, target, 0); err != nil {
			return err
		}
	}
	return nil
}

// undefine drops the table that was made for a transaction that failed, unless
// someone has come to use it. If that cannot be done, it stays, empty.
func (a *attempt) undefine(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	target, table := a.ledger.Target(a.table.Name), a.dialect.Table(a.table.Name)
	_ = store.Transact(ctx, a.Pool, func(tx store.Tx) error {
		if err := a.ledger.ClaimTarget(ctx, tx, target); err != nil {
			return err
		}
		if loads, err := a.ledger.Loads(ctx, tx, ledger.Filter{Target: target}, 1); err != nil || len(loads) > 0 {
			return err
		}
		// On a second connection, since DDL on this one would give up the lock first.
		return store.Transact(ctx, a.Pool, func(other store.Tx) error {
			empty, err := a.tableIsEmpty(ctx, other)
			if empty {
				_, err = other.Query(ctx, "DROP TABLE "+table)
			}
			return err
		})
	})
}
