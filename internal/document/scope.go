package document

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// path leads to a value: a field, then members and list positions inside it.
type path struct {
	variable     string
	text, head   string // all of it, since a field's name may have dots in it; and what comes before the first
	whole, first string // the same, folded
	steps        []string
}

func newPath(text string) *path {
	steps := strings.Split(text, ".")
	if strings.HasPrefix(text, "$") {
		return &path{variable: steps[0], steps: steps[1:]}
	}
	return &path{text: text, head: steps[0], whole: fold(text), first: fold(steps[0]), steps: steps[1:]}
}

// scope is one record at a time, as paths and expressions see it.
type scope struct {
	in     *record.Batch
	origin *Origin
	at     int

	folded  []string
	paths   map[string]*path
	decoder jsontext.Decoder
}

func newScope(in *record.Batch, origin *Origin) *scope {
	return &scope{in: in, origin: origin, paths: map[string]*path{}}
}

// Lookup follows a path for an expression.
func (s *scope) Lookup(text string) ([]byte, value.Form) {
	if s.paths[text] == nil {
		s.paths[text] = newPath(text)
	}
	if text, form, found := s.follow(s.paths[text]); found {
		return text, form
	}
	return nil, value.Nothing
}

func (s *scope) follow(p *path) (text []byte, form value.Form, found bool) {
	switch p.variable {
	case "":
		return s.fromFields(p)
	case "$record":
		text, form, found = s.object(), value.Object, true
	case "$source":
		return []byte(s.origin.Source), value.String, true
	case "$line":
		return strconv.AppendInt(nil, s.in.Records[s.at].Line, 10), value.Number, true
	case "$load":
		return strconv.AppendInt(nil, s.origin.Load, 10), value.Number, true
	case "$header":
		values := s.origin.envelope(s.at).Header.Values(strings.Join(p.steps, "."))
		return []byte(strings.Join(values, ", ")), value.Quoted, values != nil
	default:
		text, form, found = s.origin.envelope(s.at).variable(p.variable)
	}
	return s.descend(text, form, found, p.steps)
}

// fromFields takes customer.id from a field of that very name, else from within customer, else from one such as customer_id.
func (s *scope) fromFields(p *path) (text []byte, form value.Form, found bool) {
	flat := s.field(p.text, p.whole)
	if len(p.steps) > 0 && (flat == nil || s.in.Names[flat.Name] != p.text) {
		if outer := s.field(p.head, p.first); outer != nil {
			if text, form, found = s.descend(s.in.TextOf(outer), outer.Form, true, p.steps); found && (flat == nil || form != value.Nothing) {
				return text, form, true
			}
		}
	}
	if flat == nil {
		return nil, 0, false
	}
	return s.in.TextOf(flat), flat.Form, true
}

func (s *scope) descend(text []byte, form value.Form, found bool, steps []string) ([]byte, value.Form, bool) {
	for _, step := range steps {
		if !found || form == value.Nothing {
			break
		}
		text, form, found = s.inside(text, step)
	}
	return text, form, found
}

// field returns the field of a name, or nil. Among those that match, such as id and _id, its own spelling wins.
func (s *scope) field(name, folded string) (match *record.Field) {
	for len(s.folded) < len(s.in.Names) {
		s.folded = append(s.folded, fold(s.in.Names[len(s.folded)]))
	}
	fields := s.in.FieldsOf(s.at)
	for i := range fields {
		switch f := &fields[i]; {
		case s.folded[f.Name] != folded:
		case s.in.Names[f.Name] == name:
			return f
		case match == nil || strings.EqualFold(s.in.Names[f.Name], name):
			match = f
		}
	}
	return match
}

// inside returns a member of a JSON object or an element of a list.
func (s *scope) inside(doc []byte, step string) (text []byte, form value.Form, found bool) {
	d := &s.decoder
	d.Reset(bytes.NewBuffer(doc), json.Lenient...)
	open, err := d.ReadToken()
	if err != nil || open.Kind() != '{' && open.Kind() != '[' {
		return nil, 0, false
	}
	object, folded := open.Kind() == '{', fold(step)
	for i := 0; ; i++ {
		name := strconv.Itoa(i)
		if object {
			token, err := d.ReadToken()
			if err != nil || token.Kind() != '"' {
				return text, form, found
			}
			name = token.String()
		}
		raw, err := d.ReadValue()
		if err != nil {
			return text, form, found
		}
		if name != step && (found || fold(name) != folded) {
			continue
		}
		end := int(d.InputOffset())
		if text, form, found = doc[end-len(raw):end], value.FormOf(raw[0]), true; form == value.String {
			if text, err = jsontext.AppendUnquote(nil, raw); err != nil {
				text = []byte{0xff} // so that the column refuses it, as it would the original
			}
		}
		if name == step {
			return text, form, true
		}
	}
}

// object spells the record as a JSON object.
func (s *scope) object() []byte { return AppendJSON(nil, s.in, s.at) }
