package postgres

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Searching an index for a key costs four times as much as reading the next. So where a
// statement's keys are numbers close together, one pass over their range finds the rows.

const (
	leastLocated = 1000 // rows, to be worth a round trip
	mostSpread   = 3    // numbers in the range, for each of them
)

// tid is a row's place. No row has the zero one.
type tid [6]byte

// denseRange returns a range that holds most of the picked keys and few other numbers, if there is one.
func denseRange(st *store.Statement) (low, high int64, ok bool) {
	if len(st.Pick) < leastLocated || len(st.Key) != 1 || st.Steps != nil || st.Verb == store.Group ||
		st.Table.Triggers || st.Table.Hidden || st.Table.Volatile || st.Table.Defers {
		return 0, 0, false
	}
	at := st.Key[0]
	if st.Columns[at].Type.Kind != value.Int || !slices.ContainsFunc(st.Table.Keys, func(key *store.Key) bool {
		return !key.Irregular && len(key.Columns) == 1 && key.Columns[0].Name == st.Columns[at].Name && key.Columns[0].Type.Kind == value.Int
	}) {
		return 0, 0, false
	}
	const samples = 15
	var sample [samples]int64
	for i := range sample {
		sample[i] = st.Row(st.Pick[(2*i+1)*len(st.Pick)/(2*samples)])[at].Int()
	}
	slices.Sort(sample[:])
	middle, reach, inside := sample[samples/2], uint64(mostSpread*len(st.Pick)), 0
	low, high = middle, middle
	for _, row := range st.Pick {
		if v := st.Row(row)[at]; v.Present() && uint64(max(v.Int(), middle)-min(v.Int(), middle)) <= reach/2 {
			low, high, inside = min(low, v.Int()), max(high, v.Int()), inside+1
		}
	}
	return low, high, inside > len(st.Pick)*2/3
}

// locate returns where each stored row in the range is, by its key less low.
func (t *tx) locate(ctx context.Context, st *store.Statement, low, high int64) (tids []tid, err error) {
	// The subqueries hide the range from the planner, so that it takes the index however old its statistics are.
	key := dialect.Quote(st.Columns[st.Key[0]].Name)
	sql := fmt.Sprintf("SELECT encode(string_agg(int8send(%[1]s) || tidsend(ctid), ''), 'hex') FROM %s WHERE %[1]s BETWEEN (SELECT $1::int8) AND (SELECT $2::int8)",
		key, dialect.Table(st.Table.Name))
	var found []byte
	_, err = t.execParams(ctx, sql, params{values: spell([]store.Arg{store.Int(low), store.Int(high)})}, func(row store.Row) {
		found, _ = hex.AppendDecode(t.buffer[:0], row[0]) // the server's own spelling
	})
	tids = make([]tid, high-low+1)
	for entry := range slices.Chunk(found, 8+len(tid{})) {
		tids[int64(be.Uint64(entry))-low] = tid(entry[8:])
	}
	return tids, err
}

// runLocated runs a keyed statement on the rows that one pass over a range has found, by their places.
// It returns the picked rows that are still to be searched for: those outside the range, and those that may have moved since.
func (t *tx) runLocated(ctx context.Context, st *store.Statement, presence []store.Presence, low, high int64) (hits []store.Hit, rest []int32, err error) {
	tids, err := t.locate(ctx, st, low, high)
	if err != nil {
		return nil, nil, err
	}
	key := func(row int32) value.Value { return st.Row(row)[st.Key[0]] }
	inside := func(row int32) bool { return key(row).Present() && low <= key(row).Int() && key(row).Int() <= high }
	missing := func(row int32) bool { return inside(row) && tids[key(row).Int()-low] == tid{} }

	located := *st
	located.Pick = slices.DeleteFunc(slices.Clone(st.Pick), func(row int32) bool { return !inside(row) || missing(row) })
	if len(located.Pick) > 0 {
		q := newSetQuery(t.conn, &located, presence)
		q.place = q.include("rowdock_place", "", wire{oid: pgtype.TIDOID}, func(row int32) value.Value { return value.OfBytes(tids[key(row).Int()-low][:]) })
		result, err := q.run(ctx)
		if hits = result.Hits; err != nil {
			return nil, nil, err
		}
	}
	return hits, slices.DeleteFunc(slices.Clone(store.Without(st.Pick, hits)), missing), nil
}
