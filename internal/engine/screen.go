package engine

import (
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
)

// screening reports whether to look for bad rows before writing. With
// triggers, only trying can tell. A bad child is found by its failure.
func (a *applier) screening(rows *document.Rows) bool {
	return a.screens && !a.alone && rows.Plan.Join == nil && !rows.Plan.Table.Triggers
}

// screenInserts rejects the rows that are sure to be refused, and returns the rest.
func (a *applier) screenInserts(rows *document.Rows, pick []int32) ([]int32, error) {
	result, err := a.run(rows, &store.Statement{Verb: store.Screen, Pick: pick})
	if err == nil {
		err = a.checkArrivals(rows, result.Refused)
	}
	if err != nil {
		return nil, err
	}
	reject := func(row int32, refusal store.Refusal) {
		a.careful.Store(calmBatches)
		a.settle(rows, row, document.Rejected, rows.Explain(row, refusal))
	}
	for _, refusal := range result.Refused {
		reject(refusal.Row, refusal)
	}
	pick = withoutRefused(pick, result.Refused)

	// If the attempt succeeds, every row that is left has been written, so one
	// that repeats an earlier one's key is a duplicate.
	var keys []*store.Key
	var readers []*keyReader
	for _, key := range rows.Plan.Table.Keys {
		if !key.Irregular {
			keys, readers = append(keys, key), append(readers, newKeyReader(rows, key.Columns))
		}
	}
	a.keys = a.keys.emptied(len(pick) * len(keys))
	taken, left := a.keys, make([]int32, 0, len(pick))
	var hashes []uint64
next:
	for _, row := range pick {
		hashes = hashes[:0]
		for n, key := range readers {
			hash, ok := key.hash(row)
			if !ok {
				continue
			}
			if earlier, found := taken.get(hash); found && key.same(row, earlier) {
				reject(row, keys[n].Refusal())
				continue next
			}
			hashes = append(hashes, hash)
		}
		for _, hash := range hashes {
			taken.put(hash, row)
		}
		left = append(left, row)
	}
	return left, nil
}

// screenUpdates keeps from an update the rows that it would be sure to refuse.
// It returns the rest, and those of the former that have no stored row.
func (a *applier) screenUpdates(rows *document.Rows, update *store.Statement) (rest, missing []int32, err error) {
	refused, _, err := a.sureRefusals(rows, update)
	if err != nil {
		return nil, nil, err
	}
	var bad []int32
	for _, refusal := range refused {
		a.careful.Store(calmBatches)
		a.settle(rows, refusal.Row, document.Rejected, rows.Explain(refusal.Row, refusal))
		bad = append(bad, refusal.Row)
	}
	// That verdict stands only for a row that is there and passes the guards.
	_, missing, err = a.find(rows, bad)
	return withoutRefused(update.Pick, refused), missing, err
}

// sureRefusals screens an update. A row that has lost its parent may still be given the foreign key that it
// has, which is not tested then. Such records are left out, and all reports whether there were none.
func (a *applier) sureRefusals(rows *document.Rows, update *store.Statement) (refused []store.Refusal, all bool, err error) {
	result, err := a.run(rows, &store.Statement{Verb: store.Screen, Pick: update.Pick, Set: update.Set})
	if err != nil {
		return nil, false, err
	}
	unchanged := map[int32]bool{}
	for _, ref := range rows.Plan.Table.References {
		find := &store.Statement{Verb: store.Find}
		find.Key, _ = rows.Positions(slices.Concat(rows.Plan.Key, ref.Columns))
		for _, refusal := range result.Refused {
			if refusal.Code == record.ForeignKey && slices.Equal(refusal.Columns, ref.Columns) {
				find.Pick = append(find.Pick, refusal.Row)
			}
		}
		slices.Sort(find.Pick)
		found, err := a.run(rows, find)
		if err != nil {
			return nil, false, err
		}
		for _, hit := range found.Hits {
			unchanged[hit.Row] = true
		}
	}
	return slices.DeleteFunc(result.Refused, func(r store.Refusal) bool { return unchanged[r.Row] }), len(unchanged) == 0, nil
}
