package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A check is a query for one row of numbers, and the numbers that it must give.
type check struct {
	query string
	want  []int64
}

func (c check) run(db *testdb.Database) error {
	rows, err := db.Query(c.query)
	if err != nil {
		return err
	}
	want := make([]string, len(c.want))
	for i, n := range c.want {
		want[i] = strconv.FormatInt(n, 10)
	}
	if !slices.Equal(rows[0], want) {
		return fmt.Errorf("wrong result: %s gives %v, want %v", c.query, rows[0], want)
	}
	return nil
}

// totals is a check on the sum of each column's weights, and on the number of rows.
type totals struct {
	check
	shape shape
}

func newTotals(s shape, store, from string) totals {
	whole := "bigint"
	if store == "mysql" {
		whole = "signed"
	}
	sums := s.list(func(c column) string {
		return fmt.Sprintf("CAST(coalesce(sum("+c.kind.in[store].weight+"), 0) AS "+whole+")", c.name)
	})
	return totals{check{"SELECT " + sums + ", count(*) FROM " + from, make([]int64, len(s.columns)+1)}, s}
}

func (t totals) addRow(id int, v version) {
	for i, field := range t.shape.row(id, v) {
		t.want[i] += field.weight
	}
	t.want[len(t.shape.columns)]++
}

// An outcome is what a work must leave in the database.
type outcome struct {
	tables  []check
	rejects check // only Rowdock keeps its rejects in the database
}

func (o outcome) verify(db *testdb.Database, withRejects bool) (err error) {
	for _, c := range o.tables {
		err = errors.Join(err, c.run(db))
	}
	if withRejects {
		err = errors.Join(err, o.rejects.run(db))
	}
	return err
}

// expect applies the records one at a time to a model that holds each id's version.
func expect(w *work) outcome {
	orders := newTotals(w.input.shape, w.store, "orders WHERE qty IS NOT NULL") // as it is in the rows that only fill a table
	lines := newTotals(orderLine, w.store, fmt.Sprintf("order_lines WHERE id - (order_id - 1) * %[1]d BETWEEN 1 AND %[1]d", w.input.layout.children))
	var rejects int64

	last := 0
	for _, in := range []input{w.before, w.input} {
		for r := range in.records() {
			last = max(last, r.id)
		}
	}
	versions := make([]version, last+1)
	for r := range w.before.records() {
		versions[r.id] = r.version
	}
	for r := range w.input.records() {
		switch {
		case r.fault != good:
			rejects++
		case r.op == "delete":
			versions[r.id] = 0
		case r.op == "add":
			orders.want[qtyColumn] += w.input.fields(r)[qtyColumn].weight
		default:
			versions[r.id] = r.version
		}
	}
	for id, v := range versions {
		if v == 0 {
			continue
		}
		orders.addRow(id, v)
		for k := range w.input.layout.children {
			lines.addRow(w.input.layout.lineID(id, k), v)
		}
	}

	o := outcome{[]check{orders.check}, check{"SELECT count(*) FROM rowdock_rejects WHERE closed_at IS NULL", []int64{rejects}}}
	if w.input.layout.children > 0 {
		o.tables = append(o.tables, lines.check)
	}
	return o
}
