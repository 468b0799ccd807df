package storetest

import (
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

const stock = `CREATE TABLE t (id integer PRIMARY KEY, qty integer DEFAULT 7, note text, version integer);
	INSERT INTO t VALUES (1, 10, 'a', 5), (2, NULL, 'b', 5), (3, 30, 'a', NULL);`

func insert(r *rig) {
	table := r.table("CREATE TABLE t (id integer PRIMARY KEY, qty integer DEFAULT 7, note text)")
	st := r.statement(store.Insert, table, "id|qty|note", "1|-|-", "2|NULL|a", "3|3|not picked", "4|4|")
	st.Pick = []int32{0, 1, 3}
	r.want(r.run(st))
	r.run(r.statement(store.Insert, table, "id|qty", "5|-"))
	r.wantRows(allNotes, "1|7|NULL", "2|NULL|a", "4|4|", "5|7|NULL")
}

func returning(r *rig) {
	table := r.extend(nil, &store.Table{
		Name: store.Name{Table: "t"}, Columns: []*store.Column{{Name: "id", Type: value.Type{Kind: value.Int}, Serial: true}, {Name: "note"}},
	})
	st := r.statement(store.Insert, table, "id|note", "-|a", "-|not picked", "-|b", "70|c", "0|d")
	st.Pick, st.Returning = []int32{0, 2, 3, 4}, table.Columns
	r.want(r.run(st), "0 0 1|a", "2 0 2|b", "3 0 70|c", "4 0 0|d")
	r.wantRows(allNotes, "0|d", "1|a", "2|b", "70|c")

	table = r.table("DROP TABLE t;" + orders)
	st = r.statement(store.Insert, table, "id|qty", "5|-", "3|2")
	st.Returning = table.ColumnsNamed([]string{"qty", "twice"})
	r.want(r.run(st), "0 0 7|14", "1 0 2|4")
	st = r.statement(store.Update, table, "id|qty", "5|1")
	st.Key, st.Set, st.Returning = []int{0}, []store.Assignment{{At: 1, Add: true}}, table.ColumnsNamed([]string{"twice"})
	r.want(r.run(st), "0 0 16")
}

// bad are rows that the table orders refuses, once it has the first, each with its refusal's code and column.
var bad = map[string]string{
	"1|b|1|1": record.Duplicate + " id", "2|a|1|1": record.Duplicate + " code", "2|b|0|1": record.Check,
	"2|b|NULL|1": record.NotNull + " qty", "2|b|1|9": record.ForeignKey,
}

const orderColumns, firstOrder = "id|code|qty|parent", "INSERT INTO t (id, code) VALUES (1, 'a');"

func refusals(r *rig) {
	table := r.table(orders + firstOrder)
	r.transact(func(tx store.Tx) {
		for line, want := range bad {
			got := r.refusal(tx, r.statement(store.Insert, table, orderColumns, line))
			if got.Code != want && says(got.Code, got.Column) != want || got.Cause == "" || got.EndsTransaction {
				r.Errorf("%s: got %+v, want %s", line, got, want)
			}
		}
		r.query(tx, "INSERT INTO t (id, code) VALUES (3, 'c')")
		// The row that holds the other unique value must be left alone.
		change := r.statement(store.Update, table, "id|code|qty", "3|a|2")
		change.Key, change.Set = []int{0}, []store.Assignment{{At: 1}, {At: 2}}
		r.want([]string{r.refusal(tx, change).Code}, record.Duplicate)
	})
	r.wantRows("SELECT id, code, qty FROM t ORDER BY id", "1|a|7", "3|c|7")
}

// refusalAmongMany is for bulk paths, which may skip or bend a bad row instead.
func refusalAmongMany(r *rig) {
	table := r.table(orders + firstOrder)
	r.transact(func(tx store.Tx) {
		for line := range bad {
			good := numbered(200, "1#0|#|1|1")
			got := r.refusal(tx, r.statement(store.Insert, table, slices.Concat([]string{orderColumns}, good[:150], []string{line}, good[150:])...))
			if got.Row != 150 && got.Row != store.NoRow {
				r.Errorf("%s: row %d is blamed", line, got.Row)
			}
		}
	})
	r.wantRows("SELECT id FROM t", "1")
}

func find(r *rig) {
	table := r.table(stock)
	st := r.statement(store.Find, table, "note|id", "a|1", "c|1", "NULL|1", "b|2")
	st.Key, st.Returning = []int{0}, table.Columns[:2]
	r.want(r.run(st), "0 0 1|10", "0 0 3|30", "3 0 2|NULL")
	st.Unless = []int{1}
	r.want(r.run(st), "0 0 3|30")

	// More than any one statement holds.
	const many = 30_000
	st = r.statement(store.Find, table, append(append([]string{"id"}, numbered(many, "1000#")...), "2")...)
	st.Key = []int{0}
	r.want(r.run(st), says(many, 0))
}

// alsoWithTriggers repeats a check for a table that may have triggers, which a store may write in another way.
func alsoWithTriggers(check func(*rig, *store.Table)) func(*rig) {
	return func(r *rig) {
		for _, triggers := range []bool{false, true} {
			table := r.table("DROP TABLE IF EXISTS t;" + stock)
			table.Triggers, table.Rewrites = triggers, triggers
			check(r, table)
		}
	}
}

func update(r *rig, table *store.Table) {
	st := r.statement(store.Update, table, "id|qty|note", "1|-|x", "2|2|NULL", "9|9|y", "3|30|-")
	st.Key, st.Set, st.Returning = []int{0}, []store.Assignment{{At: 1}, {At: 2}}, table.Columns[:1]
	r.want(r.run(st), "0 0 1", "1 0 2", "3 0 3")
	r.wantRows(allNotes, "1|10|x|5", "2|2|NULL|5", "3|30|a|NULL")

	st.Reset = true
	r.run(st)
	r.wantRows(allNotes, "1|7|x|5", "2|2|NULL|5", "3|30|NULL|NULL")

	r.db.Exec("UPDATE t SET qty = NULL WHERE id = 2")
	st = r.statement(store.Update, table, "id|qty", "1|-2", "2|4", "3|NULL")
	st.Key, st.Set = []int{0}, []store.Assignment{{At: 1, Add: true}}
	r.run(st)
	r.wantRows("SELECT qty FROM t ORDER BY id", "5", "4", "30")

	again := r.statement(store.Update, table, "id|qty|note", "1|1|p", "1|10|q", "9|9|y", "2|5|r", "9|9|z", "1|100|-")
	again.Key, again.Set, again.Steps = []int{0}, []store.Assignment{{At: 1, Add: true}, {At: 2}}, [][]int32{{0, 2, 3}, {1, 4}, {5}}
	r.want(r.run(again), "0 0", "1 0", "3 0", "5 0")
	r.wantRows("SELECT qty, note FROM t ORDER BY id", "116|q", "9|r", "30|NULL")

	st.Set = nil // as in a table that is all key
	r.want(r.run(st), "0 0", "1 0", "2 0")
}

func guards(r *rig, table *store.Table) {
	st := r.statement(store.Find, table, "id|version|qty|note", "1|5|1|x", "2|4|1|x", "3|0|1|x")
	st.Key, st.Guards = []int{0}, []store.Guard{{At: []int{1}, OrEqual: true}, {At: []int{1, 2}}}
	r.want(r.run(st), "0 2", "1 1", "2 0")

	st.Verb, st.Guards, st.Set = store.Update, []store.Guard{{At: []int{1}}}, []store.Assignment{{At: 1}, {At: 2, Add: true}, {At: 3}}
	r.want(r.run(st), "2 0")
	r.wantRows(allNotes, "1|10|a|5", "2|NULL|b|5", "3|31|x|0")

	// The guard must judge the row as it was, though the version is set before the note.
	for _, lines := range [][]string{{"1|6|1|y"}, {"2|4|1|y", "3|1|1|y"}} {
		anyway := r.statement(store.Update, table, append([]string{"id|version|qty|note"}, lines...)...)
		anyway.Key, anyway.Guards, anyway.Set, anyway.AddAnyway = st.Key, st.Guards, st.Set, true
		r.run(anyway)
	}
	r.wantRows(allNotes, "1|11|y|6", "2|1|b|5", "3|32|y|1")
}

func remove(r *rig) {
	table := r.table(stock)
	st := r.statement(store.Delete, table, "id|version", "1|6", "2|5", "9|6")
	st.Key, st.Guards = []int{0}, []store.Guard{{At: []int{1}}}
	r.want(r.run(st), "0 0")
	r.wantRows("SELECT id FROM t ORDER BY id", "2", "3")
}

func screen(r *rig) {
	if r.dialect.Embedded {
		return
	}
	table := r.table(orders + firstOrder)
	tx := r.begin()
	refused := func(st *store.Statement) (got []string) {
		result, err := tx.Run(r.ctx, st)
		r.must(err)
		for _, refusal := range result.Refused {
			got = append(got, says(refusal.Row, refusal.Cause))
		}
		return slices.Sorted(slices.Values(got))
	}
	st := r.statement(store.Screen, table, orderColumns, "2|b|1|1", "1|c|1|1", "3|a|1|NULL", "4|NULL|0|1", "5|d|1|9", "6|NULL|1|NULL")
	r.want(refused(st), "1 duplicate key (id)", "2 duplicate key (code)", "3 check positive failed", "4 no row in parents for (parent)")
	st.Set = []store.Assignment{{At: 2, Add: true}, {At: 3}} // what is added is not what is checked
	r.want(refused(st), "4 no row in parents for (parent)")
	r.want(refused(r.statement(store.Screen, table, "id|qty", "2|-", "3|1")))
}

func group(r *rig) {
	if r.dialect.Embedded {
		return
	}
	st := r.statement(store.Group, r.table("CREATE TABLE t (code char(4), n integer)"), "code|n", "x|1", "a|1", "b|1", "a |1", "a|2", "a|1", "b|1")
	st.Key, st.Pick = []int{0, 1}, st.Pick[1:]
	r.want(r.run(st), "3 1", "5 1", "6 2")
}
