package storetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

const (
	notes    = "CREATE TABLE t (id integer PRIMARY KEY, note text);"
	allNotes = "SELECT * FROM t ORDER BY id"
)

func (r *rig) add(tx store.Tx, id int64) { r.query(tx, "INSERT INTO t (id) VALUES (?)", store.Int(id)) }

func (r *rig) nest(tx store.Tx) store.Tx {
	nested, err := tx.Begin(r.ctx)
	r.must(err)
	return nested
}

func commitAndRollback(r *rig) {
	r.db.Exec(notes)
	tx := r.begin()
	r.add(tx, 1)
	if r.wantRows("SELECT id FROM t"); r.conn.Usable() {
		r.Error("the connection is usable in the middle of a transaction")
	}
	tx.Rollback()
	if !r.conn.Usable() {
		r.Error("the connection is not usable after a rollback")
	}

	tx = r.begin()
	r.add(tx, 2)
	r.must(tx.Commit(r.ctx))
	next := r.begin()
	r.add(next, 3)
	tx.Rollback() // must not touch the next one
	r.must(next.Commit(r.ctx))
	r.wantRows("SELECT id FROM t ORDER BY id", "2", "3")
}

func nested(r *rig) {
	r.db.Exec(notes)
	r.transact(func(tx store.Tx) {
		kept := r.nest(tx)
		r.add(kept, 1)
		r.must(kept.Commit(r.ctx))
		kept.Rollback()

		undone := r.nest(tx)
		inner := r.nest(undone)
		r.add(inner, 2)
		r.must(inner.Commit(r.ctx))
		if _, err := undone.Query(r.ctx, "INSERT INTO t (id) VALUES (1)"); !isRefusal(err) {
			r.Errorf("a duplicate gave %v, want a refusal", err)
		}
		undone.Rollback()
		r.add(tx, 3)
	})
	tx := r.begin()
	last := r.nest(tx)
	r.add(last, 4)
	r.must(last.Commit(r.ctx))
	tx.Rollback()
	r.wantRows("SELECT id FROM t ORDER BY id", "1", "3")
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*store.Refusal](err)
	return ok
}

func (r *rig) count(tx store.Tx) []string {
	return []string{spell(r.query(tx, "SELECT count(*) FROM t").Rows[0])}
}

func visibility(r *rig) {
	table := r.table(notes)
	if r.dialect.Embedded { // nobody else can write meanwhile
		return
	}
	tx := r.begin()
	r.want(r.count(tx), "0")
	r.db.Exec("INSERT INTO t (id) VALUES (1)")
	r.want(r.count(tx), "1")
	tx.Rollback()

	tx, err := r.conn.Read(r.ctx)
	r.must(err)
	_, err = tx.Run(r.ctx, r.statement(store.Find, table, "id"))
	r.must(err)
	r.want(r.count(tx), "1")
	r.db.Exec("INSERT INTO t (id) VALUES (2)")
	r.want(r.count(tx), "1")
	tx.Rollback()

	tx = r.begin()
	r.want(r.count(tx), "2")
	r.db.Exec("INSERT INTO t (id) VALUES (3)")
	r.want(r.count(tx), "3")
}

func readOnly(r *rig) {
	r.db.Exec(notes)
	for _, sql := range []string{"INSERT INTO t (id) VALUES (1)", "DROP TABLE t"} {
		tx, err := r.connect().Read(r.ctx)
		r.must(err)
		if err := tx.Select(r.ctx, store.Select{Parts: []string{sql}}, func([]*store.Column, store.Row) error { return nil }); err == nil {
			r.Errorf("%s was allowed", sql)
		}
		tx.Rollback()
	}
	tx, err := r.conn.Read(r.ctx)
	r.must(err)
	tx.Rollback()
	r.transact(func(tx store.Tx) { r.add(tx, 2) })
	r.wantRows("SELECT id FROM t", "2")
}

func changedTable(r *rig) {
	table := r.table(notes)
	r.run(r.statement(store.Insert, table, "id", "1"))
	r.db.Exec("ALTER TABLE t ADD COLUMN more integer")
	for _, lines := range [][]string{{"id", "2"}, {"id"}} {
		tx := r.begin()
		_, err := tx.Run(r.ctx, r.statement(store.Insert, table, lines...))
		if r.must(err); !errors.Is(tx.Commit(r.ctx), store.ErrSchemaChanged) {
			r.Errorf("%d rows for an outdated table were committed", len(lines)-1)
		}
		tx.Rollback()
	}
	r.wantRows("SELECT id FROM t", "1")
}

func cancelled(r *rig) {
	table := r.table(notes)
	ctx, cancel := context.WithCancel(r.ctx)
	tx := r.begin()
	r.add(tx, 1)
	cancel()
	if _, err := tx.Run(ctx, r.statement(store.Insert, table, "id", "2")); !errors.Is(err, context.Canceled) || store.IsTransient(err) {
		r.Errorf("got %v, want the context's error", err)
	}
	tx.Rollback()
	r.wantRows(allNotes)
}

const awkward = "it's \"a\" \\N \\ ? $1 \t\r\n\x1a é🙂 "

func queries(r *rig) {
	r.db.Exec(notes)
	r.transact(func(tx store.Tx) {
		r.query(tx, "INSERT INTO t VALUES (1, '?'); INSERT INTO t VALUES (2, '')")
		r.query(tx, "INSERT INTO t VALUES (?, ?), (4, '?'), (5, ?)", store.Int(3), store.Text(awkward), store.Arg{Value: value.Null})
		for sql, want := range map[string]int64{"UPDATE t SET note = note WHERE id < ?": 2, "DELETE FROM t WHERE id = ? + 9": 0} {
			if got := r.query(tx, sql, store.Int(3)).Affected; got != want {
				r.Errorf("%s matched %d rows, want %d", sql, got, want)
			}
		}
		rows := r.query(tx, "SELECT note FROM t WHERE id > ? ORDER BY id", store.Int(1)).Rows
		r.want([]string{store.Join(rows, ";", spell)}, ";"+awkward+";?;NULL")
	})
	r.wantRows(allNotes, "1|?", "2|", "3|"+awkward, "4|?", "5|NULL")
	if _, err := r.begin().Query(r.ctx, "SELECT * FROM absent"); err == nil || isRefusal(err) || store.IsTransient(err) {
		r.Errorf("a missing table gave %v, want an error that stops the work", err)
	}
}

func selects(r *rig) {
	r.db.Exec("CREATE TABLE t (id integer, note text, day date); INSERT INTO t VALUES (1, 'a', '2025-01-31'), (2, '', NULL), (3, 'c', NULL)")
	tx, err := r.conn.Read(r.ctx)
	r.must(err)
	defer tx.Rollback()
	var q store.Select
	q.Add("SELECT id, note AS said, day FROM t WHERE note NOT IN ('?', ", store.Text(awkward), store.Text("c"))
	q.Add(") ORDER BY id")
	var got []string
	r.must(tx.Select(r.ctx, q, func(columns []*store.Column, row store.Row) error {
		got = append(got, store.Join(columns, ", ", func(c *store.Column) string { return fmt.Sprint(c.Name, " ", c.Type.Kind) }), spell(row))
		return nil
	}))
	const header = "id integer, said text, day date"
	r.want(got, header, "1|a|2025-01-31", header, "2||NULL")

	enough, visits := errors.New("enough"), 0
	if err := tx.Select(r.ctx, q, func([]*store.Column, store.Row) error { visits++; return enough }); !errors.Is(err, enough) || visits != 1 {
		r.Errorf("got %v after %d rows, want the visitor's error after one", err, visits)
	}
}
