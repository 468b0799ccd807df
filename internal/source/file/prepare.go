package file

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// survey returns the table to create, or the columns to add to the one that exists.
func (a *attempt) survey(ctx context.Context) (*store.Table, error) {
	s := &a.Settings
	wanted := &store.Table{Name: store.ParseName(s.Table)}
	if a.table != nil {
		if err := a.settle(ctx); err != nil || s.Extra != document.ExtraAdd {
			return wanted, err
		}
	}
	reader, err := a.Input.Records(ctx, s.Reading)
	if err != nil {
		return nil, err
	}
	found, err := s.Survey(ctx, reader, cmp.Or(a.table, wanted), a.dialect)
	a.spelling.notes = append(a.spelling.notes, found.Notes...)
	if wanted.Columns = found.Columns; err != nil || a.table != nil {
		return wanted, err
	}
	return s.NewTable(wanted.Name, found.Columns, a.dialect)
}

// prepare makes the tables ready and registers the load, under the table's lock.
// If anything is wrong with the command, tx leaves no trace.
func (a *attempt) prepare(ctx context.Context, tx store.Tx, wanted *store.Table) (err error) {
	if a.ledger == nil {
		if a.ledger, err = ledger.Ensure(ctx, tx, a.dialect, a.LedgerSchema); err != nil {
			return err
		}
	}
	name := wanted.Name
	if a.table != nil {
		name = a.table.Name
	}
	target := a.ledger.Target(name)
	if err := a.ledger.ClaimTarget(ctx, tx, target); err != nil {
		return err
	}
	known := a.table // a commit notices if it has changed
	if len(wanted.Columns) > 0 {
		known = nil
	}
	now, err := a.lookAt(ctx, tx, known)
	if err != nil {
		return err
	} else if !a.unchanged(now) {
		return errMoved
	}
	if a.assumes {
		if err := a.checkNotEmptied(ctx, tx); err != nil {
			return err
		}
	}

	table, err := store.Extend(ctx, tx, a.dialect, now.table, wanted)
	if err != nil {
		return err
	}
	if a.load.Target = a.ledger.Target(table.Name); a.table == nil { // the history is of a table that is gone
		if a.load.Target != target { // it was created in another schema than the ledger's
			if err := a.ledger.ClaimTarget(ctx, tx, a.load.Target); err != nil {
				return err
			}
		}
		if _, _, err := a.ledger.Forget(ctx, tx, a.load.Target, 0); err != nil {
			return err
		}
	}
	if err := a.bind(ctx, tx, table); err != nil {
		return err
	}
	return a.register(ctx, tx, now.blank)
}

// bind makes the plan, and finds what else the load writes to.
func (a *attempt) bind(ctx context.Context, tx store.Tx, table *store.Table) (err error) {
	s := &a.Settings
	if a.plan, err = s.Bind(ctx, tx, table, a.header, a.dialect); err != nil {
		return err
	}
	if err := a.checkTables(ctx, tx); err != nil {
		return err
	}
	if a.publisher, err = a.ledger.Publisher(ctx, tx, a.plan, ledger.NewWriter()); err == nil && s.ExceptionTable != "" {
		a.exceptions, err = ledger.OpenExceptions(ctx, tx, a.dialect, store.ParseName(s.ExceptionTable), table)
	}
	return err
}

func (a *attempt) checkTables(ctx context.Context, tx store.Tx) (err error) {
	tree := a.plan.Tree()
	for _, p := range tree {
		name := p.Table.Name.Table
		if p.Table.Volatile && !a.whole() {
			return document.Mistaken(name, "%s is unlogged or foreign, so a crash could lose rows that the ledger counts as written; "+
				"make it a logged table, or load it in one transaction with --atomic", name)
		}
		if p.Table.Unfit != "" {
			return document.Mistaken(name, "%s", p.Table.Unfit)
		}
		cascades := p.Table.Cascades
		if a.dialect.Cascades != nil && a.Settings.Refreshes() {
			if cascades, err = a.dialect.Cascades(ctx, tx, p.Table.Name); err != nil {
				return err
			}
		}
		for _, other := range cascades {
			if a.Settings.Refreshes() && !slices.ContainsFunc(tree, func(p *document.Plan) bool { return p.Table.Name == other }) {
				return document.Mistaken(name, "deletes from %s cascade to %s, which this load would not fill again; use --op upsert instead of a refresh", name, other.Table)
			}
		}
	}
	return nil
}

// register makes a.load a stored load: the one to resume, one that was begun
// but has done nothing, or a new one.
func (a *attempt) register(ctx context.Context, tx store.Tx, blank []ledger.Load) error {
	settings, err := json.Marshal(a.Settings)
	if err != nil {
		return err
	}
	a.load.Settings = string(settings)
	if a.resume != nil {
		if a.resume.LoadID == 0 && a.plan.LoadID() != nil {
			return document.Mistaken("", "this load began without --load-id-column; finish it as it began")
		}
		a.load, a.report.ResumedAfter = *a.resume, a.resume.Read
		a.load.Settings = string(settings)
		return nil
	}
	if a.abandon != nil {
		if a.abandon.LoadID != 0 {
			return errUnfinished(*a.abandon)
		}
		if err := a.ledger.Abandon(ctx, tx, *a.abandon); err != nil {
			return err
		}
	}
	if a.extends != nil {
		a.load.Position, a.report.AppendedTo = a.extends.Position, a.extends.Records
	}
	// Two processes that start together must share a row, so that only one can move it.
	if len(blank) > 0 {
		a.load.ID, a.load.Version, a.load.LoadID = blank[0].ID, blank[0].Version, blank[0].LoadID
	}
	if err := a.chooseLoadID(ctx, tx); err != nil || a.load.ID != 0 {
		return err
	}
	return a.ledger.Register(ctx, tx, &a.load)
}

// refresh removes the rows that the load replaces, children first.
func (a *attempt) refresh(ctx context.Context, tx store.Tx) (err error) {
	where := ""
	if a.Settings.RefreshWhere != "" {
		where = " WHERE (" + a.Settings.RefreshWhere + "\n)"
	} else if _, _, err := a.ledger.Forget(ctx, tx, a.load.Target, a.load.ID); err != nil {
		return err
	}
	if a.report.Removed, err = a.remove(ctx, tx, a.plan, where); err != nil && !store.IsTransient(err) {
		return fmt.Errorf("the rows to refresh cannot be removed, so nothing was changed: %w", err)
	} else if err != nil {
		return err
	}
	return a.publisher.AddRefresh(ctx, tx)
}

func (a *attempt) remove(ctx context.Context, tx store.Tx, p *document.Plan, where string) (int64, error) {
	from := " FROM " + a.dialect.Table(p.Table.Name) + where
	for _, child := range p.Children {
		of := fmt.Sprintf(" WHERE (%s) IN (SELECT %s%s)", a.dialect.List(child.Join.Columns), a.dialect.List(p.Table.ColumnsNamed(child.Join.ParentColumns)), from)
		if _, err := a.remove(ctx, tx, child, of); err != nil {
			return 0, err
		}
	}
	answer, err := tx.Query(ctx, "DELETE"+from)
	return answer.Affected, err
}
