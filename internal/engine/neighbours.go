package engine

import (
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// This file finds the records whose fate depends on another in the same statement.

// apart is the failure that makes a row's record be applied by itself.
func apart(rows *document.Rows, row int32) error { return &failure{suspect: rows.Record(row)} }

// checkShared fails if a row wants a unique value that another record's row holds.
// Whether it gets it depends on which of the two records comes first.
func (a *applier) checkShared(rows *document.Rows, pick []int32, own []*store.Column) error {
	if len(pick) == 0 {
		return nil
	}
	ownAt, _ := rows.Positions(own)
	for _, key := range sharedKeys(rows, own) {
		at, all := rows.Positions(key.Columns)
		added := slices.ContainsFunc(rows.Assignments(), func(s store.Assignment) bool { return s.Add && slices.Contains(at, s.At) })
		for _, row := range pick {
			absent := 0
			for _, i := range at {
				if rows.Row(row)[i].Absent() && !slices.Contains(ownAt, i) {
					absent++
				}
			}
			// Unless the record settles the whole value, there is nothing to look for.
			if key.Irregular || !all || added || absent > 0 && (absent < len(at) || rows.Columns[at[0]].Default != "" && !rows.Columns[at[0]].Serial) {
				return apart(rows, row)
			}
		}
		result, err := a.run(rows, &store.Statement{Verb: store.Find, Pick: pick, Key: at, Unless: ownAt})
		if err != nil {
			return err
		} else if len(result.Hits) > 0 {
			return apart(rows, slices.MinFunc(result.Hits, store.ByRow).Row)
		}
	}
	return a.checkSharedBelow(rows, pick)
}

func (a *applier) checkSharedBelow(rows *document.Rows, pick []int32) error {
	if !slices.ContainsFunc(rows.Children, func(child *document.Rows) bool {
		return anywhere(child, func(r *document.Rows) bool { return sharedKeys(r, owner(r.Plan)) != nil })
	}) {
		return nil
	}
	// Children of a parent that is stored already may keep their own values.
	var stored store.Result
	key := rows.Plan.Key
	if primary := rows.Plan.Table.PrimaryKey(); key == nil && primary != nil {
		key = primary.Columns
	}
	if at, all := rows.Positions(key); all && key != nil {
		var err error
		if stored, err = a.run(rows, &store.Statement{Verb: store.Find, Pick: pick, Key: at, Returning: rows.Plan.Joined}); err != nil {
			return err
		}
	}
	for _, child := range rows.Children {
		if _, err := a.link(rows, child, stored.Hits); err != nil {
			return err
		}
		var below []int32
		for _, row := range pick {
			below = appendList(below, child, row)
		}
		if err := a.checkShared(child, below, owner(child.Plan)); err != nil {
			return err
		}
	}
	return nil
}

// checkOvertaken fails if a record may have lost a unique value to a later one,
// since a step's updates go before its other records.
func (a *applier) checkOvertaken(rows *document.Rows, pick []int32) error {
	if a.alone || rows.Plan.Join != nil || sharedKeys(rows, rows.Plan.Key) == nil {
		return nil
	}
	own := store.Names(rows.Plan.Key)
	for _, row := range pick {
		if o := a.batch.Outcomes[row]; o.Status == document.Rejected && o.Reason.Code == record.Duplicate && o.Reason.Column != own {
			return apart(rows, row)
		}
	}
	return nil
}

// checkReferences fails if a row may refer to a later one, which a statement
// for both would allow.
func (a *applier) checkReferences(rows *document.Rows, pick []int32) error {
	p := rows.Plan
	if len(pick) < 2 && a.alone {
		return nil
	}
	for _, ref := range innerReferences(a.Plan, p) {
		targets := p.Table.ColumnsNamed(ref.ParentColumns)
		from, to := newKeyReader(rows, ref.Columns), newKeyReader(rows, targets)
		removes := slices.ContainsFunc(pick, func(row int32) bool { return rows.Op(row) == document.Delete })
		if ref.Parent != p.Table.Name || p.Join != nil || removes || p.Key != nil && !document.Covers(p.Key, targets) || p.Table.Hidden {
			if a.alone {
				continue
			}
			return apart(rows, pick[0])
		}
		to.seed = from.seed
		earlier := map[uint64]bool{}
		var unknown []int32
		for _, row := range pick {
			if hash, ok := to.hash(row); ok {
				earlier[hash] = true
			}
			if hash, refers := from.hash(row); refers && !earlier[hash] {
				unknown = append(unknown, row)
			}
		}
		if missing, err := a.missingTargets(rows, unknown, from.positions, targets); err != nil {
			return err
		} else if len(missing) > 0 {
			return apart(rows, missing[0])
		}
	}
	return nil
}

// missingTargets returns the rows whose values at positions are in no stored row's targets.
func (a *applier) missingTargets(rows *document.Rows, pick []int32, positions []int, targets []*store.Column) ([]int32, error) {
	if len(pick) == 0 {
		return nil, nil
	}
	renamed := &store.Rows{Columns: slices.Clone(rows.Columns), Values: rows.Values}
	for i, at := range positions {
		target := *rows.Columns[at]
		target.Name = targets[i].Name
		renamed.Columns[at] = &target
	}
	result, err := a.tx.Run(a.ctx, &store.Statement{Verb: store.Find, Table: rows.Plan.Table, Rows: renamed, Pick: pick, Key: positions})
	return store.Without(pick, result.Hits), err
}

// mayBeRetested reports whether a record that has failed must be tried first in a transaction. Of a row that has
// been changed in it, PostgreSQL tests a foreign key even if that stays the same, and one that is NOT VALID may be broken.
func (w *writer) mayBeRetested(row int32, failed *failure) bool {
	return !w.Nested && failed.fault != nil && failed.fault.Code == record.ForeignKey && looksFirst(&w.batch.Rows, row) &&
		slices.ContainsFunc(w.Plan.Table.References, func(ref *store.Reference) bool { return ref.Unproven })
}
