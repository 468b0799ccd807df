package file

import (
	"cmp"
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// chooseLoadID gives a new load the id to stamp on rows, if it stamps any.
func (a *attempt) chooseLoadID(ctx context.Context, tx store.Tx) error {
	column := a.plan.LoadID()
	if column == nil {
		a.load.LoadID = 0
		return nil
	}
	id := cmp.Or(a.Settings.LoadID, a.load.LoadID)
	others, err := a.ledger.Stamping(ctx, tx, a.load.Target, id)
	for _, other := range others {
		switch {
		case other.ID == a.load.ID:
		case other.Status == ledger.Unfinished:
			return errUnfinished(other)
		default:
			return fmt.Errorf("load id %d belongs to %s, loaded %s; give this file a higher one", id, other.Source, when(other))
		}
	}
	if a.load.LoadID = id; id != 0 || err != nil {
		return err
	}
	last, err := a.ledger.LastLoadID(ctx, tx, a.load.Target)
	if a.load.LoadID = last + 1; err != nil {
		return err
	}

	answer, err := tx.Query(ctx, "SELECT max("+a.dialect.Quote(column.Name)+") FROM "+a.dialect.Table(a.plan.Table.Name))
	if err != nil || answer.Rows[0][0] == nil {
		return err
	}
	highest, err := decimal.NewFromString(string(answer.Rows[0][0]))
	if err == nil && highest.GreaterThan(decimal.NewFromInt(last)) {
		return document.Mistaken("", "rows of %s have %s up to %s, which the ledger does not know. If that load is unfinished and this is its file, "+
			"give --load-id %[3]s; if it finished, give --load-id %[4]s", a.load.Target, column.Name, highest, highest.Add(decimal.NewFromInt(1)))
	}
	return err
}

func errUnfinished(load ledger.Load) error {
	return fmt.Errorf("the load of %s with load id %d is unfinished; finish it first by running its command again, "+
		"or give it up with: rowdock loads forget --table %s", load.Source, load.LoadID, load.Target)
}
