package parquet

import (
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdock/rowdock/internal/format/json"
)

// node puts one part of the schema together again from the levels of the columns below it.
type node struct {
	key      []byte // its name in JSON, with the colon
	children []*node
	leaves   []*leaf
	shape    shape

	repeated               bool
	definition, repetition int // the levels at which it is there, and comes again
}

type shape uint8

const (
	object  shape = iota
	wrapper       // stands for its only child
	entries       // a map's repeated keys and values
)

// newNode takes the column's elements from schema, which lists them depth first.
func (p *Reader) newNode(c *parquet.Column, schema *[]format.SchemaElement) (*node, error) {
	element := &(*schema)[0]
	*schema = (*schema)[1:]
	n := &node{
		key:      append(json.AppendString(nil, []byte(c.Name())), ':'),
		repeated: c.Repeated(), definition: c.MaxDefinitionLevel(), repetition: c.MaxRepetitionLevel(),
	}
	if c.Leaf() {
		l := &leaf{column: c}
		l.spell, l.form = spellerOf(c.Type(), element)
		n.leaves, p.leaves = []*leaf{l}, append(p.leaves, l)
		return n, nil
	}
	for _, column := range c.Columns() {
		child, err := p.newNode(column, schema)
		if err != nil {
			return nil, err
		}
		n.children, n.leaves = append(n.children, child), append(n.leaves, child.leaves...)
	}
	_, variant := element.LogicalType.Value.(*format.VariantType)
	if variant || len(n.leaves) == 0 {
		return nil, fmt.Errorf("the column %q is a variant or an empty group, which cannot be read; export it as JSON text", c.Name())
	}
	if len(n.children) == 1 && n.children[0].repeated {
		n.unwrap(c, element)
	}
	return n, nil
}

// unwrap hides the groups with which lists and maps are stored, by the format's rules for old and new writers.
func (n *node) unwrap(c *parquet.Column, element *format.SchemaElement) {
	converted := func(t deprecated.ConvertedType) bool {
		return element.ConvertedType.Valid && element.ConvertedType.V == t
	}
	_, isList := element.LogicalType.Value.(*format.ListType)
	_, isMap := element.LogicalType.Value.(*format.MapType)
	inner, name := n.children[0], c.Columns()[0].Name()
	switch {
	case isList || converted(deprecated.List):
		n.shape = wrapper
		if len(inner.children) == 1 && !inner.children[0].repeated && name != "array" && name != c.Name()+"_tuple" {
			inner.shape = wrapper
		}
	case isMap || converted(deprecated.Map) || converted(deprecated.MapKeyValue):
		if n.shape = wrapper; len(inner.children) == 2 && inner.children[0].children == nil {
			inner.shape = entries
		}
	}
}

// appendJSON appends the node's value in the current row: null, one, or a list.
// Once dst is longer than limit the record is too large, and lists are cut short.
func (n *node) appendJSON(dst []byte, limit int) []byte {
	first, brackets := n.leaves[0], "[]"
	if n.shape == entries {
		brackets = "{}"
	}
	if first.peek().DefinitionLevel() < n.definition {
		for _, l := range n.leaves {
			l.take()
		}
		if n.repeated {
			return append(dst, brackets...)
		}
		return append(dst, "null"...)
	}
	if !n.repeated {
		return n.appendOne(dst, limit)
	}
	dst = n.appendOne(append(dst, brackets[0]), limit)
	for len(dst) <= limit && first.more() && first.peek().RepetitionLevel() == n.repetition {
		dst = n.appendOne(append(dst, ','), limit)
	}
	for i := 0; len(dst) > limit && i < len(n.leaves); i++ {
		for l := n.leaves[i]; l.more() && l.peek().RepetitionLevel() >= n.repetition; {
			l.take()
		}
	}
	return append(dst, brackets[1])
}

func (n *node) appendOne(dst []byte, limit int) []byte {
	switch {
	case n.children == nil:
		start := len(dst)
		dst = n.leaves[0].spell(dst, n.leaves[0].take())
		if last := dst[len(dst)-1]; last == 'N' || last == 'y' { // JSON has no NaN or Infinity but as strings
			dst = append(slices.Insert(dst, start, '"'), '"')
		}
		return dst
	case n.shape == wrapper:
		return n.children[0].appendJSON(dst, limit)
	case n.shape == entries:
		start := len(dst)
		if dst = n.children[0].appendJSON(dst, limit); dst[start] != '"' {
			dst = json.AppendString(dst[:start], []byte(string(dst[start:])))
		}
		return n.children[1].appendJSON(append(dst, ':'), limit)
	}
	opener := byte('{')
	for _, child := range n.children {
		dst, opener = child.appendJSON(append(append(dst, opener), child.key...), limit), ','
	}
	return append(dst, '}')
}
