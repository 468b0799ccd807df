package engine

import (
	"errors"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// An upsert, a replace or an insert-new looks for its row, and inserts one if there is none. Another
// writer's may arrive between the two. The insert then clashes, but that is not the record's fault.

// looksFirst reports whether a row is inserted only after its key has been found missing.
func looksFirst(rows *document.Rows, row int32) bool {
	return rows.Plan.Key != nil && (rows.Op(row) != document.Insert || rows.Plan.Recover)
}

// mayHaveArrived reports whether the failure of a record by itself calls for a second look.
func (a *applier) mayHaveArrived(row int32, err error) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && a.alone && !a.Dialect.Embedded && !failed.undone &&
		failed.fault != nil && failed.fault.Code == record.Duplicate && looksFirst(&a.batch.Rows, row)
}

// checkArrivals fails if screening has refused a row because its key has arrived.
func (a *applier) checkArrivals(rows *document.Rows, refused []store.Refusal) error {
	var clashed []int32
	for _, refusal := range refused {
		if refusal.Code == record.Duplicate && looksFirst(rows, refusal.Row) {
			clashed = append(clashed, refusal.Row)
		}
	}
	return a.checkAbsent(rows, clashed)
}

// checkAbsent fails if one of the picked rows, which were found missing, is there by now.
func (a *applier) checkAbsent(rows *document.Rows, pick []int32) error {
	st := keyed(store.Find, rows, pick)
	st.Guards, st.Returning = nil, nil
	result, err := a.run(rows, st)
	if err == nil && len(result.Hits) > 0 {
		return apart(rows, result.Hits[0].Row)
	}
	return err
}
