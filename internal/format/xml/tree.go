package xml

import (
	"bytes"

	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// tree holds one record's elements and attributes, in memory that the next one reuses.
type tree struct {
	nodes   []node // the record's own element comes first
	bytes   []byte // names and texts
	pending []byte // the texts of the open elements
	fault   *record.Fault

	wide map[childName]int // the first child of each local name, for parents with too many to search
}

type childName struct {
	parent int
	local  string
}

const (
	fewNames = 32
	maxNodes = 1_000_000 // in a record; each takes far more memory than its tags
)

// node links to others by their place in nodes; 0 is none.
type node struct {
	name, text span
	prefix     int // how much of the name is left out
	first      int // child, and then through next those of other names
	next       int
	tail       int // the last child on that list
	twin, last int // the next and the last with the same name
	names      int // how many its children have
	null       bool
}

type span struct{ start, end int }

// textName is the name of an element's text where it has attributes or children too.
const textName = "#text"

func (t *tree) keep(b []byte) span {
	t.bytes = append(t.bytes, b...)
	return span{len(t.bytes) - len(b), len(t.bytes)}
}

func (t *tree) get(s span) []byte { return t.bytes[s.start:s.end] }

func (t *tree) name(i int) []byte { return t.get(t.nodes[i].name)[t.nodes[i].prefix:] }

// read takes the element that has just started.
func (t *tree) read(s *markup.Scanner) {
	*t = tree{nodes: t.nodes[:0], bytes: t.bytes[:0], pending: t.pending[:0], wide: t.wide}
	clear(t.wide)
	t.element(s, t.add(s.Name))
}

func (t *tree) add(name []byte) int {
	t.nodes = append(t.nodes, node{name: t.keep(name), prefix: len(name) - len(markup.Local(name))})
	return len(t.nodes) - 1
}

// child adds a node to parent. Names lose their prefixes unless two would then be the same.
func (t *tree) child(parent int, name []byte) int {
	i := t.add(name)
	local := t.name(i)
	if i == maxNodes {
		t.fault = record.Unreadable("too many elements", "the limit is 1,000,000 a record; if this one holds the records, name them with --records")
	}
	for at := t.searchFrom(parent, local); at != 0; at = t.nodes[at].next {
		other := &t.nodes[at]
		if !bytes.HasSuffix(t.get(other.name), local) {
			continue
		}
		if bytes.Equal(t.get(other.name), name) {
			t.nodes[max(other.last, at)].twin, other.last = i, i
			return i
		}
		if bytes.Equal(markup.Local(t.get(other.name)), local) {
			other.prefix, t.nodes[i].prefix = 0, 0
		}
	}
	t.link(parent, i)
	return i
}

// searchFrom returns a child before which none has the local name.
func (t *tree) searchFrom(parent int, local []byte) int {
	if t.nodes[parent].names <= fewNames {
		return t.nodes[parent].first
	}
	return t.wide[childName{parent, string(local)}]
}

// link makes i the parent's child of a new name.
func (t *tree) link(parent, i int) {
	p := &t.nodes[parent]
	if p.names++; p.first == 0 {
		p.first = i
	} else {
		t.nodes[p.tail].next = i
	}
	switch p.tail = i; {
	case p.names <= fewNames:
		return
	case p.names == fewNames+1:
		i = p.first
	case p.names > record.MaxNames:
		t.fault = record.TooManyFields()
	}
	for ; i != 0; i = t.nodes[i].next {
		if name := (childName{parent, string(markup.Local(t.get(t.nodes[i].name)))}); t.wide[name] == 0 {
			t.wide[name] = i
		}
	}
}

func (t *tree) decode(dst, text []byte, kind markup.Kind) []byte {
	dst, err := markup.AppendText(dst, text, kind)
	if err != nil && t.fault == nil {
		t.fault = record.Unreadable("not valid XML", "%v", err)
	}
	return dst
}

func (t *tree) element(s *markup.Scanner, i int) {
	t.attributes(s.Body, i)
	start := len(t.pending)
	for {
		switch kind := s.Next(); kind {
		case markup.Start:
			if t.fault == nil {
				t.element(s, t.child(i, s.Name))
			} else {
				s.Skip()
			}
		case markup.Text, markup.CData:
			t.pending = t.decode(t.pending, s.Body, kind)
		default:
			t.finish(i, t.pending[start:])
			t.pending = t.pending[:start]
			return
		}
	}
}

func (t *tree) finish(i int, text []byte) {
	if len(text) > 0 && text[0] == '\n' { // set on lines of its own
		text = bytes.TrimSpace(text)
	}
	switch {
	case i > 0 && t.nodes[i].first == 0:
	case len(bytes.TrimSpace(text)) == 0:
		return
	case i == 0:
		i = t.child(0, t.name(0))
	default:
		i = t.child(i, []byte(textName))
	}
	t.nodes[i].text = t.keep(text)
}

func (t *tree) attributes(body []byte, i int) {
	for len(body) > 0 && t.fault == nil {
		name, text, rest := markup.Attribute(body)
		if name == nil {
			if len(rest) > 0 {
				t.fault = record.Unreadable("not valid XML", `%s is not an attribute such as name="value"`, record.Quote(rest))
			}
			return
		}
		body = rest
		switch {
		case bytes.HasSuffix(name, []byte(":nil")):
			t.nodes[i].null = string(text) == "true" || string(text) == "1"
		case !aboutMarkup(name):
			child, start := t.child(i, name), len(t.bytes)
			t.bytes = t.decode(t.bytes, text, markup.Text)
			t.nodes[child].text = span{start, len(t.bytes)}
		}
	}
}

// aboutMarkup reports whether an attribute holds no data.
func aboutMarkup(name []byte) bool {
	prefix, _, prefixed := bytes.Cut(name, []byte(":"))
	return string(prefix) == "xmlns" || prefixed && string(prefix) == "xsi" || string(name) == "xml:space"
}

// addFields adds the record's fields to b.
func (t *tree) addFields(b *record.Batch, names *record.Names) *record.Fault {
	for i := t.nodes[0].first; i != 0 && t.fault == nil; i = t.nodes[i].next {
		f := record.Field{Name: names.Number(t.name(i)), Start: uint32(len(b.Decoded)), Decoded: true, Form: value.Quoted}
		t.fault = names.Fault(f.Name)
		if n := &t.nodes[i]; n.twin != 0 || n.first != 0 || n.null {
			b.Decoded = t.appendAll(b.Decoded, i)
			f.Form = value.FormOf(b.Decoded[f.Start])
		} else {
			b.Decoded = append(b.Decoded, t.get(n.text)...)
		}
		f.End = uint32(len(b.Decoded))
		b.Fields = append(b.Fields, f)
	}
	return t.fault
}

// appendAll appends a node as JSON, or it and its twins as a list.
func (t *tree) appendAll(dst []byte, i int) []byte {
	if t.nodes[i].twin == 0 {
		return t.appendOne(dst, i)
	}
	for opener := byte('['); i != 0; i, opener = t.nodes[i].twin, ',' {
		dst = t.appendOne(append(dst, opener), i)
	}
	return append(dst, ']')
}

func (t *tree) appendOne(dst []byte, i int) []byte {
	n := &t.nodes[i]
	switch {
	case n.null || n.first == 0 && n.text.start == n.text.end: // "" would be no number or date
		return append(dst, "null"...)
	case n.first == 0:
		return json.AppendString(dst, t.get(n.text))
	}
	for child, opener := n.first, byte('{'); child != 0; child, opener = t.nodes[child].next, ',' {
		dst = append(json.AppendString(append(dst, opener), t.name(child)), ':')
		dst = t.appendAll(dst, child)
	}
	return append(dst, '}')
}
