package postgres

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// copy inserts with COPY: in binary, unless a column's type has only a text form here.
func (t *tx) copy(ctx context.Context, st *store.Statement, given []int) (store.Result, error) {
	columns := st.ColumnsAt(given)
	sql := "COPY " + dialect.Table(st.Table.Name) + " (" + dialect.List(columns) + ") FROM STDIN"
	data := &copyData{st: st, given: given, left: st.Pick}
	if !slices.ContainsFunc(columns, func(c *store.Column) bool { return c.Type.Kind == value.Array || c.Type.Kind == value.Other }) {
		sql += " (FORMAT binary)"
		data.waiting = []byte("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00")
		for _, at := range given {
			data.wires = append(data.wires, wireOf(&st.Columns[at].Type, at))
		}
	}

	tag, err := t.copyFrom(ctx, data, sql)
	if err == nil {
		if !st.Table.Rewrites {
			return store.Result{}, nil
		}
		return store.Result{Dropped: len(st.Pick) - int(tag.RowsAffected())}, nil
	}
	classified := classify(err, t.used)
	if refusal, ok := errors.AsType[*store.Refusal](classified); ok {
		if line := copyLine(err, st.Table); line >= 1 && line <= len(st.Pick) {
			refusal.Row = st.Pick[line-1]
		}
	}
	return store.Result{}, classified
}

// returnsGiven reports whether all that an insert is to return is stored just
// as its rows give it, so that COPY, which returns nothing, will do.
func returnsGiven(st *store.Statement, presence []store.Presence) bool {
	positions, all := st.Positions(st.Returning)
	return all && !slices.ContainsFunc(positions, func(at int) bool {
		c := st.Columns[at]
		plain := c.Type.Kind == value.Int || c.Type.Kind == value.UUID || c.Type.Kind == value.Text && !c.Inexact
		return !plain || presence[at] != store.All || st.Table.Rewrites
	})
}

// givenHits spells those values as the server would have.
func givenHits(st *store.Statement) []store.Hit {
	positions, _ := st.Positions(st.Returning)
	hits, cells, text := make([]store.Hit, len(st.Pick)), make(store.Row, len(st.Pick)*len(positions)), []byte{}
	for n, row := range st.Pick {
		hits[n], cells = store.Hit{Row: row, Values: cells[:len(positions):len(positions)]}, cells[len(positions):]
		for i, at := range positions {
			if v, start := st.Row(row)[at], len(text); v.Present() {
				text = st.Columns[at].Type.AppendText(text, v)
				hits[n].Values[i] = slices.Clip(text[start:])
			}
		}
	}
	return hits
}

// copyLine finds the line number in an error's prose, in any language. It is only a hint.
func copyLine(err error, table *store.Table) int {
	pgErr, _ := errors.AsType[*pgconn.PgError](err)
	for _, line := range slices.Backward(strings.Split(pgErr.Where, "\n")) {
		if _, rest, ok := strings.Cut(line, table.Name.Table); ok && strings.Contains(line, "COPY") {
			numbers := strings.FieldsFunc(rest, func(c rune) bool { return c < '0' || c > '9' })
			if len(numbers) > 0 {
				n, _ := strconv.Atoi(numbers[0])
				return n
			}
		}
	}
	return 0
}

// copyData encodes rows as they are sent, so the server works meanwhile and
// rows after a refused one are mostly never encoded.
type copyData struct {
	st              *store.Statement
	given           []int
	wires           []wire // nil for text
	left            []int32
	longest         int // of the rows so far, to tell whether the next is likely to fit
	buffer, waiting []byte
	text            []byte
}

// Read encodes rows straight into out. What does not fit waits in the buffer.
func (d *copyData) Read(out []byte) (int, error) {
	data := out[:copy(out, d.waiting):len(out)]
	d.waiting = d.waiting[len(data):]
	for ; len(d.left) > 0 && len(data) < len(out); d.left = d.left[1:] {
		if len(out)-len(data) > 2*d.longest {
			if grown := d.appendRow(data); cap(grown) == len(out) { // and has not moved
				d.longest, data = max(d.longest, len(grown)-len(data)), grown
				continue
			}
		}
		d.buffer = d.appendRow(d.buffer[:0])
		n := copy(out[len(data):], d.buffer)
		data, d.waiting, d.longest = out[:len(data)+n], d.buffer[n:], max(d.longest, len(d.buffer))
	}
	if len(d.left) == 0 && len(d.waiting) == 0 {
		return len(data), io.EOF
	}
	return len(data), nil
}

func (d *copyData) appendRow(dst []byte) []byte {
	if d.wires == nil {
		return d.appendText(dst, d.st.Row(d.left[0]))
	}
	return appendValues(be.AppendUint16(dst, uint16(len(d.wires))), d.wires, d.st.Row(d.left[0]))
}

var textEscapes = [256]byte{'\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

func (d *copyData) appendText(dst []byte, row []value.Value) []byte {
	for _, at := range d.given {
		if !row[at].Present() {
			dst = append(dst, "\\N\t"...)
			continue
		}
		d.text = d.st.Columns[at].Type.AppendText(d.text[:0], row[at])
		for _, c := range d.text {
			if escape := textEscapes[c]; escape != 0 {
				dst, c = append(dst, '\\'), escape
			}
			dst = append(dst, c)
		}
		dst = append(dst, '\t')
	}
	dst[len(dst)-1] = '\n'
	return dst
}
