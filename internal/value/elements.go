package value

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// XML does not say whether a lone element is a list of one. Here it is, if
// elements at the same path repeat anywhere in the column.

// member is a named value at any depth of a JSON document.
type member struct {
	path       []byte // the names that lead to it, each after a slash
	depth      int
	start, end int
	list       bool
}

// eachMember visits inner members before outer ones. It leaves bad JSON for the column to refuse.
func eachMember(doc []byte, visit func(member)) {
	d := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true))
	var walk func(path []byte) bool
	walk = func(path []byte) bool {
		token, err := d.ReadToken()
		kind := token.Kind()
		if kind != '{' && kind != '[' {
			return err == nil
		}
		for d.PeekKind() != '}' && d.PeekKind() != ']' {
			if kind == '[' {
				if !walk(path) {
					return false
				}
				continue
			}
			name, err := d.ReadValue()
			if err != nil {
				return false
			}
			at := int(d.InputOffset())
			m := member{path: append(append(path, '/'), name[1:len(name)-1]...), depth: d.StackDepth(), start: at + bytes.IndexByte(doc[at:], ':') + 1}
			if m.list = d.PeekKind() == '['; !walk(m.path) {
				return false
			}
			m.end = int(d.InputOffset())
			visit(m)
		}
		_, err = d.ReadToken()
		return err == nil
	}
	walk(make([]byte, 0, 64))
}

// seeLists notes where a field has repeated elements.
func (s *Spelling) seeLists(text []byte, form Form) {
	note := func(path string) {
		if i, found := slices.BinarySearch(s.Lists, path); !found {
			s.Lists = slices.Insert(s.Lists, i, path)
		}
	}
	if form == List {
		note("")
	}
	if (form == List || form == Object) && bytes.Contains(text, []byte(":[")) {
		eachMember(text, func(m member) {
			if m.list {
				note(string(m.path))
			}
		})
	}
}

func (s *Spelling) listed(path string) bool {
	_, found := slices.BinarySearch(s.Lists, path)
	return found
}

// withLists puts brackets around the lone elements within doc that stand for lists.
func (s *Spelling) withLists(doc []byte) []byte {
	type bracket struct {
		at   int
		char byte
	}
	if len(s.Lists) == 0 || s.Lists[len(s.Lists)-1] == "" {
		return doc
	}
	var brackets []bracket
	eachMember(doc, func(m member) {
		if !m.list && s.listed(string(m.path)) {
			brackets = append(brackets, bracket{m.start, '['}, bracket{m.end, ']'})
		}
	})
	slices.SortFunc(brackets, func(a, b bracket) int { return cmp.Compare(a.at, b.at) })
	out, from := make([]byte, 0, len(doc)+len(brackets)), 0
	for _, b := range brackets {
		out, from = append(append(out, doc[from:b.at]...), b.char), b.at
	}
	return append(out, doc[from:]...)
}

// unwrapped returns the items of an element such as <tags><tag>a</tag></tags>, which holds nothing else.
func unwrapped(object []byte) []byte {
	var members []member
	eachMember(object, func(m member) {
		if m.depth == 1 {
			members = append(members, m)
		}
	})
	if len(members) != 1 {
		return object
	}
	return object[members[0].start:members[0].end]
}

// fromElements gives XML elements one shape in a column, however many there are.
func fromElements(convert converter) converter {
	return func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault) {
		holdsLists := p.typ.Kind == JSON || p.typ.Kind == Array
		switch {
		case form == List && !holdsLists:
			return Value{}, repeated
		case !holdsLists || form == Number || form == Boolean: // the last two are computed
			return convert(p, s, text, form)
		case form == Object && p.typ.Kind == Array:
			text = unwrapped(text)
		case form == Object || form == List:
			text = p.reading.withLists(text)
		default:
			if fault := checkText(text); fault != nil {
				return Value{}, fault
			}
			text, _ = jsontext.AppendQuote(nil, text) // fails only on invalid UTF-8
		}
		if text[0] != '[' && (p.typ.Kind == Array || p.reading.listed("")) {
			text = slices.Concat([]byte("["), text, []byte("]"))
		}
		return convert(p, s, text, List)
	}
}
