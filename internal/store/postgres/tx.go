package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

type conn struct {
	pg   *pgconn.PgConn
	role string
	// pending are statements that travel with the next one, to save round trips.
	pending []string
	used    []*store.Table               // by the open transaction
	buffer  []byte                       // for encoding
	checks  int                          // of a table's version, so far
	version *pgconn.StatementDescription // that check, once it is prepared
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
	return c.begin(ctx, fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = %d", idle.Milliseconds()), false)
}

func (c *conn) Read(ctx context.Context) (store.Tx, error) {
	return c.begin(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; SET LOCAL TimeZone = 'UTC'", true)
}

func (c *conn) begin(ctx context.Context, sql string, reads bool) (store.Tx, error) {
	c.pending, c.used = nil, nil
	if _, err := c.exec(ctx, sql); err != nil {
		return nil, classify(err, nil)
	}
	return &tx{conn: c, reads: reads}, nil
}

// script returns sql with the pending statements before it.
func (c *conn) script(sql string) string {
	sql, c.pending = strings.Join(append(c.pending, sql), "; "), c.pending[:0]
	return sql
}

// exec runs statements without parameters, and returns the last one's result.
func (c *conn) exec(ctx context.Context, sql string) (*pgconn.Result, error) {
	results, err := c.pg.Exec(ctx, c.script(sql)).ReadAll()
	if err != nil || len(results) == 0 {
		return &pgconn.Result{}, err
	}
	return results[len(results)-1], nil
}

// params are a statement's parameters as the protocol takes them.
type params struct {
	values   [][]byte
	types    []uint32
	formats  []int16
	prepared *pgconn.StatementDescription // to run in place of the text, if not nil
}

// execParams runs one statement and calls each for its rows, which it must not keep.
func (c *conn) execParams(ctx context.Context, sql string, p params, each func(store.Row)) (affected int64, err error) {
	var batch pgconn.Batch
	for _, before := range c.pending {
		batch.ExecParams(before, nil, nil, nil, nil)
	}
	c.pending = c.pending[:0]
	if p.prepared != nil {
		batch.ExecPrepared(p.prepared.Name, p.values, p.formats, nil)
	} else {
		batch.ExecParams(sql, p.values, p.types, p.formats, nil)
	}
	results := c.pg.ExecBatch(ctx, &batch)
	for results.NextResult() {
		rows := results.ResultReader()
		for rows.NextRow() {
			each(rows.Values())
		}
		tag, _ := rows.Close() // results.Close reports the error
		affected = tag.RowsAffected()
	}
	return affected, results.Close()
}

type tx struct {
	*conn
	depth int // of nesting
	ended bool
	reads bool
}

func (t *tx) savepoint() string { return "SAVEPOINT rowdock_" + strconv.Itoa(t.depth) }

func (t *tx) Begin(context.Context) (store.Tx, error) {
	nested := &tx{conn: t.conn, depth: t.depth + 1}
	t.pending = append(t.pending, nested.savepoint(), "SET CONSTRAINTS ALL DEFERRED")
	return nested, nil
}

func (t *tx) Commit(ctx context.Context) error {
	if t.depth > 0 {
		_, err := t.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE; RELEASE "+t.savepoint())
		t.ended = err == nil
		return classify(err, t.used)
	}
	if err := t.verify(ctx); err != nil {
		return err
	}
	result, err := t.exec(ctx, "COMMIT")
	if err == nil && result.CommandTag.String() != "COMMIT" {
		err = errors.New("the database rolled the transaction back")
	}
	t.ended = err == nil
	return classify(err, t.used)
}

func (t *tx) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	if t.depth > 0 {
		t.pending = append(t.pending, "ROLLBACK TO "+t.savepoint(), "RELEASE "+t.savepoint())
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	t.pending = nil
	_, _ = t.exec(ctx, "ROLLBACK") // on failure the connection is no longer Usable
}

func (t *tx) Query(ctx context.Context, sql string, args ...store.Arg) (answer store.Answer, err error) {
	defer func() { err = mend(err, t.role, nil, sql) }()
	if len(args) == 0 {
		result, err := t.exec(ctx, sql)
		for _, row := range result.Rows {
			answer.Rows = append(answer.Rows, row)
		}
		answer.Affected = result.CommandTag.RowsAffected()
		return answer, classify(err, nil)
	}
	sql = numbered(store.SplitAtMarks(sql, len(args)))
	answer.Affected, err = t.execParams(ctx, sql, params{values: spell(args)}, func(row store.Row) { answer.Rows = append(answer.Rows, row.Clone()) })
	return answer, classify(err, nil)
}

// numbered joins the parts of a query with $1, $2 and so on.
func numbered(parts []string) string {
	sql := parts[0]
	for i, part := range parts[1:] {
		sql += "$" + strconv.Itoa(i+1) + part
	}
	return sql
}

// spell gives arguments as text, whose types the server infers.
func spell(args []store.Arg) [][]byte {
	texts := make([][]byte, len(args))
	for i, arg := range args {
		if arg.Value.Present() {
			texts[i] = (&value.Type{Kind: arg.Kind}).AppendText([]byte{}, arg.Value)
		}
	}
	return texts
}

func (t *tx) Run(ctx context.Context, st *store.Statement) (result store.Result, err error) {
	defer func() { err = mend(err, t.role, st, "") }()
	if !slices.Contains(t.used, st.Table) {
		t.used = append(t.used, st.Table)
	}
	if len(st.Pick) == 0 {
		// The lock must come before the snapshot: a table that is rewritten after that looks empty.
		if t.reads {
			t.pending = append(t.pending, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "LOCK "+dialect.Table(st.Table.Name)+" IN ACCESS SHARE MODE")
		}
		return result, nil
	}
	presence := st.Presence()
	given, mixed := st.Given(presence)
	if st.Verb == store.Insert && !mixed && len(given) > 0 && !st.Table.InsertOnly && returnsGiven(st, presence) {
		if result, err = t.copy(ctx, st, given); err == nil && st.Returning != nil {
			result.Hits = givenHits(st)
		}
		return result, err
	}
	result, err = newSetQuery(t.conn, st, presence).run(ctx)
	return result, classify(err, t.used)
}
