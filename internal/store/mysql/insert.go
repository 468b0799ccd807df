package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/store"
)

const (
	// statementBytes is where longer statements stop being faster.
	statementBytes = 256 << 10
	// leastLoad is the fewest rows for which LOAD DATA is worth its round trips.
	leastLoad = 32
)

// fill appends rows to a statement while they fit in size bytes, and returns how many that were: at least one.
func (c *conn) fill(sql []byte, separator byte, rows []int32, size int, add func(sql []byte, row int32) []byte) ([]byte, int) {
	limit := len(sql) + min(size, c.maxPacket/2)
	for n, row := range rows {
		end := len(sql)
		if n > 0 {
			sql = append(sql, separator)
		}
		if sql = add(sql, row); len(sql) > limit && n > 0 {
			return sql[:end], n
		}
	}
	return sql, len(rows)
}

func (t *tx) insert(ctx context.Context, st *store.Statement) (result store.Result, err error) {
	given, mixed := st.Given(st.Presence())
	given = slices.DeleteFunc(given, func(at int) bool { return st.Columns[at].Imagined })
	// In LOAD DATA LOCAL, what goes wrong in a trigger may leave no warning.
	if t.infile && !mixed && len(given) > 0 && len(st.Pick) >= leastLoad && st.Returning == nil && !st.Table.Triggers {
		if loaded, err := t.load(ctx, st, given); loaded || err != nil {
			return result, err
		}
	}
	for rows := st.Pick; len(rows) > 0; {
		sql, n := t.values(st, given, rows[:t.together(st, rows)])
		hits, err := t.returning(ctx, st, sql, rows[:n])
		if err != nil {
			return store.Result{}, blame(err, rows[:n])
		}
		result.Hits, rows = append(result.Hits, hits...), rows[n:]
	}
	return result, nil
}

// values spells an INSERT of the first n rows.
func (c *conn) values(st *store.Statement, given []int, rows []int32) (sql string, n int) {
	c.buffer = fmt.Appendf(c.buffer[:0], "INSERT INTO %s (%s) VALUES ", dialect.Table(st.Table.Name), dialect.List(st.ColumnsAt(given)))
	c.buffer, n = c.fill(c.buffer, ',', rows, statementBytes, func(sql []byte, row int32) []byte {
		values := st.Row(row)
		sql = append(sql, '(')
		for i, at := range given {
			if i > 0 {
				sql = append(sql, ',')
			}
			// Where 0 is a valid id, DEFAULT would give that.
			if column := st.Columns[at]; values[at].Absent() && !column.Serial {
				sql = append(sql, "DEFAULT"...)
			} else {
				sql = appendLiteral(sql, &column.Type, values[at])
			}
		}
		return append(sql, ')')
	})
	return string(c.buffer), n
}

// blame turns the place of a refused row in its statement into the row.
func blame(err error, rows []int32) error {
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		if len(rows) == 1 {
			refusal.Row = rows[0]
		} else if place := int(refusal.Row); place >= 0 && place < len(rows) {
			refusal.Row = rows[place]
		} else {
			refusal.Row = store.NoRow
		}
	}
	return err
}
