package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

// atLimit compares a job with the least that PostgreSQL could be asked to do for it: binary COPY
// of files that it has made itself, on two connections that each take one half and commit once.
func atLimit(ours *job) target {
	w := ours.work
	limit := w.by(tool{name: "ready-made binary COPY", program: binary})
	limit.traffic = func(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
		if _, _, _, err := ours.tool.run(ctx, s); err != nil {
			return 0, 0, err
		}
		var halves [2]half
		for i, side := range []string{"<=", ">"} {
			h := &halves[i]
			if h.conn, err = pgconn.Connect(ctx, s.db.URL); err != nil {
				return 0, 0, err
			}
			defer h.conn.Close(ctx)
			h.path, h.tables = filepath.Join(s.scratch, fmt.Sprint("half", i)), []string{"orders"}
			err = h.dump(ctx, "orders", fmt.Sprint("id ", side, w.input.size/2))
			if w.input.layout.children > 0 {
				h.tables, err = append(h.tables, "order_lines"), errors.Join(err, h.dump(ctx, "order_lines", fmt.Sprint("order_id ", side, w.input.size/2)))
			}
			if err != nil {
				return 0, 0, err
			}
		}
		for _, sql := range []string{"TRUNCATE orders CASCADE", "CHECKPOINT"} {
			if _, err := s.db.SQL.ExecContext(ctx, sql); err != nil {
				return 0, 0, err
			}
		}
		start := time.Now()
		var both errgroup.Group
		for _, h := range halves {
			both.Go(func() error { return h.restore(ctx) })
		}
		err = both.Wait()
		perSecond = float64(w.input.size) / time.Since(start).Seconds()
		return perSecond, 0, errors.Join(err, w.outcome().verify(s.db, false))
	}
	return faster(w.name+": against the server's limit", 0, ours, limit)
}

// A half is one connection's rows, in a file for each table.
type half struct {
	conn   *pgconn.PgConn
	path   string
	tables []string
}

func (h half) dump(ctx context.Context, table, where string) error {
	f, err := os.Create(h.path + table)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	_, err = h.conn.CopyTo(ctx, w, "COPY (SELECT * FROM "+table+" WHERE "+where+" ORDER BY id) TO STDOUT (FORMAT binary)")
	return errors.Join(err, w.Flush(), f.Sync(), f.Close())
}

func (h half) restore(ctx context.Context) error {
	for _, table := range h.tables {
		f, err := os.Open(h.path + table)
		if err != nil {
			return err
		}
		_, err = h.conn.CopyFrom(ctx, f, "COPY "+table+" FROM STDIN (FORMAT binary)")
		if err = errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
