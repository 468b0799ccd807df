package engine

import (
	"errors"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// run runs a statement on rows, and rejects those that the store sets aside.
func (a *applier) run(rows *document.Rows, st *store.Statement) (store.Result, error) {
	if len(st.Pick) == 0 {
		return store.Result{}, nil
	}
	st.Table, st.Rows = rows.Plan.Table, &rows.Rows
	result, err := a.tx.Run(a.ctx, st)
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		f, row := &failure{suspect: store.NoRow, undone: refusal.EndsTransaction}, st.Pick[0]
		if refusal.Row != store.NoRow {
			f.suspect, row = rows.Record(refusal.Row), refusal.Row
		} else if len(st.Pick) > 1 {
			refusal.Columns = nil // the values of some other row would mislead
		}
		f.fault = rows.Plan.Within(rows.Explain(row, *refusal))
		return store.Result{}, f
	}
	rows.Keep(st, result.Hits)
	for _, refusal := range result.Refused {
		if err != nil || st.Verb == store.Screen {
			break
		}
		// A row that others refer to, or whose children are gone already, cannot just be left out.
		if err = a.reject(rows, refusal.Row, rows.Explain(refusal.Row, refusal)); err == nil && (len(rows.Children) > 0 && st.Verb == store.Delete ||
			!a.alone && innerReferences(a.Plan, rows.Plan) != nil) {
			err = &failure{suspect: refusal.Row, fault: a.batch.Outcomes[refusal.Row].Reason}
		}
	}
	return result, err
}

// settle gives a record its outcome. A child's is part of its parent's.
func (a *applier) settle(rows *document.Rows, row int32, status document.Status, reason *record.Fault) {
	if rows.Plan.Join == nil {
		a.batch.Outcomes[row] = document.Outcome{Status: status, Reason: reason}
	}
}

// reject sets a record aside. For a child that takes a failure, since its parent is written by now.
func (a *applier) reject(rows *document.Rows, row int32, fault *record.Fault) error {
	if rows.Plan.Join != nil {
		return &failure{suspect: rows.Record(row), fault: rows.Plan.Within(fault)}
	}
	a.settle(rows, row, document.Rejected, fault)
	return nil
}

func (a *applier) rejectMissing(rows *document.Rows, row int32) error {
	key := store.Names(rows.Plan.Key)
	return a.reject(rows, row, rows.Explain(row, store.Refusal{
		Fault: record.Fault{Code: record.MissingKey, Column: key, Cause: "no row has this key (" + key + ")"}, Columns: rows.Plan.Key,
	}))
}

func withoutRefused(pick []int32, refused []store.Refusal) []int32 {
	hits := make([]store.Hit, len(refused))
	for i, refusal := range refused {
		hits[i].Row = refusal.Row
	}
	return store.Without(pick, hits)
}
