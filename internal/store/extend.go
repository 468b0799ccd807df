package store

import (
	"context"
	"errors"
	"slices"
)

// Extend creates wanted, or adds its columns to existing if that is not nil,
// and returns the table as it then is.
func Extend(ctx context.Context, tx Tx, d Dialect, existing, wanted *Table) (*Table, error) {
	var statements []string
	name := wanted.Name
	if existing == nil {
		statements = append(statements, d.CreateTable(wanted))
	} else if name = existing.Name; len(wanted.Columns) == 0 {
		return existing, nil
	} else if d.Rehearsing {
		return Imagine(existing, wanted), nil
	} else {
		for _, c := range wanted.Columns {
			statements = append(statements, d.AddColumn(name, c))
		}
	}
	for _, sql := range statements {
		_, err := tx.Query(ctx, sql)
		if _, refused := errors.AsType[*Refusal](err); refused { // by the catalog: another process was first
			return nil, Transient{Err: errors.New(err.Error())}
		} else if err != nil {
			return nil, err
		}
	}
	return tx.Describe(ctx, name)
}

// Imagine returns the table that Extend would, as far as that can be told without the database.
func Imagine(existing, wanted *Table) *Table {
	if existing == nil {
		return wanted
	}
	table := *existing
	table.Columns = slices.Clone(table.Columns)
	for _, c := range wanted.Columns {
		table.Columns = append(table.Columns, &Column{Name: c.Name, Type: c.Type, Imagined: true})
	}
	return &table
}
