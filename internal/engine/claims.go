package engine

import "slices"

// A batch claims the keys that it may write. Left to meet in the database, two
// batches would wait for each other's rows until a timeout parted them.

// claimed returns the keys by which the batch's records can affect each other,
// or none if not all of them can be told from the records' bytes.
func (w *writer) claimed() (keys []*keyReader) {
	rows := &w.batch.Rows
	if w.Plan.Key != nil {
		return []*keyReader{newKeyReader(rows, w.Plan.Key)}
	}
	for _, key := range w.Plan.Table.Keys {
		if key.Irregular || inexact(key.Columns) {
			return nil
		}
		keys = append(keys, newKeyReader(rows, key.Columns))
	}
	return keys
}

// claims returns the values of those keys, for the batches behind this one.
func (w *writer) claims() keySet {
	keys := w.claimed()
	if keys == nil {
		return nil
	}
	set := newKeySet(len(w.pending) * len(keys))
	for _, key := range keys {
		for _, row := range w.pending {
			if hash, ok := key.hash(row); ok {
				set.put(hash, row)
			}
		}
	}
	return set
}

// partition holds back until the turn the records that share a key with a batch
// ahead, or with a record held back. The rest cannot depend on either.
func (w *writer) partition(ahead []*turn) (early, late []int32) {
	keys := w.claimed()
	if keys == nil {
		return w.pending, nil
	}
	held := map[uint64]bool{}
	taken := func(hash uint64) bool {
		for _, other := range ahead {
			if _, found := other.keys.get(hash); found {
				return true
			}
		}
		return held[hash]
	}
	early = make([]int32, 0, len(w.pending))
	var hashes []uint64
	for _, row := range w.pending {
		hashes = hashes[:0]
		for _, key := range keys {
			if hash, ok := key.hash(row); ok {
				hashes = append(hashes, hash)
			}
		}
		if !slices.ContainsFunc(hashes, taken) {
			early = append(early, row)
			continue
		}
		late = append(late, row)
		for _, hash := range hashes {
			held[hash] = true
		}
	}
	return early, late
}
