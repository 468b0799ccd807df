package query

import (
	"context"
	"slices"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Reader reads a type's documents in one transaction.
type Reader struct {
	Tx      store.Tx
	Dialect store.Dialect
	Plan    *document.Plan

	size int // of what has been read
}

// node is a row, and the JSON of its children so far.
type node struct {
	row      store.Row
	columns  []*store.Column
	children []byte
}

func (n *node) appendJSON(dst []byte) []byte {
	return append(append(document.AppendMembers(append(dst, '{'), n.columns, n.row), n.children...), '}')
}

// keyOf returns the columns by which a document is asked for, or nil.
func keyOf(p *document.Plan) (key []*store.Column) {
	for _, name := range p.Type.Key {
		key = append(key, p.Column(name))
	}
	if primary := p.Table.PrimaryKey(); key == nil && primary != nil {
		return primary.Columns
	}
	return key
}

// Get returns the document that has a key.
func (r *Reader) Get(ctx context.Context, key []string) ([]byte, error) {
	columns := keyOf(r.Plan)
	if columns == nil {
		return nil, mistake("%s has no key; find its documents with ?column=value", r.Plan.Table.Name.Table)
	} else if len(key) != len(columns) {
		return nil, mistake("the key is (%s); give one part of the path for each, with %%2F for a slash in a value", store.Names(columns))
	}
	q := r.selectAll()
	for i, c := range columns {
		if err := r.compare(&q, c, "IN", key[i:i+1]); err != nil {
			return nil, err
		}
	}
	q.Add(" LIMIT 2")
	nodes, err := r.nodes(ctx, q, r.Plan.Table.Columns)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) == 0:
		return nil, ErrNotFound
	case len(nodes) > 1:
		return nil, mistake("several documents have this key; list them with ?%s=value", columns[0].Name)
	}
	err = r.addChildren(ctx, r.Plan, nodes)
	return nodes[0].appendJSON(nil), err
}

func (r *Reader) selectAll() (q store.Select) {
	q.Add("SELECT " + r.Dialect.List(r.Plan.Table.Columns) + " FROM " + r.Dialect.Table(r.Plan.Table.Name) + " WHERE 1 = 1")
	return q
}

func (r *Reader) nodes(ctx context.Context, q store.Select, columns []*store.Column) (nodes []*node, err error) {
	err = run(ctx, r.Tx, q, func(found []*store.Column, row store.Row) error {
		n := &node{row: row.Clone(), columns: columns}
		for i, c := range columns {
			if r.size += len(row[i]) + 32; c.Type.Kind == value.Any { // each value has a type of its own
				n.columns = slices.Clone(n.columns)
				n.columns[i] = &store.Column{Name: c.Name, Type: found[i].Type}
			}
		}
		if nodes = append(nodes, n); r.size > maxAnswer {
			return errTooLarge
		}
		return nil
	})
	return nodes, err
}

// order returns columns that put a table's rows in a fixed order, and whether no two rows are equal in them.
func order(table *store.Table) (columns []*store.Column, unique bool) {
	if primary := table.PrimaryKey(); primary != nil {
		return primary.Columns, true
	}
	for _, key := range table.Keys {
		if !key.Irregular && !slices.ContainsFunc(key.Columns, func(c *store.Column) bool { return !c.NotNull }) {
			return key.Columns, true
		}
	}
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c *store.Column) bool {
		return c.Type.Kind == value.JSON || c.Type.Kind == value.Array || c.Type.Kind == value.Other
	}), false
}
