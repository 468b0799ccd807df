package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// applier is one attempt. It composes every operation from the store's verbs.
type applier struct {
	*writer
	ctx   context.Context
	tx    store.Tx
	alone bool // it is for a single record
}

// apply gives each picked row its effect, and its children theirs.
func (a *applier) apply(rows *document.Rows, pick []int32) error {
	if len(pick) == 0 {
		return nil
	}
	if rows.Plan.Key == nil {
		written, err := a.insert(rows, pick)
		if err != nil {
			return err
		}
		return a.applyChildren(rows, written, nil)
	}
	steps, reordered, err := a.steps(rows, pick)
	for n := 0; err == nil && n < len(steps); n++ {
		err = a.step(rows, steps[n], reordered && n > 0)
	}
	return err
}

// step applies rows that have different keys. If late, later records have gone before them.
func (a *applier) step(rows *document.Rows, pick []int32, late bool) error {
	if !a.alone {
		if err := a.checkShared(rows, pick, rows.Plan.Key); err != nil {
			return err
		}
		if err := a.checkReferences(rows, pick); err != nil {
			return err
		}
	}
	var deletes, updates, replaces, unlessThere, inserts []int32
	for _, row := range pick {
		switch op := rows.Op(row); {
		case op == document.Delete:
			deletes = append(deletes, row)
		case op == document.Update || op == document.Upsert:
			updates = append(updates, row)
		case op == document.Replace:
			replaces = append(replaces, row)
		case op == document.InsertNew || rows.Plan.Recover:
			unlessThere = append(unlessThere, row)
		default:
			inserts = append(inserts, row)
		}
	}

	if err := a.delete(rows, deletes); err != nil {
		return err
	}
	var updated []store.Hit
	for i, part := range [...][]int32{updates, replaces} {
		hits, missing, err := a.update(rows, part, i == 1)
		if err != nil {
			return err
		}
		updated, inserts = append(updated, hits...), append(inserts, missing...)
	}
	absent, err := a.notThere(rows, unlessThere)
	if err != nil {
		return err
	}
	inserts = append(inserts, absent...)
	slices.Sort(inserts)
	if late && !a.alone && len(inserts) > 0 && numbered(rows) { // its id would be out of order
		return apart(rows, inserts[0])
	}
	inserted, err := a.insert(rows, inserts)
	if err != nil {
		return err
	}
	return a.applyChildren(rows, inserted, updated)
}

// keyed starts a statement that finds rows by the plan's key, under its guards.
func keyed(verb store.Verb, rows *document.Rows, pick []int32) *store.Statement {
	p := rows.Plan
	st := &store.Statement{Verb: verb, Pick: pick, Returning: p.Joined, AddAnyway: p.Retrying && len(p.Add) > 0 && verb != store.Delete}
	st.Key, _ = rows.Positions(p.Key)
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
	missing = without(pick, result.Hits)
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
	missing = without(withoutRefused(st.Pick, result.Refused), result.Hits)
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
	st.Set, st.Reset = rows.Assignments(), reset
	var missing []int32
	if a.screening(rows) && !st.AddAnyway {
		if st.Pick, missing, err = a.screenUpdates(rows, st); err != nil {
			return nil, nil, err
		}
	}
	hits, notFound, err := a.change(rows, st, document.Updated)
	for _, row := range append(missing, notFound...) {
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
	return without(pick, result.Hits), err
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

func byRow(a, b store.Hit) int { return cmp.Compare(a.Row, b.Row) }

// without returns the picked rows, which are in order, that have no hit.
func without(pick []int32, hits []store.Hit) (rest []int32) {
	if len(hits) == 0 {
		return pick
	}
	slices.SortFunc(hits, byRow)
	for _, row := range pick {
		for len(hits) > 0 && hits[0].Row < row {
			hits = hits[1:]
		}
		if len(hits) == 0 || hits[0].Row != row {
			rest = append(rest, row)
		}
	}
	return rest
}

func withoutRefused(pick []int32, refused []store.Refusal) []int32 {
	hits := make([]store.Hit, len(refused))
	for i, refusal := range refused {
		hits[i].Row = refusal.Row
	}
	return without(pick, hits)
}
