package mysql

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// setQuery runs a statement as queries over the relation s, which JSON_TABLE
// makes of the values that a query mentions. It needs no temporary table.
type setQuery struct {
	*tx
	*store.Statement
	presence []store.Presence
	cells    []cell // of s, for the query being spelled
}

// cell is a column of s: the value at a position, or whether it is absent.
type cell struct {
	at       int
	isAbsent bool
}

const (
	// source stands for s in a query, until every cell has been mentioned.
	source = "\x00"
	// place counts the rows of s from 1.
	place = "s.rowdock_place"
)

func (q *setQuery) include(c cell) string {
	i := slices.Index(q.cells, c)
	if i < 0 {
		i, q.cells = len(q.cells), append(q.cells, c)
	}
	return "s.rowdock_" + strconv.Itoa(i)
}

// given spells a value to be stored. The server converts it strictly.
func (q *setQuery) given(at int) string {
	if q.Columns[at].Type.Kind == value.Bytes {
		return "unhex(" + q.include(cell{at: at}) + ")"
	}
	return q.include(cell{at: at})
}

// compared spells a value to be compared as its column would. Text that the
// column cannot hold equals nothing, though converting would make question marks of it.
func (q *setQuery) compared(at int) string {
	v, collation := q.given(at), q.Columns[at].Collation
	if charset := charsetOf(collation); charset != "" && charset != "utf8mb4" {
		return fmt.Sprintf("IF(CONVERT(CONVERT(%[1]s USING %[2]s) USING utf8mb4) = CAST(%[1]s AS BINARY), CONVERT(%[1]s USING %[2]s), NULL) COLLATE %[3]s",
			v, charset, collation)
	}
	return v
}

func (q *setQuery) clauses() *store.Clauses {
	return &store.Clauses{
		Statement: q.Statement, Quote: quote, Presence: q.presence, Value: q.given, Compared: q.compared,
		IsAbsent: func(at int) string { return q.include(cell{at, true}) },
		Sum:      func(_ int, a, b string) string { return a + " + " + b },
	}
}

// over runs a query for rows, in parts of about size bytes. do gets each part's SQL and rows.
func (q *setQuery) over(sql string, rows []int32, size int, do func(sql string, rows []int32) error) error {
	before, after, _ := strings.Cut(sql, source)
	after = "]', '$[*]' COLUMNS (rowdock_place FOR ORDINALITY" + q.declarations() + ")) s" + after
	for len(rows) > 0 {
		text, n := q.fill(append(append(q.buffer[:0], before...), "JSON_TABLE('["...), ',', rows, size, q.appendRow)
		q.buffer = append(text, after...)
		if err := do(string(q.buffer), rows[:n]); err != nil {
			return blame(err, nil)
		}
		rows = rows[n:]
	}
	return nil
}

func (q *setQuery) declarations() (list string) {
	for i, c := range q.cells {
		as := "boolean"
		if !c.isAbsent {
			as = carrier(q.Columns[c.at])
		}
		list += fmt.Sprintf(", rowdock_%d %s PATH '$[%[1]d]' ERROR ON ERROR", i, as)
	}
	return list
}

// appendRow spells every value as a string, since MySQL would read a long number as a double.
func (q *setQuery) appendRow(dst []byte, row int32) []byte {
	values := q.Row(row)
	dst = append(dst, '[')
	for i, c := range q.cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch v := values[c.at]; {
		case c.isAbsent && v.Absent():
			dst = append(dst, '1')
		case c.isAbsent:
			dst = append(dst, '0')
		case v.Present():
			dst = append(inJSON.appendValue(append(dst, '"'), &q.Columns[c.at].Type, v), '"')
		default:
			dst = append(dst, "null"...)
		}
	}
	return append(dst, ']')
}

// hits runs a query whose columns are a place, a mark and the returned values.
func (q *setQuery) hits(ctx context.Context, sql string, rows []int32) (hits []store.Hit, err error) {
	defer func() { q.cells = nil }() // the next query mentions its own
	err = q.over(sql, rows, statementBytes, func(sql string, rows []int32) error {
		return q.each(ctx, sql, func(row store.Row) {
			hits = append(hits, store.Hit{Row: rows[row.Int(0)-1], Mark: int32(row.Int(1)), Values: row[2:].Clone()})
		})
	})
	return hits, err
}

// joined spells the given rows with the stored ones that they hit. Reading s
// first uses the table's index, and makes an UPDATE work out all of a row's new
// values before it sets any.
func (q *setQuery) joined(c *store.Clauses) string {
	return source + " STRAIGHT_JOIN " + q.searched(q.Key) + " ON " + c.Where()
}

// searched spells the table as t, to be searched by the values at some positions.
// The server takes any JSON_TABLE for a few rows. If it thinks the table small,
// as it may all through a load, it would scan that for each, and wait for every lock on the way.
func (q *setQuery) searched(positions []int) string {
	var names []string
	for _, index := range q.Table.Indexes {
		if slices.ContainsFunc(positions, func(at int) bool { return q.Columns[at].Name == index.Columns[0].Name }) {
			names = append(names, quote(index.Name))
		}
	}
	if names == nil {
		return dialect.Table(q.Table.Name) + " t"
	}
	return dialect.Table(q.Table.Name) + " t FORCE INDEX (" + strings.Join(names, ", ") + ")"
}

func (q *setQuery) run(ctx context.Context) (result store.Result, err error) {
	c := q.clauses()
	returned := store.Join(q.Returning, "", func(c *store.Column) string { return ", t." + quote(c.Name) })
	switch q.Verb {
	case store.Screen:
		return q.screen(ctx)
	case store.Group:
		return q.group(ctx)
	case store.Find:
		result.Hits, err = q.hits(ctx, "SELECT "+place+", "+c.Mark()+returned+" FROM "+q.joined(c), q.Pick)
		return result, err
	}

	// A write tells only how many rows it hit, so they are found and locked first.
	if result.Hits, err = q.hits(ctx, "SELECT "+place+", 0"+returned+" FROM "+q.joined(c)+" FOR UPDATE /*!80001 OF t */", q.Pick); err != nil {
		return result, err
	}
	found := make([]int32, len(result.Hits))
	for i, hit := range result.Hits {
		found[i] = hit.Row
	}
	slices.Sort(found)
	found = slices.Compact(found)
	var sql string
	if q.Verb == store.Delete {
		sql = "DELETE t FROM " + q.joined(c)
	} else if set := c.Assignments(); set == "" {
		return result, nil
	} else if !q.joinsSafely() {
		return result, q.updateEach(ctx, found)
	} else {
		sql = "UPDATE " + q.joined(c) + " SET " + set
	}
	steps := [][]int32{found}
	if q.Steps != nil {
		steps = store.Among(q.Steps, found)
	}
	return result, q.write(ctx, sql, steps)
}

// write runs a statement for each step. Short ones travel together.
func (q *setQuery) write(ctx context.Context, sql string, steps [][]int32) error {
	var script strings.Builder
	send := func() error {
		defer script.Reset()
		if script.Len() == 0 {
			return nil
		}
		return q.do(ctx, script.String()[1:])
	}
	for _, step := range steps {
		if err := q.over(sql, step, statementBytes, func(sql string, _ []int32) (err error) {
			if script.Len()+len(sql) > min(8*statementBytes, q.maxPacket/2) {
				err = send()
			}
			script.WriteString(";" + sql)
			return err
		}); err != nil {
			return err
		}
	}
	return blame(send(), nil)
}

// group must see all rows in one query.
func (q *setQuery) group(ctx context.Context) (result store.Result, err error) {
	sql := fmt.Sprintf("SELECT * FROM (SELECT %[1]s AS this, min(%[1]s) OVER (PARTITION BY %s) AS earliest FROM %s) g WHERE this > earliest",
		place, store.Join(q.Key, ", ", q.compared), source)
	err = q.over(sql, q.Pick, q.maxPacket, func(sql string, rows []int32) error {
		if len(rows) < len(q.Pick) { // the engine then tries fewer
			return new(store.Refused("too_large", "", "", "the keys do not fit in max_allowed_packet"))
		}
		return q.each(ctx, sql, func(row store.Row) {
			result.Hits = append(result.Hits, store.Hit{Row: rows[row.Int(0)-1], Mark: rows[row.Int(1)-1]})
		})
	})
	return result, err
}
