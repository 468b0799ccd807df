package main

import (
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

// expect applies the records one at a time to a model that holds each id's version.
func expect(w *work) outcome {
	orders := newTotals(w.input.shape, w.store, "orders")
	lines := newTotals(orderLine, w.store, fmt.Sprintf("order_lines WHERE order_id = (id - 1) / %d + 1", linesPerOrder))
	var rejects int64

	versions := make([]version, 2*w.input.size+1)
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
			lines.addRow(lineID(id, k), v)
		}
	}

	o := outcome{[]check{orders.check}, check{"SELECT count(*) FROM rowdock_rejects", []int64{rejects}}}
	if w.input.layout.children > 0 {
		o.tables = append(o.tables, lines.check)
	}
	return o
}
