package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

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

	document string        // settings of the document type orders, as YAML
	first    []tool        // run before the clock starts
	filled   int           // the table is the large one, with so many rows
	delay    time.Duration // of a round trip to the database
}

func newWork(name, store, ddl string, in input) *work {
	w := &work{name: name, store: store, ddl: ddl, input: in}
	w.outcome = sync.OnceValue(func() outcome { return expect(w) })
	return w
}

// prepare brings a database to the work's starting state.
func (w *work) prepare(ctx context.Context, scratch string) (s setting, release func() error, err error) {
	s = setting{scratch: scratch, documents: fmt.Sprintf("documents: {orders: {table: orders, %s}}\n", w.document)}
	if s.file, err = w.input.file(); err != nil {
		return s, nil, err
	}
	if s.db, release, err = w.database(ctx); err != nil {
		return s, nil, err
	}
	if err = w.fill(ctx, s); err == nil && w.delay > 0 {
		direct, distant := release, *s.db
		var stop func() error
		if distant.URL, stop, err = delayed(s.db.URL, w.delay); err == nil {
			s.db, release = &distant, func() error { return errors.Join(stop(), direct()) }
		}
	}
	if err != nil {
		return s, nil, errors.Join(err, release())
	}
	return s, release, nil
}

func (w *work) database(ctx context.Context) (db *testdb.Database, release func() error, err error) {
	if w.filled > 0 {
		return largeTable(ctx, w)
	}
	if db, err = testdb.Create(w.store); err != nil {
		return nil, nil, err
	}
	if w.ddl != "" {
		if _, err := db.SQL.ExecContext(ctx, w.ddl); err != nil {
			return nil, nil, errors.Join(err, db.Close())
		}
	}
	return db, db.Close, nil
}

func (w *work) fill(ctx context.Context, s setting) (err error) {
	if c, earlier := clients[w.store], s; w.before.size > 0 {
		if earlier.file, err = w.before.as(c.layout).file(); err != nil {
			return err
		}
		if _, _, _, err := c.copying().run(ctx, earlier); err != nil {
			return err
		}
		if _, err := s.db.SQL.ExecContext(ctx, c.settle); err != nil {
			return err
		}
	}
	for _, t := range w.first {
		if _, _, _, err := t.run(ctx, s); err != nil {
			return err
		}
	}
	if w.store == "postgres" { // no run may pay for the pages that the one before it dirtied
		_, err = s.db.SQL.ExecContext(ctx, "CHECKPOINT")
	}
	return err
}
