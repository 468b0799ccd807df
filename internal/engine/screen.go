package engine

import (
	"github.com/rowdock/rowdock/internal/document"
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
	taken, left := newKeySet(len(pick)*len(keys)), make([]int32, 0, len(pick))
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
	result, err := a.run(rows, &store.Statement{Verb: store.Screen, Pick: update.Pick, Set: update.Set})
	if err != nil {
		return nil, nil, err
	}
	var bad []int32
	for _, refusal := range result.Refused {
		a.careful.Store(calmBatches)
		a.settle(rows, refusal.Row, document.Rejected, rows.Explain(refusal.Row, refusal))
		bad = append(bad, refusal.Row)
	}
	// That verdict stands only for a row that is there and passes the guards.
	_, missing, err = a.find(rows, bad)
	return withoutRefused(update.Pick, result.Refused), missing, err
}
