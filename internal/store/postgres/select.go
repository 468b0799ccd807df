package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

func (t *tx) Select(ctx context.Context, q store.Select, visit func([]*store.Column, store.Row) error) error {
	if len(t.pending) > 0 {
		if _, err := t.exec(ctx, ""); err != nil {
			return classify(err, nil)
		}
	}
	rows := t.pg.ExecParams(ctx, numbered(q.Parts), spell(q.Args), nil, nil, nil)
	columns := resultColumns(rows.FieldDescriptions())
	for rows.NextRow() {
		if err := visit(columns, rows.Values()); err != nil {
			_ = t.pg.Conn().Close() // rather than read the rest, of which there may be no end
			_, _ = rows.Close()
			return err
		}
	}
	_, err := rows.Close()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == readOnly && t.reads { // the query's fault, not a standby's
		return err
	}
	return mend(classify(err, nil), t.role, nil, q.Parts[0])
}

// wellKnown names the built-in types, whose numbers are the same in every database.
var wellKnown = pgtype.NewMap()

func resultColumns(fields []pgconn.FieldDescription) []*store.Column {
	columns := make([]*store.Column, len(fields))
	for i, field := range fields {
		columns[i] = &store.Column{Name: field.Name, Type: value.Type{Kind: value.Other}}
		known, ok := wellKnown.TypeForOID(field.DataTypeOID)
		if !ok {
			continue
		}
		name, isArray := strings.CutPrefix(known.Name, "_")
		if t, ok := builtin[name]; ok && isArray {
			columns[i].Type = value.Type{Kind: value.Array, Elem: &t}
		} else if ok {
			columns[i].Type = t
		}
	}
	return columns
}
