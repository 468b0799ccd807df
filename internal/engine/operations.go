package engine

import (
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
)

// keyed starts a statement that finds rows by the plan's key, under its guards.
func keyed(verb store.Verb, rows *document.Rows, pick []int32) *store.Statement {
	p := rows.Plan
	st := &store.Statement{Verb: verb, Pick: pick, Returning: p.Joined, AddAnyway: p.Retrying && len(p.Add) > 0 && verb != store.Delete}
	st.Key, _ = rows.Positions(p.Key)
	if verb == store.Update {
		st.Set = rows.Assignments()
	}
	for _, guard := range p.Guards {
		at, _ := rows.Positions(guard.Columns)
		st.Guards = append(st.Guards, store.Guard{At: at, OrEqual: guard.OrEqual})
	}
	return st
}

// find settles the rows that a guard holds back, and returns the stored rows
// that pass and the picked ones that are missing.
func (a *applier) find(rows *document.Rows, pick []int32) (passed []store.Hit, missing []int32, err error) {
	result, err := a.run(rows, keyed(store.Find, rows, pick))
	missing = store.Without(pick, result.Hits)
	for _, hit := range result.Hits {
		if hit.Mark == 0 {
			passed = append(passed, hit)
		} else {
			a.settle(rows, hit.Row, document.Skipped, rows.Plan.Guards[hit.Mark-1].Skip)
		}
	}
	return passed, missing, err
}

// change runs an update or a delete, and returns its hits and the rows that it did not find.
func (a *applier) change(rows *document.Rows, st *store.Statement, status document.Status) (hits []store.Hit, missing []int32, err error) {
	result, err := a.run(rows, st)
	if err != nil {
		return nil, nil, err
	}
	for _, hit := range result.Hits {
		a.settle(rows, hit.Row, status, nil)
	}
	missing = store.Without(withoutRefused(st.Pick, result.Refused), result.Hits)
	if rows.Plan.Guards != nil || rows.Plan.Table.Rewrites {
		var spared []store.Hit
		spared, missing, err = a.find(rows, missing)
		for _, hit := range spared {
			a.settle(rows, hit.Row, document.Skipped, document.SkipDropped)
		}
	}
	return result.Hits, missing, err
}

// update returns the stored rows that it changed, and the rows that are to be inserted instead.
func (a *applier) update(rows *document.Rows, pick []int32, reset bool) (hits []store.Hit, inserts []int32, err error) {
	if len(pick) == 0 {
		return nil, nil, nil
	}
	st := keyed(store.Update, rows, pick)
	st.Reset = reset
	var missing []int32
	if a.screening(rows) && !st.AddAnyway {
		if st.Pick, missing, err = a.screenUpdates(rows, st); err != nil {
			return nil, nil, err
		}
	}
	hits, notFound, err := a.change(rows, st, document.Updated)
	missing = append(missing, notFound...)
	inserts = missing[:0]
	for _, row := range missing {
		if err != nil {
			break
		} else if rows.Op(row) == document.Update {
			err = a.rejectMissing(rows, row)
		} else if fault := rows.Lacks(row); fault != nil {
			err = a.reject(rows, row, fault)
		} else {
			inserts = append(inserts, row)
		}
	}
	return hits, inserts, err
}

func (a *applier) delete(rows *document.Rows, pick []int32) error {
	if len(pick) == 0 {
		return nil
	}
	if len(rows.Children) > 0 {
		doomed, _, err := a.find(rows, pick)
		for _, child := range rows.Children {
			if err == nil {
				err = a.clear(rows, child, doomed)
			}
		}
		if err != nil {
			return err
		}
	}
	st := keyed(store.Delete, rows, pick)
	st.Returning = nil
	_, missing, err := a.change(rows, st, document.Deleted)
	for _, row := range missing {
		if rows.Plan.Recover {
			a.settle(rows, row, document.Skipped, document.SkipRecovered)
		} else if rows.Plan.Mirrors {
			a.settle(rows, row, document.Skipped, document.SkipGone)
		} else if err == nil {
			err = a.rejectMissing(rows, row)
		}
	}
	return err
}

// notThere skips the rows whose key exists, and returns the others.
func (a *applier) notThere(rows *document.Rows, pick []int32) ([]int32, error) {
	st := keyed(store.Find, rows, pick)
	st.Guards, st.Returning = nil, nil
	result, err := a.run(rows, st)
	for _, hit := range result.Hits {
		if rows.Op(hit.Row) == document.InsertNew {
			a.settle(rows, hit.Row, document.Skipped, document.SkipExists)
		} else {
			a.settle(rows, hit.Row, document.Skipped, document.SkipRecovered)
		}
	}
	return store.Without(pick, result.Hits), err
}

// insert returns the rows that it wrote, if children need them.
func (a *applier) insert(rows *document.Rows, pick []int32) (written []store.Hit, err error) {
	if a.screening(rows) && len(pick) > 0 {
		if pick, err = a.screenInserts(rows, pick); err != nil {
			return nil, err
		}
	}
	if len(pick) == 0 {
		return nil, nil
	}
	if rows.Plan.Key == nil {
		if err := a.checkReferences(rows, pick); err != nil {
			return nil, err
		}
	}
	for _, row := range pick {
		a.settle(rows, row, document.Inserted, nil)
	}
	result, err := a.run(rows, &store.Statement{Verb: store.Insert, Pick: pick, Returning: rows.Plan.Joined})
	if result.Dropped > 0 && rows.Plan.Joined != nil && !a.alone { // which rows the hits belong to is not known
		return nil, &failure{suspect: store.NoRow}
	}
	// Only their number is known, and only that is ever reported.
	for _, row := range pick[len(pick)-result.Dropped:] {
		a.settle(rows, row, document.Skipped, document.SkipDropped)
	}
	return result.Hits, err
}
