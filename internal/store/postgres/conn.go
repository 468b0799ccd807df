package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/rowdock/rowdock/internal/store"
)

type conn struct {
	pg   *pgconn.PgConn
	role string
	// pending are statements that travel with the next one, to save round trips.
	pending []string
	buffer  []byte // for encoding
	room    room

	direct    bool      // it is known to reach one server process, with no pooler between
	committed time.Time // last
	checks    int       // of a table's version, so far
	prepared  bool      // that check is
}

// patience bounds the wait for a server that may be gone, when nothing depends on its answer.
const patience = 5 * time.Second

func (c *conn) Usable() bool { return !c.pg.IsClosed() && c.pg.TxStatus() == 'I' }

func (c *conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = c.pg.Close(ctx) // the server cleans up either way
	// After an interrupt, the server has the connection until its statement is cancelled.
	select {
	case <-c.pg.CleanupDone():
	case <-ctx.Done():
	}
}

func (c *conn) Begin(ctx context.Context, idle time.Duration) (store.Tx, error) {
	return c.begin(ctx, false, "BEGIN ISOLATION LEVEL READ COMMITTED", fmt.Sprint("SET LOCAL idle_in_transaction_session_timeout = ", idle.Milliseconds()))
}

func (c *conn) Read(ctx context.Context) (store.Tx, error) {
	return c.begin(ctx, true, "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY", "SET LOCAL TimeZone = 'UTC'")
}

// begin waits for the server only where its answer is news: that a connection
// has outlived its rest, or that a pooler has found it a server process.
func (c *conn) begin(ctx context.Context, reads bool, statements ...string) (store.Tx, error) {
	if c.pending = statements; !c.direct || time.Since(c.committed) > store.Lately {
		if _, err := c.exec(ctx, ""); err != nil {
			return nil, classify(err, nil)
		}
	}
	return &tx{conn: c, work: &work{reads: reads}}, nil
}

// script returns sql with the pending statements before it.
func (c *conn) script(sql string) string {
	sql, c.pending = strings.Join(append(c.pending, sql), "; "), c.pending[:0]
	return sql
}

// exec runs statements without parameters, and returns the last one's result.
func (c *conn) exec(ctx context.Context, sql string) (*pgconn.Result, error) {
	return last(c.pg.Exec(ctx, c.script(sql)))
}

func last(answers *pgconn.MultiResultReader) (*pgconn.Result, error) {
	results, err := answers.ReadAll()
	if err != nil || len(results) == 0 {
		return &pgconn.Result{}, err
	}
	return results[len(results)-1], nil
}

// pipeline runs the pending statements and those that send gives, in one round trip. It calls
// each for their rows, which it must not keep, and returns the last one's tag.
func (c *conn) pipeline(ctx context.Context, send func(*pgconn.Pipeline), each func(store.Row)) (tag pgconn.CommandTag, err error) {
	p := c.pg.StartPipeline(ctx)
	for _, before := range c.pending {
		p.SendQueryParams(before, nil, nil, nil, nil)
	}
	c.pending = c.pending[:0]
	send(p)
	for err = p.Sync(); err == nil; {
		var result any
		if result, err = p.GetResults(); result == nil {
			break
		} else if rows, ok := result.(*pgconn.ResultReader); ok {
			for rows.NextRow() {
				each(rows.Values())
			}
			tag, err = rows.Close()
		}
	}
	return tag, cmp.Or(err, p.Close())
}

// room is a message of no bytes, which moves those before it to a buffer that
// is kept. The library would grow a new one, step by step, for each large statement.
type room struct {
	pgproto3.Flush
	buffer []byte
}

// mostRoom holds any usual batch.
const mostRoom = 8 << 20

func (r *room) Encode(before []byte) ([]byte, error) { return append(r.buffer[:0], before...), nil }

// params are a statement's parameters as the protocol takes them.
type params struct {
	values  [][]byte
	formats []int16
}

// execParams runs one statement, as pipeline does.
func (c *conn) execParams(ctx context.Context, sql string, p params, each func(store.Row)) (affected int64, err error) {
	size := len(sql) + 4<<10
	for _, value := range p.values {
		size += 4 + len(value)
	}
	tag, err := c.pipeline(ctx, func(pipeline *pgconn.Pipeline) {
		if size <= mostRoom {
			c.room.buffer = slices.Grow(c.room.buffer[:0], size)
			c.pg.Frontend().Send(&c.room)
		}
		pipeline.SendQueryParams(sql, p.values, nil, p.formats, nil)
	}, each)
	return tag.RowsAffected(), err
}

// copyFrom runs a COPY. Data that fits one message is sent without the goroutines and writes that a stream takes.
func (c *conn) copyFrom(ctx context.Context, data io.Reader, sql string) (pgconn.CommandTag, error) {
	const oneMessage = 64 << 10
	c.buffer = slices.Grow(c.buffer[:0], oneMessage)
	n, end := data.Read(c.buffer[:oneMessage])
	if !errors.Is(end, io.EOF) {
		return c.pg.CopyFrom(ctx, io.MultiReader(bytes.NewReader(c.buffer[:n]), data), c.script(sql))
	}
	answers, wire := c.pg.Exec(ctx, c.script(sql)), c.pg.Frontend()
	if c.pg.IsBusy() { // a server that has not got as far as the COPY ignores its data
		wire.Send(&pgproto3.CopyData{Data: c.buffer[:n]})
		if wire.Send(&pgproto3.CopyDone{}); wire.Flush() != nil {
			_ = c.pg.Conn().Close() // so that no answer is awaited
		}
	}
	result, err := last(answers)
	return result.CommandTag, err
}
