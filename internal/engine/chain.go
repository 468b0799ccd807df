package engine

import (
	"cmp"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// A key that a batch has a thousand times takes a thousand steps. After the first its
// row is nearly always there, so the others need not wait for each other's answers.

// onlySetting returns the first steps that do nothing but set values.
func onlySetting(rows *document.Rows, steps [][]int32) [][]int32 {
	for n, step := range steps {
		if slices.ContainsFunc(step, func(row int32) bool { return rows.Op(row) != document.Update && rows.Op(row) != document.Upsert }) {
			return steps[:n]
		}
	}
	return steps
}

// chain applies such steps, of records that commute and have no guards, as one statement.
func (a *applier) chain(rows *document.Rows, steps [][]int32) (err error) {
	st := keyed(store.Update, rows, slices.Concat(steps...))
	slices.Sort(st.Pick)
	var missing []int32
	if a.screening(rows) && !st.AddAnyway {
		if st.Pick, missing, err = a.screenUpdates(rows, st); err != nil {
			return err
		}
	}
	st.Steps = store.Among(steps, st.Pick)
	_, notFound, err := a.change(rows, st, document.Updated)
	if err != nil {
		return err
	}
	return a.applyMissing(rows, append(missing, notFound...))
}

// applyMissing takes all the records of a chain whose key had no row.
func (a *applier) applyMissing(rows *document.Rows, missing []int32) (err error) {
	slices.Sort(missing)
	if !slices.ContainsFunc(missing, func(row int32) bool { return rows.Op(row) == document.Upsert }) {
		for _, row := range missing {
			err = cmp.Or(err, a.rejectMissing(rows, row))
		}
		return err
	} else if numbered(rows) { // its id would be out of order
		return apart(rows, missing[0])
	}
	// Unless another writer's row has arrived, and taken the key's later records ahead of these.
	if err := a.checkAbsent(rows, missing); err != nil {
		return err
	}
	return a.applyKeyed(rows, missing, false)
}
