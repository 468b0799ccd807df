package engine

import (
	"cmp"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// A key that a batch has a thousand times takes a thousand steps. After the first its
// row is nearly always there, so the others need not wait for each other's answers.

// chainable counts the first steps that only set values, and whose answers say only whether a row was there.
func chainable(rows *document.Rows, steps [][]int32) int {
	if p := rows.Plan; p.Guards != nil || p.Joined != nil || p.Join != nil {
		return 0
	}
	for n, step := range steps {
		if slices.ContainsFunc(step, func(row int32) bool { return rows.Op(row) != document.Update && rows.Op(row) != document.Upsert }) {
			return n
		}
	}
	return len(steps)
}

// chain applies such steps, of records that commute, as one statement.
func (a *applier) chain(rows *document.Rows, steps [][]int32) (err error) {
	st := keyed(store.Update, rows, slices.Concat(steps...))
	slices.Sort(st.Pick)
	st.Set = rows.Assignments()
	var missing []int32
	if a.screening(rows) && !st.AddAnyway {
		if st.Pick, missing, err = a.screenUpdates(rows, st); err != nil {
			return err
		}
	}
	st.Steps = store.Among(steps, st.Pick)
	_, notFound, err := a.change(rows, st, document.Updated)
	if missing = append(missing, notFound...); err != nil || len(missing) == 0 {
		return err
	}

	// A key without a row had none for any of its records, so all of them are still to do.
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
