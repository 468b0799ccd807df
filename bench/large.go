package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/rowdock/rowdock/internal/testdb"
)

// largeTables take too long to fill for each run. Their rows have even ids and nothing else.
var largeTables = map[string]*testdb.Database{}

// largeTable lends the store's large table. Releasing it removes what a run has added.
func largeTable(ctx context.Context, w *work) (db *testdb.Database, release func() error, err error) {
	c := clients[w.store]
	run := func(sql string) error {
		_, err := db.SQL.ExecContext(ctx, sql)
		if err == nil {
			_, err = db.SQL.ExecContext(ctx, c.settle)
		}
		return err
	}
	if db = largeTables[w.store]; db == nil {
		if db, err = testdb.Create(w.store); err != nil {
			return nil, nil, err
		}
		if err := run(w.ddl + "INSERT INTO orders (id) SELECT 2 * n FROM (" + fmt.Sprintf(c.numbers, w.filled) + ") numbers"); err != nil {
			return nil, nil, errors.Join(err, db.Close())
		}
		largeTables[w.store] = db
	}
	return db, func() error {
		return run("DELETE FROM orders WHERE qty IS NOT NULL; DELETE FROM rowdock_loads; DELETE FROM rowdock_positions")
	}, nil
}

func dropLargeTables() {
	for _, db := range largeTables {
		if err := db.Close(); err != nil {
			log.Print(err)
		}
	}
}

// scattered is a file whose ids fall all over a large table, in no order.
func scattered(size, filled int) input {
	const prime = 7_368_787
	in := inserts(mixed, size)
	in.name = fmt.Sprint("scattered over ", filled)
	in.plan = func(i int) record { return record{id: 2*(i*prime%filled) + 1, version: stored, op: "insert"} }
	return in
}
