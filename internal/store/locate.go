package store

import (
	"context"
	"strings"
)

// Locate finds the schema of a table whose own name is in lower case.
func Locate(ctx context.Context, tx Tx, d Dialect, name Name) (_ Name, found bool, err error) {
	if d.Locate == "" {
		table, err := tx.Describe(ctx, name)
		if table == nil {
			return name, false, err
		}
		return table.Name, true, nil
	}
	answer, err := tx.Query(ctx, d.Locate, Text(d.Table(name)), Text(strings.ToLower(d.Table(name))))
	if len(answer.Rows) == 0 {
		return name, false, err
	}
	return Name{string(answer.Rows[0][0]), name.Table}, true, err
}
