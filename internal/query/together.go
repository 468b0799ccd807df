package query

import (
	"context"
	"slices"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// GetTogether finds, with one query, the documents whose primary key is stored
// just as one of the keys spells it. Where it gives nil, only Get can tell.
func (r *Reader) GetTogether(ctx context.Context, keys [][]string) ([][]byte, error) {
	documents, table := make([][]byte, len(keys)), r.Plan.Table
	columns, primary := keyOf(r.Plan), table.PrimaryKey()
	if len(keys) < 2 || primary == nil || len(columns) != 1 || !slices.Equal(columns, primary.Columns) ||
		!slices.Contains([]value.Kind{value.Int, value.Text, value.UUID}, columns[0].Type.Kind) {
		return documents, nil
	}
	var args []store.Arg
	for _, key := range keys {
		if arg, err := r.argument(columns[0], key[0]); err == nil && len(key) == 1 {
			args = append(args, arg)
		}
	}
	if args == nil {
		return documents, nil
	}
	q := r.selectAll()
	q.Add(" AND "+r.Dialect.Quote(columns[0].Name)+" IN (", args...)
	q.Add(")")
	nodes, err := r.nodes(ctx, q, table.Columns)
	if err == nil {
		err = r.addChildren(ctx, r.Plan, nodes)
	}
	if err != nil {
		return nil, err
	}
	at, found := slices.Index(table.Columns, columns[0]), make(map[string]*node, len(nodes))
	for _, n := range nodes {
		found[string(n.row[at])] = n
	}
	for i, key := range keys {
		if n := found[key[0]]; n != nil && len(key) == 1 {
			documents[i] = n.appendJSON(nil)
		}
	}
	return documents, nil
}
