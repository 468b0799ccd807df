package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
)

// screen tests every row against the table's constraints in one query, in the
// order in which the server would. A constraint on values that are not all
// known here is left to the write.
func (q *setQuery) screen(ctx context.Context) (result store.Result, err error) {
	var tests strings.Builder
	var refusals []store.Refusal
	test := func(refusal store.Refusal, fails string) {
		refusals = append(refusals, refusal)
		fmt.Fprintf(&tests, " WHEN %s THEN %d", fails, len(refusals))
	}

	for _, check := range q.Table.Checks {
		if _, ok := q.known(check.Columns); ok {
			test(check.Refusal(), "NOT ("+check.SQL+")")
		}
	}
	for _, key := range q.Table.Keys {
		if q.Set != nil || key.Irregular || q.Table.Hidden {
			continue
		}
		if values, ok := q.known(key.Columns); ok {
			var names []string
			for _, c := range key.Columns {
				names = append(names, c.Name)
			}
			test(key.Refusal(), q.withinIndex(names[0], values[0])+exists(q.Table.Name, names, values))
		}
	}
	for _, ref := range q.Table.References {
		if !ref.Visible || ref.Parent == q.Table.Name {
			continue
		}
		if values, ok := q.known(ref.Columns); ok {
			test(ref.Refusal(), "("+strings.Join(values, ", ")+") IS NOT NULL AND NOT "+exists(ref.Parent, ref.ParentColumns, values))
		}
	}
	if len(refusals) == 0 {
		return result, nil
	}

	// OFFSET 0 keeps the tests from being run once to filter and again to answer.
	hits, _, err := q.hits(ctx, "SELECT * FROM (SELECT "+rowNumber+", CASE"+tests.String()+" END AS failed FROM "+
		q.source()+" OFFSET 0) tested WHERE failed IS NOT NULL")
	for _, hit := range hits {
		refusal := refusals[hit.Mark-1]
		refusal.Row = hit.Row
		result.Refused = append(result.Refused, refusal)
	}
	return result, err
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

// known spells the values that columns would get, if every row settles them.
func (q *setQuery) known(columns []*store.Column) (values []string, ok bool) {
	positions, all := q.Positions(columns)
	if !all || len(columns) == 0 || slices.ContainsFunc(positions, func(at int) bool {
		lacking := q.Presence[at] != store.All && (q.Set != nil || q.Columns[at].Defaulted())
		return lacking || slices.Contains(q.Set, store.Assignment{At: at, Add: true})
	}) {
		return nil, false
	}
	for _, at := range positions {
		values = append(values, q.value(at))
	}
	return values, true
}

func exists(table store.Name, columns, values []string) string {
	equal := make([]string, len(columns))
	for i, column := range columns {
		equal[i] = "t." + dialect.Quote(column) + " = " + values[i]
	}
	return "EXISTS (SELECT FROM " + dialect.Table(table) + " t WHERE " + strings.Join(equal, " AND ") + " OFFSET 0)"
}
