package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
)

// screen tests every row against the table's constraints in one query.
func (q *setQuery) screen(ctx context.Context) (result store.Result, err error) {
	var screening store.Screening
	for _, test := range q.Tests(q.Presence) {
		values := make([]string, len(test.At))
		for i, at := range test.At {
			values[i] = q.value(at)
		}
		var fails string
		switch {
		case test.Check != nil:
			fails = "NOT (" + test.Check.SQL + ")"
		case test.Key != nil:
			fails = q.withinIndex(test.Stored[0], values[0]) + exists(q.Table.Name, test.Stored, values)
		default:
			fails = "(" + strings.Join(values, ", ") + ") IS NOT NULL AND NOT " + exists(test.Reference.Parent, test.Stored, values)
		}
		screening.Add(test, fails)
	}
	if screening.Empty() {
		return result, nil
	}

	// OFFSET 0 keeps the tests from being run once to filter and again to answer.
	hits, _, err := q.hits(ctx, "SELECT * FROM (SELECT "+rowNumber+", "+screening.Mark()+" AS failed FROM "+
		q.source()+" OFFSET 0) tested WHERE failed IS NOT NULL")
	return screening.Result(hits), err
}

// withinIndex spares the search for a value past the end of an index, as most
// are in an ordered file. Finding that end walks over other batches' uncommitted
// rows, which is not worth it for a few values.
func (q *setQuery) withinIndex(column, value string) string {
	const few = 1000
	if len(q.Pick) < few {
		return ""
	}
	return fmt.Sprintf("%s <= (SELECT %[2]s FROM %s t WHERE %[2]s IS NOT NULL ORDER BY 1 DESC LIMIT 1) AND ",
		value, "t."+dialect.Quote(column), dialect.Table(q.Table.Name))
}

func exists(table store.Name, columns, values []string) string {
	equal := make([]string, len(columns))
	for i, column := range columns {
		equal[i] = "t." + dialect.Quote(column) + " = " + values[i]
	}
	return "EXISTS (SELECT FROM " + dialect.Table(table) + " t WHERE " + strings.Join(equal, " AND ") + " OFFSET 0)"
}
