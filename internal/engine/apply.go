package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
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
	return a.applyKeyed(rows, pick, true)
}

func (a *applier) applyKeyed(rows *document.Rows, pick []int32, mayChain bool) error {
	identify, err := a.identifier(rows, pick)
	if err != nil {
		return err
	}
	steps, reordered := a.steps(rows, pick, identify)
	// A key's next record could mend what a deferred constraint has against the one before.
	sealed := len(steps) > 1 && rows.Plan.Join == nil && anywhere(rows, func(r *document.Rows) bool { return r.Plan.Table.Defers })
	mayChain = mayChain && len(steps) > 2 && reordered && !sealed && rows.Plan.Joined == nil && rows.Plan.Join == nil
	mayFold := mayChain && foldable(rows, pick)
	for left := steps; err == nil && len(left) > 0; {
		first := len(left) == len(steps)
		var run [][]int32
		if !first && (mayFold || mayChain && rows.Plan.Guards == nil) {
			run = onlySetting(rows, left)
		}
		step := func(a *applier) error { return a.step(rows, left[0], reordered && !first) }
		switch most := a.Dialect.Repeats; {
		case len(run) > 1 && mayFold:
			if err = a.fold(rows, run, identify); errors.Is(err, errUnfolded) {
				mayFold, err = false, nil
				continue
			}
		case most > 0 && len(left) > most && (!first || !mayFold) && rows.Plan.Join == nil && !a.Nested:
			err = undoneError{int(left[most][0])}
		case len(run) > 1:
			err = a.chain(rows, run)
		case sealed:
			err = a.nested(step)
		default:
			err = step(a)
		}
		left = left[max(1, len(run)):]
	}
	return err
}

// nested runs do in a nested transaction, at whose end deferred constraints are tested.
func (a applier) nested(do func(*applier) error) error {
	return store.Transact(a.ctx, a.tx, func(tx store.Tx) error {
		a.tx = tx
		return do(&a)
	})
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
	with := func(ops ...document.Op) []int32 {
		if rows.Plan.OpField != "" {
			return slices.DeleteFunc(slices.Clone(pick), func(row int32) bool { return !slices.Contains(ops, rows.Op(row)) })
		} else if slices.Contains(ops, rows.Plan.Op) {
			return slices.Clip(pick)
		}
		return nil
	}
	deletes, updates, replaces := with(document.Delete), with(document.Update, document.Upsert), with(document.Replace)
	unlessThere, inserts := with(document.InsertNew), with(document.Insert)
	if rows.Plan.Recover {
		unlessThere, inserts = with(document.InsertNew, document.Insert), nil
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
		if inserts = append(inserts, missing...); updated == nil {
			updated = hits
		} else {
			updated = append(updated, hits...)
		}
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
	if err == nil && len(updated) > 0 {
		err = a.checkOvertaken(rows, pick)
	}
	if err != nil {
		return err
	}
	return a.applyChildren(rows, inserted, updated)
}
