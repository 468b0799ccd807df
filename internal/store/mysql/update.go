package mysql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// joinsSafely reports whether an UPDATE with a join is as strict as one without.
// With a BEFORE trigger, both servers can turn NULL into zero for a NOT NULL
// column, and MySQL ignores the limits of a double(m,d). Neither even warns.
func (q *setQuery) joinsSafely() bool {
	return !q.Table.Rewrites && !slices.ContainsFunc(q.Columns, func(c *store.Column) bool { return strings.HasPrefix(c.FullType, "double(") })
}

// updateEach does without a join.
func (q *setQuery) updateEach(ctx context.Context, rows []int32) error {
	var values []value.Value
	clauses := func(st store.Statement) *store.Clauses {
		c := q.clauses()
		c.Value = func(at int) string { return string(appendLiteral(nil, &q.Columns[at].Type, values[at])) }
		c.IsAbsent = func(at int) string { return strconv.FormatBool(values[at].Absent()) }
		c.Statement, c.Compared, st.AddAnyway = &st, nil, false
		return c
	}
	// Here each assignment sees the ones before it, so guards cannot be among them.
	// A row that they hold back gets its additions from a statement of its own.
	passing, held := clauses(*q.Statement), clauses(*q.Statement)
	held.Guards, held.Set = nil, slices.DeleteFunc(slices.Clone(q.Set), func(a store.Assignment) bool { return !a.Add })

	update := "UPDATE " + q.searched(q.Key) + " SET "
	for len(rows) > 0 {
		sql, n := q.fill(nil, ';', rows, statementBytes, func(sql []byte, row int32) []byte {
			if values = q.Row(row); q.AddAnyway && held.Assignments() != "" {
				sql = append(sql, update+held.Assignments()+" WHERE "+held.Where()+" AND "+passing.Mark()+" <> 0;"...)
			}
			return append(sql, update+passing.Assignments()+" WHERE "+passing.Where()...)
		})
		if err := q.do(ctx, string(sql)); err != nil {
			return blame(err, nil)
		}
		rows = rows[n:]
	}
	return nil
}
