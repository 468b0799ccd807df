package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// session is the driver's connection. It is used without database/sql, whose pool would hide a reconnection.
type session interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Validator
}

type conn struct {
	session session

	database, role string
	mariaDB        bool
	infile         bool // LOAD DATA LOCAL is allowed
	foldsNames     bool // of tables, to lower case
	maxPacket      int
	pageSize       int
	idStep         int64 // between generated ids

	pending   string    // statements that travel with the next one, to save round trips
	committed time.Time // last

	readOnly bool
	open     bool             // a transaction
	used     []*store.Table   // by it
	running  *store.Statement // if any
	lost     error            // why it can only be rolled back
	spent    bool             // the session must not serve another
	buffer   []byte           // for encoding
}

func (c *conn) Usable() bool { return !c.open && !c.spent && c.session.IsValid() }

func (c *conn) Close() { _ = c.session.Close() } // the server cleans up either way

// ready says why sql cannot be sent, if it cannot.
func (c *conn) ready(sql string) error {
	if c.lost == nil && len(c.pending)+len(sql) >= c.maxPacket-1 { // the server would hang up, as in an outage
		return fmt.Errorf("a record needs a statement of %d bytes, and the server's max_allowed_packet is %d; raise that", len(sql), c.maxPacket)
	}
	return c.lost
}

// script returns sql with the pending statements before it.
func (c *conn) script(sql string) string {
	sql, c.pending = c.pending+sql, ""
	return sql
}

// exec runs statements. It returns the rows that the last one matched, and the first id that it generated.
func (c *conn) exec(ctx context.Context, sql string) (matched, id int64, err error) {
	if err := c.ready(sql); err != nil {
		return 0, 0, err
	}
	result, err := c.session.ExecContext(ctx, c.script(sql), nil)
	if err != nil {
		return 0, 0, c.classify(err, sql)
	}
	matched, _ = result.RowsAffected() // the driver's never fail
	id, _ = result.LastInsertId()
	return matched, id, nil
}

func (c *conn) do(ctx context.Context, sql string) error {
	_, _, err := c.exec(ctx, sql)
	return err
}

// each runs statements, and shows the rows of all of them. visit must not keep a row.
func (c *conn) each(ctx context.Context, sql string, visit func(store.Row)) error {
	if err := c.ready(sql); err != nil {
		return err
	}
	rows, err := c.session.QueryContext(ctx, c.script(sql), nil)
	if err != nil {
		return c.classify(err, sql)
	}
	for err == nil {
		if err = scan(rows, resultColumns(rows), func(row store.Row) bool { visit(row); return true }); err == nil {
			err = rows.(driver.RowsNextResultSet).NextResultSet()
		}
	}
	if closing := rows.Close(); errors.Is(err, io.EOF) {
		err = closing
	}
	return c.classify(err, sql)
}

func (c *conn) query(ctx context.Context, sql string) (rows []store.Row, err error) {
	err = c.each(ctx, sql, func(row store.Row) { rows = append(rows, row.Clone()) })
	return rows, err
}

// resultColumns names and types the columns of a result.
func resultColumns(rows driver.Rows) (columns []*store.Column) {
	for i, name := range rows.Columns() {
		base := strings.ToLower(strings.TrimPrefix(rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i), "UNSIGNED "))
		columns = append(columns, &store.Column{Name: name, Type: value.Type{Kind: plainTypes[base].Kind, Scale: 6}, BaseType: base})
	}
	return columns
}

// scan shows the rows of one result, as text that value.Parser reads, while visit wants more.
func scan(rows driver.Rows, columns []*store.Column, visit func(store.Row) bool) error {
	values, row := make([]driver.Value, len(columns)), make(store.Row, len(columns))
	var text []byte
	for more := len(columns) > 0; more; more = visit(row) {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		text = text[:0]
		for i, v := range values {
			start := len(text)
			switch v := v.(type) {
			case nil:
				row[i] = nil
				continue
			case int64:
				text = strconv.AppendInt(text, v, 10)
			case []byte:
				if c := columns[i]; c.BaseType == "bit" {
					text = strconv.AppendUint(text, bits(v), 10)
				} else if c.Type.Kind == value.Bytes {
					text = c.Type.AppendText(text, value.OfBytes(v))
				} else {
					row[i] = v
					continue
				}
			default:
				text = fmt.Append(text, v)
			}
			row[i] = text[start:]
		}
	}
	return nil
}

func bits(bigEndian []byte) (n uint64) {
	for _, b := range bigEndian {
		n = n<<8 | uint64(b)
	}
	return n
}
