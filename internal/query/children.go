package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

func (r *Reader) qualified(prefix string, columns []*store.Column) string {
	return store.Join(columns, ", ", func(c *store.Column) string { return prefix + r.Dialect.Quote(c.Name) })
}

// parentsAtOnce keeps a query's arguments within every database's limit.
const parentsAtOnce = 500

// addChildren gives rows their children, with a query for each table rather than for each row.
func (r *Reader) addChildren(ctx context.Context, p *document.Plan, parents []*node) error {
	for _, child := range p.Children {
		for some := range slices.Chunk(parents, parentsAtOnce) {
			if err := r.addList(ctx, p, child, some); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) addList(ctx context.Context, p, child *document.Plan, parents []*node) error {
	targets := p.Table.ColumnsNamed(child.Join.ParentColumns)
	positions, _ := (&store.Rows{Columns: p.Table.Columns}).Positions(targets)
	// The parent's values come back with each child, since only the database knows which of the child's equal them.
	var q store.Select
	q.Add(fmt.Sprintf("SELECT %s, %s FROM %s p JOIN %s c ON (%s) = (%[1]s) WHERE (%[1]s) IN (", r.qualified("p.", targets), r.qualified("c.", child.Table.Columns),
		r.Dialect.Table(p.Table.Name), r.Dialect.Table(child.Table.Name), r.qualified("c.", child.Join.Columns)))
	keys, open := make([]string, len(parents)), "("
	for i, parent := range parents {
		var key store.Row
		var args []store.Arg
		for _, at := range positions {
			key, args = append(key, parent.row[at]), append(args, r.stored(parent.columns[at], parent.row[at]))
		}
		if !slices.ContainsFunc(key, func(text []byte) bool { return text == nil }) {
			keys[i] = fmt.Sprintf("%q", key)
			q.Add(open, args...)
			open = "), ("
		}
	}
	q.Add("))")
	if columns, _ := order(child.Table); len(columns) > 0 {
		q.Add(" ORDER BY " + r.qualified("c.", columns))
	}
	var nodes []*node
	var err error
	if q.Args != nil {
		if nodes, err = r.nodes(ctx, q, slices.Concat(targets, child.Table.Columns)); err != nil {
			return err
		}
	}

	lists := map[string][]*node{}
	for _, n := range nodes {
		key := fmt.Sprintf("%q", n.row[:len(targets)])
		n.row, n.columns, lists[key] = n.row[len(targets):], n.columns[len(targets):], append(lists[key], n)
	}
	err = r.addChildren(ctx, child, nodes)
	for i, parent := range parents {
		out := append(value.AppendString(append(parent.children, ','), []byte(child.Field)), ":["...)
		for _, n := range lists[keys[i]] {
			out = n.appendJSON(separated(out))
		}
		parent.children = append(out, ']')
	}
	return err
}
