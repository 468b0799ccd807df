package engine

import (
	"math"
	"slices"
	"sync"
)

// A batch claims the keys that it may write. Left to meet in the database, two
// batches would wait for each other's rows until a timeout parted them.

// claim is a batch's values of one key, as ranks. Those of a file that is in
// the key's order lie apart from every other batch's, so no set is ever made of them.
type claim struct {
	low, high int64
	set       func() keySet
}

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
func (w *writer) claims() (claims []claim) {
	for _, key := range w.claimed() {
		c, ranks := claim{low: math.MaxInt64, high: math.MinInt64}, make([]int64, 0, len(w.pending))
		for _, row := range w.pending {
			if rank, ok := key.rank(row); ok {
				c.low, c.high, ranks = min(c.low, rank), max(c.high, rank), append(ranks, rank)
			}
		}
		c.set = sync.OnceValue(func() keySet {
			set := newKeySet(len(ranks))
			for _, rank := range ranks {
				set.put(scatter(uint64(rank)), 0)
			}
			return set
		})
		claims = append(claims, c)
	}
	return claims
}

func (c claim) has(rank int64) bool {
	if rank < c.low || rank > c.high {
		return false
	}
	_, found := c.set().get(scatter(uint64(rank)))
	return found
}

func (c claim) overlaps(other claim) bool { return c.low <= other.high && other.low <= c.high }

// partition holds back until the turn the records that share a key with a batch
// ahead, or with a record held back. The rest cannot depend on either.
func (w *writer) partition(t *turn) (early, late []int32) {
	rivals, contested := make([][]claim, len(t.claims)), false
	for n, own := range t.claims {
		for _, other := range t.ahead {
			if own.overlaps(other.claims[n]) {
				rivals[n], contested = append(rivals[n], other.claims[n]), true
			}
		}
	}
	if !contested {
		return w.pending, nil
	}
	keys, held := w.claimed(), map[uint64]bool{}
	early = make([]int32, 0, len(w.pending))
	for _, row := range w.pending {
		taken := false
		for n, key := range keys {
			if rank, ok := key.rank(row); ok {
				taken = taken || slices.ContainsFunc(rivals[n], func(c claim) bool { return c.has(rank) }) || held[key.hashOf(rank)]
			}
		}
		if !taken {
			early = append(early, row)
			continue
		}
		late = append(late, row)
		for _, key := range keys {
			if hash, ok := key.hash(row); ok {
				held[hash] = true
			}
		}
	}
	return early, late
}
