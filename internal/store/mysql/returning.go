package mysql

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// together says how many of the first rows one statement may insert. MySQL
// reports only a statement's first generated id. The others follow it if all
// are generated, unless the table has triggers.
func (t *tx) together(st *store.Statement, rows []int32) int {
	serial := slices.IndexFunc(st.Table.Columns, func(c *store.Column) bool { return c.Serial })
	if t.mariaDB || st.Returning == nil || serial < 0 {
		return len(rows)
	} else if st.Table.Triggers {
		return 1
	}
	at := slices.Index(st.Columns, st.Table.Columns[serial])
	for n, row := range rows {
		if at >= 0 && st.Row(row)[at].Present() != st.Row(rows[0])[at].Present() {
			return n
		}
	}
	return len(rows)
}

// returning runs an INSERT of rows, and returns what Returning asks for.
func (t *tx) returning(ctx context.Context, st *store.Statement, sql string, rows []int32) (hits []store.Hit, err error) {
	if st.Returning == nil {
		return nil, t.do(ctx, sql)
	} else if t.mariaDB {
		err = t.each(ctx, sql+" RETURNING "+dialect.List(st.Returning), func(row store.Row) {
			hits = append(hits, store.Hit{Row: rows[len(hits)], Values: row.Clone()})
		})
		return hits, err
	}
	_, id, err := t.exec(ctx, sql)
	if err != nil {
		return nil, err
	}
	in := inserted{st, rows, id, t.idStep}
	for _, key := range st.Table.Keys {
		if !key.Irregular && !slices.ContainsFunc(key.Columns, in.unknown) && (st.Table.Rewrites || !slices.Equal(st.Returning, key.Columns)) {
			return t.readBack(ctx, in, key.Columns)
		}
	}
	return in.asGiven()
}

// inserted is what is known of the rows of one INSERT in MySQL, which has no RETURNING.
type inserted struct {
	*store.Statement
	rows          []int32
	firstID, step int64
}

// value returns what the n-th row gave a column, or its generated id.
func (in inserted) value(n int, c *store.Column) (v value.Value) {
	if at := slices.Index(in.Columns, c); at >= 0 {
		v = in.Row(in.rows[n])[at]
	}
	if v.Present() || !c.Serial {
		return v
	}
	id := in.firstID + int64(n)*in.step
	if c.Type.Kind == value.Decimal { // bigint unsigned
		return value.OfString(strconv.FormatUint(uint64(id), 10))
	}
	return value.OfInt(id)
}

func (in inserted) unknown(c *store.Column) bool {
	for n := range in.rows {
		if !in.value(n, c).Present() {
			return true
		}
	}
	return false
}

func (in inserted) untold(what string) error {
	return fmt.Errorf("MySQL does not tell what it stored in %s of %s, which child rows or a feed need; "+
		"give the table a key that is AUTO_INCREMENT or comes from the records", what, in.Table.Name.Table)
}

func (in inserted) asGiven() (hits []store.Hit, err error) {
	for n, row := range in.rows {
		hit := store.Hit{Row: row, Values: make(store.Row, len(in.Returning))}
		for i, c := range in.Returning {
			if v := in.value(n, c); v.Present() {
				hit.Values[i] = c.Type.AppendText([]byte{}, v)
			} else if c.Generated || v.Absent() && c.Default != "" || in.Table.Rewrites && c.NotNull {
				return nil, in.untold(c.Name)
			}
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func (t *tx) readBack(ctx context.Context, in inserted, key []*store.Column) ([]store.Hit, error) {
	find := &store.Statement{Verb: store.Find, Table: in.Table, Rows: &store.Rows{Columns: key}, Returning: in.Returning}
	find.Key, _ = find.Positions(key)
	for n := range in.rows {
		find.Pick = append(find.Pick, int32(n))
		for _, c := range key {
			find.Values = append(find.Values, in.value(n, c))
		}
	}
	found, err := (&setQuery{tx: t, Statement: find}).run(ctx)
	if err == nil && len(found.Hits) != len(in.rows) { // a trigger has changed the key
		err = in.untold(store.Names(key))
	}
	for i, hit := range found.Hits {
		found.Hits[i].Row = in.rows[hit.Row]
	}
	return found.Hits, err
}
