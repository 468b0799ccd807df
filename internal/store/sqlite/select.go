package sqlite

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// storedKinds are the kinds of values in columns without a declared type.
var storedKinds = map[sqlite3.Datatype]value.Kind{sqlite3.INTEGER: value.Int, sqlite3.FLOAT: value.Float, sqlite3.BLOB: value.Bytes}

func (t *tx) Select(ctx context.Context, q store.Select, visit func([]*store.Column, store.Row) error) (err error) {
	defer t.db.SetInterrupt(t.db.SetInterrupt(ctx))
	stmt, rest, err := t.db.Prepare(strings.Join(q.Parts, "?"))
	if stmt == nil {
		return t.classify(err, nil)
	}
	defer func() { err = cmp.Or(err, ctx.Err(), t.classify(stmt.Err(), nil)); _ = stmt.Close() }()
	if more, _, err := t.db.Prepare(rest); more != nil || err != nil {
		return errors.Join(errors.New("the query has several statements; give one"), more.Close())
	}
	if err := t.bindArgs(stmt, q.Args); err != nil {
		return err
	}
	var columns []*store.Column
	var untyped []int
	for stmt.Step() {
		// Only the first step shows the columns as they are after a change of the schema.
		for i := len(columns); i < stmt.ColumnCount(); i++ {
			columns = append(columns, &store.Column{Name: stmt.ColumnName(i), Type: declaredType(stmt.ColumnDeclType(i), true)})
			if columns[i].Type.Kind == value.Any {
				untyped = append(untyped, i)
			}
		}
		for _, i := range untyped {
			columns[i].Type.Kind = storedKinds[stmt.ColumnType(i)]
		}
		if err := visit(columns, t.readRow(stmt, 0)); err != nil {
			return err
		}
	}
	return nil
}
