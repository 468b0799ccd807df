package sqlite

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// writer runs a statement row by row, in order.
type writer struct {
	store.Clauses
	*conn
	params []param // in the order of their numbers
	result store.Result
}

// param is the value at a position, or whether it is absent.
type param struct {
	at       int
	isAbsent bool
}

func newWriter(c *conn, st *store.Statement) *writer {
	w := &writer{conn: c}
	w.Clauses = store.Clauses{
		Statement: st, Quote: dialect.Quote, Presence: st.Presence(), Sum: w.sum,
		Value:    func(at int) string { return w.param(param{at, false}) },
		IsAbsent: func(at int) string { return w.param(param{at, true}) },
	}
	return w
}

func (w *writer) param(p param) string {
	i := slices.Index(w.params, p)
	if i < 0 {
		i, w.params = len(w.params), append(w.params, p)
	}
	return "?" + strconv.Itoa(i+1)
}

// bindRow binds a row's parameters after the first skipped.
func (w *writer) bindRow(stmt *sqlite3.Stmt, skipped int, row int32) (err error) {
	values := w.Row(row)
	for i, p := range w.params {
		if p.isAbsent {
			err = stmt.BindBool(skipped+i+1, values[p.at].Absent())
		} else {
			err = w.bind(stmt, skipped+i+1, &w.Columns[p.at].Type, values[p.at])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) bind(stmt *sqlite3.Stmt, n int, t *value.Type, v value.Value) error {
	switch {
	case !v.Present():
		return stmt.BindNull(n)
	case t.Kind == value.Int || t.Kind == value.Bool:
		return stmt.BindInt64(n, v.Int())
	case t.Kind == value.Float:
		return stmt.BindFloat(n, v.Float())
	case t.Kind == value.Bytes:
		return stmt.BindBlob(n, nonNil(v.Bytes()))
	case t.Kind == value.Text:
		return bindText(stmt, n, v.Bytes())
	case t.Kind == value.Decimal && t.ViaFloat, t.Kind == value.Any && v.Int() == 1:
		whole, f, isWhole := exactNumber(v.Bytes())
		if isWhole {
			return stmt.BindInt64(n, whole)
		}
		return stmt.BindFloat(n, f)
	}
	c.text = t.AppendText(c.text[:0], v)
	return bindText(stmt, n, c.text)
}

// bindText lends the text, which SQLite copies at once. BindRawText would copy it twice.
func bindText(stmt *sqlite3.Stmt, n int, text []byte) error {
	return stmt.BindText(n, unsafe.String(unsafe.SliceData(text), len(text)))
}

// nonNil keeps an empty blob from being bound as NULL.
func nonNil(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}

// rowsPerInsert is where longer statements stop being faster; maxParams is SQLite's limit.
const rowsPerInsert, maxParams = 32, 32766

func (w *writer) insert() error {
	given, mixed := w.Given(w.Presence)
	into := "INSERT INTO " + dialect.Table(w.Table.Name)
	if len(given) == 0 {
		return w.each(into+" DEFAULT VALUES"+w.returning(), w.Pick)
	}
	into += " (" + dialect.List(w.ColumnsAt(given)) + ") VALUES "
	single := into + "(" + store.Join(given, ", ", w.Inserted) + ")" + w.returning()

	rows, size := w.Pick, min(rowsPerInsert, maxParams/len(given))
	// Foreign keys are tested once a statement, so a row could lean on a later one.
	selfReferring := slices.ContainsFunc(w.Table.References, func(r *store.Reference) bool { return r.Parent == w.Table.Name })
	if mixed || w.Returning != nil || w.Table.Triggers || selfReferring || len(rows) < size {
		return w.each(single, rows)
	}
	tuple := "(?" + strings.Repeat(", ?", len(given)-1) + ")"
	stmt, err := w.prepare(into + tuple + strings.Repeat(", "+tuple, size-1))
	for ; err == nil && len(rows) >= size; rows = rows[size:] {
		for i := 0; i < size && err == nil; i++ {
			err = w.bindRow(stmt, i*len(given), rows[i])
		}
		if err == nil {
			err = stmt.Exec()
		}
		if _, refused := errors.AsType[*store.Refusal](w.classify(err, w.Table)); refused && !w.db.GetAutocommit() {
			if err = w.each(single, rows[:size]); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return w.classify(err, w.Table)
	}
	return w.each(single, rows)
}

func (w *writer) returning() string {
	if w.Returning == nil {
		return ""
	}
	return " RETURNING 0, " + dialect.List(w.Returning)
}

func (w *writer) keyed() error {
	table := dialect.Table(w.Table.Name) + " AS t"
	if w.Verb == store.Delete {
		return w.each("DELETE FROM "+table+" WHERE "+w.Where()+w.returning(), w.Pick)
	}
	if set := w.Assignments(); w.Verb == store.Update && set != "" {
		return w.each("UPDATE "+table+" SET "+set+" WHERE "+w.Where()+w.returning(), w.Pick)
	}
	columns := store.Join(w.Returning, "", func(c *store.Column) string { return ", t." + dialect.Quote(c.Name) })
	return w.each(fmt.Sprintf("SELECT %s%s FROM %s WHERE %s", w.Mark(), columns, table, w.Where()), w.Pick)
}

// each runs sql once for each row. Its columns, if any, are a mark and the returned values.
func (w *writer) each(sql string, rows []int32) error {
	stmt, err := w.prepare(sql)
	if err != nil {
		return w.classify(err, w.Table)
	}
	for _, row := range rows {
		hits := len(w.result.Hits)
		err := w.one(stmt, row)
		if err == nil {
			continue
		}
		err = w.classify(err, w.Table)
		refusal, refused := errors.AsType[*store.Refusal](err)
		if !refused {
			return err
		}
		// Only a trigger or a conflict clause can make a refused statement leave something behind.
		if refusal.Row = row; w.Table.Triggers || refusal.EndsTransaction {
			return refusal
		}
		w.result.Hits, w.result.Refused = w.result.Hits[:hits], append(w.result.Refused, *refusal)
	}
	return nil
}

func (w *writer) one(stmt *sqlite3.Stmt, row int32) error {
	if err := w.bindRow(stmt, 0, row); err != nil {
		return err
	}
	if stmt.ColumnCount() > 0 {
		hits := len(w.result.Hits)
		for stmt.Step() {
			w.result.Hits = append(w.result.Hits, store.Hit{Row: row, Mark: int32(stmt.ColumnInt(0)), Values: readRow(stmt, 1)})
		}
		err := stmt.Reset()
		if err == nil && w.Verb == store.Insert && len(w.result.Hits) == hits {
			w.result.Dropped++
		}
		return err
	}

	// What a view's triggers do counts only among the connection's total changes.
	view, before := w.Table.InsertOnly, w.db.TotalChanges()
	if err := stmt.Exec(); err != nil {
		return err
	}
	switch changed := w.db.Changes() > 0 || view && w.db.TotalChanges() > before; {
	case w.Verb == store.Insert && !changed:
		w.result.Dropped++
	case w.Verb != store.Insert && changed:
		w.result.Hits = append(w.result.Hits, store.Hit{Row: row})
	}
	return nil
}
