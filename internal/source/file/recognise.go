package file

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// look is what the database says of a load before it starts.
type look struct {
	table   *store.Table   // nil if it is missing
	ledger  *ledger.Ledger // nil before the first load
	history []ledger.Load  // the loads that the input may repeat
	blank   []ledger.Load  // those of its name that have committed nothing
}

// recognise compares the input with the table's history, and reports whether there is work to do.
func (a *attempt) recognise(ctx context.Context) (work bool, err error) {
	s := &a.Settings
	empty, err := a.describeInput(ctx)
	if err != nil {
		return false, err
	}
	if a.assumes = a.assumes && !empty; a.assumes {
		a.report.Load = a.load
		return true, nil
	}
	err = store.Transact(ctx, a.db, func(tx store.Tx) (err error) {
		if !a.knows {
			if a.ledger, err = ledger.Find(ctx, tx, a.dialect, a.LedgerSchema); err != nil {
				return err
			}
		}
		if a.look, err = a.lookAt(ctx, tx, a.table); err != nil {
			return err
		}
		return a.checkNotEmptied(ctx, tx)
	})
	a.report.Load = a.load
	switch {
	case err != nil:
		return false, err
	case a.table == nil && !creates(s):
		return false, document.NoTable(s.Table)
	case empty && s.Refreshes() && !s.AllowEmpty:
		return false, fmt.Errorf("there are no records, so a refresh would only remove rows; if that is meant, add --allow-empty")
	case empty && (!s.Refreshes() || a.table == nil):
		a.report.Status = ledger.Finished
		return false, nil
	case len(a.history) == 0:
		return true, nil
	}

	reader, err := a.Input.Records(ctx, s.Reading)
	if err != nil {
		return false, err
	}
	likes, end, err := compare(ctx, reader, a.history, a.load.Name)
	if err != nil {
		return false, err
	}
	if a.decision, err = decide(likes, end, a.load.Name, s.Accumulates(), a.onlyLatest()); a.decision == (decision{}) && err == nil {
		return true, a.checkEnding(ctx, end)
	} else if a.same == nil {
		return true, err
	}
	a.report.Load, a.report.AlreadyLoaded, a.report.Budget = *a.same, true, s.MaxRejects.Of(end.Records)
	return false, a.findOpenRejects(ctx, *a.same)
}

// onlyLatest reports whether a later load of the same name has replaced what an earlier one wrote.
func (a *attempt) onlyLatest() bool {
	return !a.Settings.Accumulates() && a.Settings.Op != document.InsertNew
}

// like is the load as the ledger is asked about it. A load id that was given acts as a run key.
func (a *attempt) like() ledger.Load {
	like := a.load
	like.LoadID = a.Settings.LoadID
	return like
}

// checkEnding refuses an edited copy whose start has changed, which only its end shows.
func (a *attempt) checkEnding(ctx context.Context, end ledger.Position) error {
	if !a.Settings.Accumulates() {
		return nil
	}
	return store.Transact(ctx, a.db, func(tx store.Tx) error {
		like := a.like()
		like.Position = end
		loads, err := a.ledger.Ending(ctx, tx, like)
		if len(loads) > 0 {
			return errEdited(loads[len(loads)-1])
		}
		return err
	})
}

// describeInput fills in the new load that the input would be.
func (a *attempt) describeInput(ctx context.Context) (empty bool, err error) {
	s := &a.Settings
	if ledger.Owns(store.ParseName(s.Table).Table) {
		return false, document.Mistaken(s.Table, "names that start with %s are Rowdock's own; choose another with --table", ledger.Prefix)
	}
	if len(ledger.Storable(s.RunKey)) > ledger.MaxRunKey {
		return false, document.Mistaken("", "--run-key is longer than %d bytes; give a shorter one", ledger.MaxRunKey)
	}
	reader, err := a.Input.Records(ctx, s.Reading)
	if err != nil {
		return false, err
	}
	NoteFormat(s, reader)
	w := newWalker(reader)
	found, err := w.to(ctx, 1)
	if err != nil {
		return false, err
	}
	replay, err := json.Marshal(reader.Replay)
	now := time.Now()
	a.header, a.load = reader.Header(), ledger.Load{
		Target: s.Table, Op: s.Operation(), RunKey: s.RunKey, Name: ledger.Storable(a.Input.Name), Source: a.Input.Path, Status: ledger.Unfinished,
		Replay: string(replay), StartedAt: now, LatestAt: now, Position: start(reader.Header()),
	}
	a.load.First = w.at.First
	return !found, err
}

// lookAt reads the table, unless it is known, and its history if that counts.
func (a *attempt) lookAt(ctx context.Context, tx store.Tx, known *store.Table) (l look, err error) {
	if l.ledger, l.table = a.ledger, known; known == nil {
		l.table, err = tx.Describe(ctx, store.ParseName(a.Settings.Table))
	}
	if l.table == nil || l.ledger == nil {
		return l, err
	}
	a.load.Target = l.ledger.Target(l.table.Name)
	loads, err := l.ledger.History(ctx, tx, a.like(), a.onlyLatest())
	for _, load := range loads {
		switch {
		case load.Read == 0 && load.Status == ledger.Unfinished && load.Name == a.load.Name:
			l.blank = append(l.blank, load)
		case load.Read > 0 && !a.Settings.Refreshes():
			l.history = append(l.history, load)
		}
	}
	return l, err
}

// unchanged reports whether a decision made on l still holds.
func (l look) unchanged(now look) bool {
	return (l.table == nil) == (now.table == nil) && (l.table == nil || l.table.Version == now.table.Version) &&
		slices.EqualFunc(l.history, now.history, func(a, b ledger.Load) bool { return a.ID == b.ID && a.Status == b.Status })
}

func (a *attempt) checkNotEmptied(ctx context.Context, tx store.Tx) error {
	if a.table == nil || a.ledger == nil || a.table.Hidden || a.Settings.Refreshes() || a.Settings.LoadID != 0 && a.history == nil {
		return nil
	}
	// The table is asked first, which mostly settles it, and again in case a load has committed meanwhile.
	if empty, err := a.tableIsEmpty(ctx, tx); !empty {
		return err
	}
	if expected, err := a.ledger.HasRows(ctx, tx, a.load.Target, a.load.RunKey); !expected {
		return err
	}
	if empty, err := a.tableIsEmpty(ctx, tx); !empty {
		return err
	}
	return fmt.Errorf("%s is empty, though earlier loads inserted rows; if it was emptied on purpose, run: rowdock loads forget --table %[1]s", a.load.Target)
}

func (a *attempt) tableIsEmpty(ctx context.Context, tx store.Tx) (bool, error) {
	answer, err := tx.Query(ctx, "SELECT 1 FROM "+a.dialect.Table(a.table.Name)+" LIMIT 1")
	return err == nil && len(answer.Rows) == 0, err
}

// countBudget counts the file's records if the budget is a share of them.
func (a *attempt) countBudget(ctx context.Context) error {
	budget := a.Settings.MaxRejects
	if a.report.Budget = budget.Count; budget.Percent == "" {
		return nil
	}
	reader, err := a.Input.Records(ctx, a.Settings.Reading)
	if err != nil {
		return err
	}
	w := newWalker(reader)
	_, err = w.to(ctx, math.MaxInt64)
	a.report.Budget = budget.Of(w.at.Records)
	return err
}
