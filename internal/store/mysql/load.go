package mysql

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// load inserts with LOAD DATA LOCAL. Whatever the sql_mode, that skips
// duplicates and bends values to fit, and only warns. So it counts only with
// every row stored and no warning at all; else it is undone, and a strict
// INSERT decides, of these rows or of fewer.
func (t *tx) load(ctx context.Context, st *store.Statement, given []int) (loaded bool, err error) {
	trial, err := t.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer trial.Rollback()

	name, data := rand.Text(), &fileData{st: st, given: given, left: st.Pick, buffer: t.buffer[:0]}
	client.RegisterReaderHandler(name, func() io.Reader { return data })
	defer client.DeregisterReaderHandler(name)
	stored, _, err := t.exec(ctx, loadStatement(name, st.Table.Name, st.ColumnsAt(given)))
	if t.buffer = data.buffer; errors.Is(err, errNoInfile) {
		t.infile = false
		return false, nil
	} else if err != nil {
		return false, blame(err, st.Pick)
	}

	// The count is complete, however few messages the server keeps.
	warnings, err := t.query(ctx, "SHOW COUNT(*) WARNINGS; SHOW WARNINGS LIMIT 1")
	switch {
	case err != nil:
		return false, err
	case warnings[0].Int(0) == 0 && stored == int64(len(st.Pick)):
		return true, trial.Commit(ctx)
	case len(warnings) > 1 && string(warnings[1][0]) != "Note":
		if refusal, ok := t.refusal(uint16(warnings[1].Int(1)), string(warnings[1][2])); ok {
			return false, blame(&refusal, st.Pick)
		}
	}
	return false, nil
}

func loadStatement(reader string, table store.Name, columns []*store.Column) string {
	var fields, decoded []string
	for i, c := range columns {
		field := fmt.Sprint("@field", i)
		switch {
		case c.Type.Kind == value.Bytes:
			decoded = append(decoded, quote(c.Name)+" = unhex("+field+")")
		case c.BaseType == "bit": // it would take the digits for its bytes
			decoded = append(decoded, quote(c.Name)+" = CAST("+field+" AS UNSIGNED)")
		default:
			field = quote(c.Name)
		}
		fields = append(fields, field)
	}
	sql := "LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + dialect.Table(table) +
		" CHARACTER SET " + charsetFor(columns) + ` FIELDS TERMINATED BY '\t' ENCLOSED BY '' ESCAPED BY '\\' LINES TERMINATED BY '\n' (` + strings.Join(fields, ", ") + ")"
	if decoded != nil {
		sql += " SET " + strings.Join(decoded, ", ")
	}
	return sql
}

// charsetFor spares the server from decoding each character, where every column takes the bytes as they are.
func charsetFor(columns []*store.Column) string {
	if slices.ContainsFunc(columns, func(c *store.Column) bool {
		return !c.Type.Numeric() && !c.Type.Counted() && (c.Type.Kind != value.Text || c.BaseType == "set" || charsetOf(c.Collation) != "utf8mb4")
	}) {
		return "utf8mb4"
	}
	return "binary"
}

// fileData encodes rows as they are sent, so the server works meanwhile.
type fileData struct {
	st     *store.Statement
	given  []int
	left   []int32
	buffer []byte
	sent   int
}

func (d *fileData) Read(out []byte) (int, error) {
	if len(d.buffer)-d.sent < len(out) {
		d.buffer, d.sent = d.buffer[:copy(d.buffer, d.buffer[d.sent:])], 0
		for ; len(d.left) > 0 && len(d.buffer) < len(out); d.left = d.left[1:] {
			d.buffer = d.appendRow(d.buffer, d.st.Row(d.left[0]))
		}
	}
	n := copy(out, d.buffer[d.sent:])
	if d.sent += n; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (d *fileData) appendRow(dst []byte, row []value.Value) []byte {
	for _, at := range d.given {
		if row[at].Present() {
			dst = append(inFile.appendValue(dst, &d.st.Columns[at].Type, row[at]), '\t')
		} else {
			dst = append(dst, "\\N\t"...)
		}
	}
	dst[len(dst)-1] = '\n'
	return dst
}
