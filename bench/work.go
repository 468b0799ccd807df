package main

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A work is a file to be applied to the table orders, by whichever tool.
type work struct {
	name    string
	store   string
	ddl     string
	before  input // what the table holds at the start; empty if unset
	input   input
	outcome func() outcome
}

func newWork(name, store, ddl string, in input) *work {
	w := &work{name: name, store: store, ddl: ddl, input: in}
	w.outcome = sync.OnceValue(func() outcome { return expect(w) })
	return w
}

// prepare brings a fresh database to the work's starting state.
func (w *work) prepare(ctx context.Context, db *testdb.Database) error {
	if _, err := db.SQL.ExecContext(ctx, w.ddl); err != nil || w.store == "sqlite" {
		return err
	} else if w.store == "mysql" {
		return prepareMySQL(ctx, db, w.before)
	}
	if w.before.size > 0 {
		if err := fill(ctx, db, w.before); err != nil {
			return err
		}
	}
	// No run may pay for the pages that the one before it dirtied.
	_, err := db.SQL.ExecContext(ctx, "CHECKPOINT")
	return err
}

func fill(ctx context.Context, db *testdb.Database, in input) error {
	path, err := in.file()
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	conn, err := db.SQL.Conn(ctx)
	if err != nil {
		return errors.Join(err, f.Close())
	}
	err = conn.Raw(func(c any) error {
		_, err := c.(*stdlib.Conn).Conn().PgConn().CopyFrom(ctx, f, "COPY orders FROM STDIN (FORMAT csv, HEADER)")
		return err
	})
	if err == nil {
		_, err = conn.ExecContext(ctx, "VACUUM ANALYZE orders")
	}
	return errors.Join(err, conn.Close(), f.Close())
}
