package xml

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowdock/rowdock/internal/format/markup"
)

// outline is what the elements at one path have been seen to hold.
type outline struct {
	name       string
	children   []*outline
	attributes bool
	repeats    bool
	parent     int // the number of the element that it was last seen in
}

func (o *outline) structured() bool { return o.attributes || len(o.children) > 0 }

// findRecords descends from the root through elements that only wrap others.
func findRecords(sample []byte) (path []string, err error) {
	o := outlineOf(sample)
	var wrapper *outline // below the root, with attributes that the records within it would lose
	for len(o.children) == 1 && !o.repeats && (len(path) == 0 || o.children[0].structured() || o.children[0].repeats && len(path) == 1) {
		if len(path) > 1 && o.attributes {
			wrapper = o
		}
		o = o.children[0]
		path = append(path, o.name)
	}
	if wrapper != nil {
		return nil, fmt.Errorf("the records may be the <%s> elements or the <%s> around them; say which with --records %[1]s or --records %[2]s", o.name, wrapper.name)
	}
	if len(path) != 1 {
		return path, nil
	}
	if len(o.children) == 0 { // an export with nothing in it
		return append(path, "*"), nil
	}
	// The root holds several things: one record's fields, or records and a preamble.
	if list := o.list(); list != nil {
		return nil, fmt.Errorf("the records may be the <%s> elements, or the whole document may be one; say which with --records %[1]s or --records /%s",
			list.name, o.name)
	}
	return path, nil
}

// list returns the outermost element below o that repeats and could be a record.
func (o *outline) list() *outline {
	for queue := slices.Clone(o.children); len(queue) > 0; queue = append(queue[1:], queue[0].children...) {
		if queue[0].repeats && queue[0].structured() {
			return queue[0]
		}
	}
	return nil
}

// outlineOf leaves errors to the reader, which meets them again.
func outlineOf(sample []byte) *outline {
	type element struct {
		*outline
		number int
	}
	type place struct {
		parent *outline
		name   string
	}
	open, known, count := []element{{&outline{}, -1}}, map[place]*outline{}, 0
	for s := markup.NewScanner(bytes.NewReader(sample), len(sample)); ; {
		switch s.Next() {
		case markup.Done:
			return open[0].outline
		case markup.End:
			open = open[:len(open)-1]
		case markup.Start:
			parent := open[len(open)-1]
			at := place{parent.outline, string(markup.Local(s.Name))}
			o := known[at]
			if o == nil {
				o = &outline{name: at.name}
				known[at], parent.children = o, append(parent.children, o)
			}
			o.repeats, o.parent = o.repeats || o.parent == parent.number, parent.number
			for name, _, rest := markup.Attribute(s.Body); name != nil; name, _, rest = markup.Attribute(rest) {
				o.attributes = o.attributes || !aboutMarkup(name)
			}
			count++
			open = append(open, element{o, count})
		}
	}
}
