package sqlite

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

type conn struct {
	db         *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	spelled    [2]arguments // for the rows being written, and the next
	row        store.Row
	rowText    []byte
	shelf      *shelf
	readOnly   bool

	used []*store.Table // by the open transaction
}

func (c *conn) Usable() bool { return c.db.GetAutocommit() }

func (c *conn) Close() {
	c.forget()
	_ = c.db.Close() // it fails only while statements are open
}

func (c *conn) forget() {
	for _, stmt := range c.statements {
		_ = stmt.Close() // repeats an error that has been reported
	}
	clear(c.statements)
}

func (c *conn) prepare(sql string) (*sqlite3.Stmt, error) {
	if stmt, ok := c.statements[sql]; ok {
		return stmt, nil
	}
	stmt, _, err := c.db.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT)
	if err == nil {
		c.statements[sql] = stmt
	}
	return stmt, err
}

func (c *conn) exec(sql string) error {
	stmt, err := c.prepare(sql)
	if err == nil {
		err = stmt.Exec()
	}
	return c.classify(err, nil)
}

// maxStatements bounds the prepared statements that are kept.
const maxStatements = 256

// Begin takes the lock at once: a transaction that reads first could be refused its write later, without waiting.
func (c *conn) Begin(ctx context.Context, _ time.Duration) (store.Tx, error) {
	return c.begin(ctx, "BEGIN IMMEDIATE", false)
}

func (c *conn) Read(ctx context.Context) (store.Tx, error) { return c.begin(ctx, "BEGIN", true) }

func (c *conn) begin(ctx context.Context, sql string, readOnly bool) (store.Tx, error) {
	if readOnly != c.readOnly {
		if err := c.db.Exec("PRAGMA query_only = " + strconv.FormatBool(readOnly)); err != nil {
			return nil, c.classify(err, nil)
		}
		c.readOnly = readOnly
	}
	if len(c.statements) > maxStatements {
		c.forget()
	}
	c.used = nil
	defer c.db.SetInterrupt(c.db.SetInterrupt(ctx))
	if err := c.exec(sql); err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return &tx{conn: c}, nil
}

type tx struct {
	*conn
	depth int // of nesting
	ended bool
}

func (t *tx) savepoint() string { return "SAVEPOINT rowdock_" + strconv.Itoa(t.depth) }

// open keeps statements from committing by themselves after SQLite has ended the transaction.
func (t *tx) open(ctx context.Context) error {
	if t.db.GetAutocommit() {
		return errors.New("a ROLLBACK in one of the table's triggers or conflict clauses undid the whole transaction; " +
			"change it to ABORT, or load a file without --atomic and --dry-run")
	}
	return ctx.Err()
}

func (t *tx) Begin(ctx context.Context) (store.Tx, error) {
	if err := t.open(ctx); err != nil {
		return nil, err
	}
	nested := &tx{conn: t.conn, depth: t.depth + 1}
	return nested, t.exec(nested.savepoint())
}

func (t *tx) Commit(ctx context.Context) (err error) {
	if err := t.open(ctx); err != nil {
		return err
	}
	if t.depth == 0 {
		if err = t.verify(ctx); err == nil {
			err = t.exec("COMMIT")
		}
	} else if unresolved, _, _ := t.db.Status(sqlite3.DBSTATUS_DEFERRED_FKS, false); unresolved > 0 {
		refusal := foreignKeyRefusal(nil)
		err = &refusal
	} else {
		err = t.exec("RELEASE " + t.savepoint())
	}
	t.ended = err == nil
	return err
}

func (t *tx) Rollback() {
	if t.ended {
		return
	}
	if t.ended = true; t.db.GetAutocommit() {
		return
	}
	// If a nested transaction cannot be undone alone, all of it must go.
	if t.depth == 0 || t.exec("ROLLBACK TO "+t.savepoint()) != nil || t.exec("RELEASE "+t.savepoint()) != nil {
		_ = t.exec("ROLLBACK") // on failure the connection is no longer Usable
	}
}

func (t *tx) Query(ctx context.Context, sql string, args ...store.Arg) (answer store.Answer, err error) {
	if err := t.open(ctx); err != nil {
		return answer, err
	}
	if len(args) > 0 { // one statement, and likely to be run again
		var stmt *sqlite3.Stmt
		if stmt, err = t.prepare(sql); err == nil {
			answer.Rows, err = t.rowsOf(stmt, args)
		}
	}
	for len(args) == 0 && err == nil && strings.TrimSpace(sql) != "" {
		var stmt *sqlite3.Stmt
		if stmt, sql, err = t.db.Prepare(sql); stmt == nil {
			break
		}
		answer.Rows, err = t.rowsOf(stmt, nil)
		err = errors.Join(err, stmt.Close())
	}
	answer.Affected = t.db.Changes()
	return answer, t.classify(err, nil)
}

func (c *conn) bindArgs(stmt *sqlite3.Stmt, args []store.Arg) error {
	a := &c.spelled[0]
	a.reset()
	for _, arg := range args {
		a.add(&value.Type{Kind: arg.Kind}, arg.Value)
	}
	return c.bind(stmt, a.list)
}

func (c *conn) rowsOf(stmt *sqlite3.Stmt, args []store.Arg) (rows []store.Row, err error) {
	err = c.bindArgs(stmt, args)
	for err == nil && stmt.Step() {
		rows = append(rows, c.readRow(stmt, 0).Clone())
	}
	return rows, errors.Join(err, stmt.Reset(), stmt.ClearBindings())
}

// readRow returns a statement's columns from first on. They last until it is called again.
func (c *conn) readRow(stmt *sqlite3.Stmt, first int) store.Row {
	c.row, c.rowText = c.row[:0], slices.Grow(c.rowText[:0], 1)
	for i, columns := first, stmt.ColumnCount(); i < columns; i++ {
		start := len(c.rowText)
		switch stmt.ColumnType(i) {
		case sqlite3.NULL:
			c.row = append(c.row, nil)
			continue
		case sqlite3.INTEGER:
			c.rowText = strconv.AppendInt(c.rowText, stmt.ColumnInt64(i), 10)
		case sqlite3.BLOB:
			c.rowText = (&value.Type{Kind: value.Bytes}).AppendText(c.rowText, value.OfBytes(stmt.ColumnRawBlob(i)))
		case sqlite3.FLOAT:
			c.rowText = strconv.AppendFloat(c.rowText, stmt.ColumnFloat(i), 'g', -1, 64)
		default:
			c.rowText = append(c.rowText, stmt.ColumnRawText(i)...)
		}
		c.row = append(c.row, slices.Clip(c.rowText[start:]))
	}
	return c.row
}

func (t *tx) Run(ctx context.Context, st *store.Statement) (result store.Result, err error) {
	if err := t.open(ctx); err != nil {
		return result, err
	}
	if !slices.Contains(t.used, st.Table) {
		t.used = append(t.used, st.Table)
	}
	if len(st.Pick) == 0 {
		return result, nil
	}
	w := newWriter(t.conn, st)
	switch st.Verb {
	case store.Insert:
		err = w.insert()
	case store.Update, store.Delete, store.Find:
		err = w.keyed()
	default:
		err = errors.ErrUnsupported
	}
	return w.result, err
}
