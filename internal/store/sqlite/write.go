package sqlite

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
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

// valuesPerInsert is where longer statements stop being faster.
const valuesPerInsert = 512

func (w *writer) insert() error {
	given, mixed := w.Given(w.Presence)
	into := "INSERT INTO " + dialect.Table(w.Table.Name)
	if len(given) == 0 {
		return w.each(into + " DEFAULT VALUES" + w.returning())
	}
	into += " (" + dialect.List(w.ColumnsAt(given)) + ") VALUES "
	single := into + "(" + store.Join(given, ", ", w.Inserted) + ")" + w.returning()

	// Foreign keys are tested once a statement, so a row could lean on a later one.
	selfReferring := slices.ContainsFunc(w.Table.References, func(r *store.Reference) bool { return r.Parent == w.Table.Name })
	size := valuesPerInsert / len(given)
	if mixed || w.Returning != nil || w.Table.Triggers || selfReferring || size < 2 || len(w.Pick) < size || !w.appends() {
		return w.each(single)
	}
	tuple := "(?" + strings.Repeat(", ?", len(given)-1) + ")"
	several, err := w.prepare(into + tuple + strings.Repeat(", "+tuple, size-1))
	if err != nil {
		return w.classify(err, w.Table)
	}
	one, err := w.prepare(single)
	if err != nil {
		return w.classify(err, w.Table)
	}
	clean := true // the rows before these, so that trying several is likely to pay
	for rows, args := range w.groups(size) {
		if clean && len(rows) == size {
			if err = w.bind(several, args); err == nil {
				err = several.Exec()
			}
			if err = w.classify(err, w.Table); err == nil {
				continue
			} else if refusal, ok := errors.AsType[*store.Refusal](err); !ok || refusal.EndsTransaction {
				return err
			}
		}
		refused := len(w.result.Refused)
		for i, row := range rows {
			if err := w.alone(one, row, args[i*len(given):][:len(given)]); err != nil {
				return err
			}
		}
		clean = len(w.result.Refused) == refused
	}
	return nil
}

// appends reports whether most rows go on the same page as the one before. A statement for
// several rows copies each page that it touches, to be undone alone; one for a single row need not.
func (w *writer) appends() bool {
	if w.Table.Indexes != nil {
		return false
	}
	rowid := slices.IndexFunc(w.Columns, func(c *store.Column) bool { return c.Serial })
	descents := 0
	for i := 1; rowid >= 0 && i < len(w.Pick); i++ {
		if w.Row(w.Pick[i])[rowid].Int() < w.Row(w.Pick[i-1])[rowid].Int() {
			descents++
		}
	}
	return descents <= len(w.Pick)/8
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
		return w.each("DELETE FROM " + table + " WHERE " + w.Where() + w.returning())
	}
	if set := w.Assignments(); w.Verb == store.Update && set != "" {
		return w.each("UPDATE " + table + " SET " + set + " WHERE " + w.Where() + w.returning())
	}
	columns := store.Join(w.Returning, "", func(c *store.Column) string { return ", t." + dialect.Quote(c.Name) })
	return w.each(fmt.Sprintf("SELECT %s%s FROM %s WHERE %s", w.Mark(), columns, table, w.Where()))
}

// each runs sql once for each row. Its columns, if any, are a mark and the returned values.
func (w *writer) each(sql string) error {
	stmt, err := w.prepare(sql)
	if err != nil {
		return w.classify(err, w.Table)
	}
	for rows, args := range w.groups(1) {
		if err := w.alone(stmt, rows[0], args); err != nil {
			return err
		}
	}
	return nil
}

// alone runs a statement for one row, and sets the row aside if it is refused.
func (w *writer) alone(stmt *sqlite3.Stmt, row int32, args []store.Arg) error {
	hits := len(w.result.Hits)
	err := w.one(stmt, row, args)
	if err == nil {
		return nil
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
	return nil
}

func (w *writer) one(stmt *sqlite3.Stmt, row int32, args []store.Arg) error {
	if err := w.bind(stmt, args); err != nil {
		return err
	}
	if stmt.ColumnCount() > 0 {
		hits := len(w.result.Hits)
		for stmt.Step() {
			w.result.Hits = append(w.result.Hits, store.Hit{Row: row, Mark: int32(stmt.ColumnInt(0)), Values: w.readRow(stmt, 1).Clone()})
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
