package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// screen tests every row against the table's constraints in one query.
func (q *setQuery) screen(ctx context.Context) (result store.Result, err error) {
	var screening store.Screening
	for _, test := range q.Tests(q.presence) {
		values := make([]string, len(test.At))
		for i, at := range test.At {
			values[i] = "g." + quote(q.Columns[at].Name)
		}
		var fails string
		switch {
		case test.Check != nil && !predictable(test.Check):
			continue
		case test.Check != nil:
			fails = "NOT (" + test.Check.SQL + ")"
		case test.Key != nil:
			fails = q.withinIndex(test.At[0], values[0]) + exists(q.searched(test.At), test.Stored, values)
		default:
			fails = strings.Join(values, " IS NOT NULL AND ") + " IS NOT NULL AND NOT " + exists(dialect.Table(test.Reference.Parent)+" t", test.Stored, values)
		}
		for _, at := range test.At {
			q.include(cell{at: at})
		}
		screening.Add(test, fails)
	}
	if screening.Empty() {
		return result, nil
	}
	named := store.Join(q.cells, "", func(c cell) string { return ", " + q.compared(c.at) + " AS " + quote(q.Columns[c.at].Name) })
	hits, err := q.hits(ctx, "SELECT rowdock_place, "+screening.Mark()+" AS rowdock_failed FROM (SELECT "+place+named+
		" FROM "+source+") g HAVING rowdock_failed IS NOT NULL", q.Pick)
	return screening.Result(hits), err
}

// withinIndex spares the search for a value past the end of an index, as most are in an ordered file.
func (q *setQuery) withinIndex(at int, given string) string {
	c := q.Columns[at]
	if c.Type.Kind == value.Enum || c.BaseType == "set" || c.BaseType == "bit" { // their index has another order than their values
		return ""
	}
	return given + " <= (SELECT max(t." + quote(c.Name) + ") FROM " + dialect.Table(q.Table.Name) + " t) AND "
}

// predictable reports whether a check is sure to say of given values what it would of stored ones.
// The catalog garbles some text beyond ASCII, and s carries some types as others.
func predictable(check *store.Check) bool {
	return !strings.ContainsFunc(check.SQL, func(c rune) bool { return c > '~' || c == '?' }) &&
		!slices.ContainsFunc(check.Columns, func(c *store.Column) bool {
			return c.Type.Kind != value.Text && carrier(c) != c.FullType || c.BaseType == "set"
		})
}

// exists spells a lookup for each row. EXISTS would let the server read the whole table once instead.
func exists(table string, columns, values []string) string {
	equal := make([]string, len(columns))
	for i, column := range columns {
		equal[i] = "t." + quote(column) + " = " + values[i]
	}
	return "(SELECT 1 FROM " + table + " WHERE " + strings.Join(equal, " AND ") + " LIMIT 1) <=> 1"
}
