package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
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

// Key returns the columns by which a document is asked for, or nil.
func Key(p *document.Plan) (key []*store.Column) {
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
	columns := Key(r.Plan)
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

// compare adds the condition that a column compares so with a reader's values.
func (r *Reader) compare(q *store.Select, c *store.Column, comparison string, values []string) error {
	var args []store.Arg
	for _, text := range values {
		arg, err := r.argument(c, text)
		if args = append(args, arg); err != nil {
			return err
		} else if c.Type.Kind == value.Any && comparison == "IN" { // which may hold the digits as text
			args = append(args, store.Text(text))
		}
	}
	q.Add(" AND "+r.Dialect.Quote(c.Name)+" "+comparison+" (", args...)
	q.Add(")")
	return nil
}

// argument reads a reader's text as a value to compare a column with. It is not
// rounded or limited as a stored one would be, or 1.004 would find 1.00.
func (r *Reader) argument(c *store.Column, text string) (store.Arg, error) {
	t := c.Type
	t.Length, t.MaxBytes, t.Precision, t.Scale = 0, 0, 0, 6
	zone, err := time.LoadLocation(r.Plan.Timezone)
	if err != nil {
		return store.Arg{}, err
	}
	form := value.Quoted
	if t.Kind == value.Any && isNumber(text) {
		form = value.Number
	}
	v, fault := value.NewParser(t, value.Reading{Zone: zone}).Parse(&value.Scratch{}, []byte(text), form)
	if fault != nil {
		return store.Arg{}, mistake("%s: %s %s", c.Name, record.Quote([]byte(text)), fault.Phrase)
	} else if !v.Present() {
		return store.Arg{}, mistake("%s: give a value, or ask for NULL with %[1]s.null=true", c.Name)
	}
	return store.Arg{Kind: t.Kind, Value: v}, nil
}

// stored makes an argument of a value as the database spelled it.
func (r *Reader) stored(c *store.Column, text []byte) store.Arg {
	if kind := c.Type.Kind; c.Type.Numeric() || kind == value.Bytes || kind == value.Bool {
		if arg, err := r.argument(c, string(text)); err == nil {
			return arg
		}
	}
	return store.Text(string(text))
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

func (r *Reader) list(prefix string, columns []*store.Column) string {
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
	q.Add(fmt.Sprintf("SELECT %s, %s FROM %s p JOIN %s c ON (%s) = (%[1]s) WHERE (%[1]s) IN (", r.list("p.", targets), r.list("c.", child.Table.Columns),
		r.Dialect.Table(p.Table.Name), r.Dialect.Table(child.Table.Name), r.list("c.", child.Join.Columns)))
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
		q.Add(" ORDER BY " + r.list("c.", columns))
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
