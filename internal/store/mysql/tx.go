package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

const (
	// patience bounds the wait for a server that may be gone, when nothing depends on its answer.
	patience = 5 * time.Second
	// forever is the longest wait_timeout, in seconds, that every server takes.
	forever = 2147483
	// rest follows the end of a transaction: an idle connection holds no locks.
	rest = "; SET wait_timeout = DEFAULT"
)

func (c *conn) Begin(ctx context.Context, idle time.Duration) (store.Tx, error) {
	seconds := cmp.Or(int((idle+time.Second-1)/time.Second), forever)
	return c.begin(ctx, fmt.Sprintf("SET wait_timeout = %d; START TRANSACTION", seconds), false)
}

func (c *conn) Read(ctx context.Context) (store.Tx, error) {
	return c.begin(ctx, "START TRANSACTION", true)
}

func (c *conn) begin(ctx context.Context, sql string, readOnly bool) (store.Tx, error) {
	// A connection that has just committed is alive, so the answer would be no news.
	quiet := readOnly == c.readOnly && time.Since(c.committed) < store.Lately
	// It is the session's mode, since DDL would end a read-only transaction and then run.
	if readOnly && !c.readOnly {
		sql = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + sql
	} else if !readOnly && c.readOnly {
		sql = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE; " + sql
	}
	c.open, c.readOnly, c.used, c.lost, c.pending = true, readOnly, nil, nil, ""
	if quiet {
		c.pending = sql + "; "
	} else if err := c.do(ctx, sql); err != nil {
		return nil, err
	}
	return &tx{conn: c}, nil
}

type tx struct {
	*conn
	depth int // of nesting
	ended bool
}

func (t *tx) savepoint() string { return "SAVEPOINT rowdock_" + strconv.Itoa(t.depth) }

func (t *tx) Begin(context.Context) (store.Tx, error) {
	nested := &tx{conn: t.conn, depth: t.depth + 1}
	t.pending += nested.savepoint() + "; "
	return nested, t.lost
}

func (t *tx) Commit(ctx context.Context) (err error) {
	if t.depth > 0 { // there are no deferred constraints, and the next savepoint of this name replaces it
		t.ended = t.lost == nil
		return t.lost
	}
	if err = t.verify(ctx); err == nil {
		err = t.do(ctx, "COMMIT"+rest)
	}
	if t.ended, t.open = err == nil, err != nil; t.ended {
		t.committed = time.Now()
	}
	return err
}

func (t *tx) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	if t.depth > 0 { // this may take as long as the writing did, and the transaction needs it done
		if err := t.do(context.Background(), "ROLLBACK TO "+t.savepoint()); err != nil {
			t.lost = err
		}
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	t.lost, t.pending = nil, ""
	t.open = t.do(ctx, "ROLLBACK"+rest) != nil
}

var counted = regexp.MustCompile(`(?i)^\s*(INSERT|UPDATE|DELETE)\b`)

func (t *tx) Query(ctx context.Context, sql string, args ...store.Arg) (answer store.Answer, err error) {
	t.spent = t.spent || strings.HasPrefix(sql, "CREATE TEMPORARY") // such a table outlives its transaction
	parts := store.SplitAtMarks(sql, len(args))
	text := []byte(parts[0])
	for i, arg := range args {
		text = append(appendLiteral(text, &value.Type{Kind: arg.Kind}, arg.Value), parts[i+1]...)
	}
	// The driver gives either rows or a count.
	if counted.MatchString(sql) {
		answer.Affected, _, err = t.exec(ctx, string(text))
	} else {
		answer.Rows, err = t.query(ctx, string(text))
	}
	return answer, err
}

// Select prepares its query, so that the server takes only one statement and no argument is ever read as SQL.
func (t *tx) Select(ctx context.Context, q store.Select, visit func([]*store.Column, store.Row) error) error {
	sql := strings.Join(q.Parts, "?")
	if err := t.ready(sql); err != nil {
		return err
	}
	if t.pending != "" {
		if err := t.do(ctx, "DO 0"); err != nil {
			return err
		}
	}
	stmt, err := t.session.PrepareContext(ctx, sql)
	if err != nil {
		return t.classify(err, sql)
	}
	defer stmt.Close()
	args := make([]driver.NamedValue, len(q.Args))
	for i, arg := range q.Args {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: parameter(arg)}
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(ctx, args)
	if err != nil {
		return t.classify(err, sql)
	}
	var stop error
	columns := resultColumns(rows)
	err = scan(rows, columns, func(row store.Row) bool {
		stop = visit(columns, row)
		return stop == nil
	})
	if stop != nil { // rather than read the rest, of which there may be no end
		abandon()
		t.spent, t.lost = true, stop
	}
	return cmp.Or(stop, t.classify(errors.Join(err, rows.Close()), sql))
}

func (t *tx) Run(ctx context.Context, st *store.Statement) (store.Result, error) {
	if !slices.Contains(t.used, st.Table) {
		t.used = append(t.used, st.Table)
	}
	t.running = st
	defer func() { t.running = nil }()
	switch {
	case len(st.Pick) == 0:
		return store.Result{}, nil
	case st.Table.Unfit != "" && st.Verb != store.Find:
		return store.Result{}, errors.New(st.Table.Unfit)
	case st.Verb == store.Insert:
		return t.insert(ctx, st)
	}
	result, err := (&setQuery{tx: t, Statement: st, presence: st.Presence()}).run(ctx)
	key := st.ColumnsAt(st.Key)
	if err != nil || st.Verb != store.Update || !slices.ContainsFunc(st.Returning, func(c *store.Column) bool { return !slices.Contains(key, c) }) {
		return result, err
	}
	// An update's hits have the values from before it.
	after := &store.Statement{Verb: store.Find, Table: st.Table, Rows: st.Rows, Key: st.Key, Returning: st.Returning}
	for _, hit := range result.Hits {
		after.Pick = append(after.Pick, hit.Row)
	}
	slices.Sort(after.Pick)
	after.Pick = slices.Compact(after.Pick)
	return t.Run(ctx, after)
}
