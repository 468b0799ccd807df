package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
)

// Each query here finds its loads by an index, however many others the table has had.

const (
	isFinished   = "status = '" + string(Finished) + "'"
	isUnfinished = "status = '" + string(Unfinished) + "'"
)

// kin spells a query for the loads of like's table, operation and run key, and of its
// load id if it has one, that have one of some values in an indexed column.
func kin(like Load, column string, values ...store.Arg) (sql string, args []store.Arg) {
	sql = "SELECT * FROM {loads} WHERE target_table = ? AND op = ? AND run_key = ? AND " + column + " IN (?" + strings.Repeat(", ?", len(values)-1) + ") AND "
	args = append([]store.Arg{store.Text(like.Target), store.Text(like.Op), store.Text(Storable(like.RunKey))}, values...)
	if like.LoadID != 0 {
		return sql + "load_id = ? AND ", append(args, store.Int(like.LoadID))
	}
	return sql, args
}

// History returns, oldest first, the loads that like's input may repeat or go on with. Of those with its name,
// that is the latest and any that are unfinished. Unless onlyLatest, it is also all that start as it may.
func (l *Ledger) History(ctx context.Context, tx store.Tx, like Load, onlyLatest bool) ([]Load, error) {
	// A load of one record that had no end may be this file's start, with other digests. So many are looked at.
	const recent = "20"
	named, name := kin(like, "name", store.Text(Storable(like.Name)))
	sql, args := named+isUnfinished+" UNION ALL SELECT * FROM ("+named+isFinished+" AND records_read > 0 ORDER BY id DESC LIMIT "+recent+") recent", slices.Concat(name, name)
	if alike, first := kin(like, "first_digest", store.Int(int64(like.First))); !onlyLatest {
		sql, args = sql+" UNION ALL "+alike+counts, append(args, first...)
	}
	if l.dialect.Rehearsing { // MySQL cannot name a temporary table twice, and one that is temporary has no history
		sql, args = named+counts, name
	}
	loads, err := selectAll[Load](ctx, l, tx, "("+sql+") history", args...)
	slices.SortFunc(loads, func(a, b Load) int { return cmp.Compare(a.ID, b.ID) })
	var latest int64
	for _, load := range loads {
		if load.Read > 0 && load.Name == Storable(like.Name) {
			latest = load.ID
		}
	}
	return slices.DeleteFunc(slices.CompactFunc(loads, func(a, b Load) bool { return a.ID == b.ID }), func(load Load) bool {
		return load.ID != latest && load.Status == Finished && (onlyLatest || load.First != like.First) && (load.Records != 1 || load.OpenLength == 0)
	}), err
}

// KnowsAny reports whether any of some loads, which differ only in their inputs, has a history.
func (l *Ledger) KnowsAny(ctx context.Context, tx store.Tx, loads []Load) (bool, error) {
	var names, firsts []store.Arg
	for _, load := range loads {
		names, firsts = append(names, store.Text(Storable(load.Name))), append(firsts, store.Int(int64(load.First)))
	}
	named, args := kin(loads[0], "name", names...)
	alike, more := kin(loads[0], "first_digest", firsts...)
	id, err := l.number(ctx, tx, "SELECT max(id) FROM ("+named+counts+" UNION ALL "+alike+counts+") history", append(args, more...)...)
	return id != 0, err
}

// Ending returns the loads of like's name that end with its last record.
func (l *Ledger) Ending(ctx context.Context, tx store.Tx, like Load) ([]Load, error) {
	sql, args := kin(like, "last_digest", store.Int(int64(like.Last)))
	loads, err := selectAll[Load](ctx, l, tx, "("+sql+counts+" AND records_read > 0) history", args...)
	return slices.DeleteFunc(loads, func(load Load) bool { return load.Name != Storable(like.Name) }), err
}

// Stamping returns the table's loads that have the load id, or have one and are unfinished.
func (l *Ledger) Stamping(ctx context.Context, tx store.Tx, target string, loadID int64) ([]Load, error) {
	const stamps = "target_table = ? AND load_id > 0 AND "
	return l.loads(ctx, tx, stamps+isUnfinished+" OR "+stamps+isFinished+" AND load_id = ? ORDER BY id + 0", store.Text(target), store.Text(target), store.Int(loadID))
}
