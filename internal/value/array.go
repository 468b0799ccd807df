package value

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDimensions is PostgreSQL's limit.
const maxDimensions = 6

// array takes a JSON list or an SQL array literal, checks each element against
// the element type, and spells the whole as a literal.
func (p *Parser) array(s *Scratch, text []byte, form Form) (Value, *Fault) {
	a := arrayWriter{elem: p.elem, out: s.buf}
	switch {
	case form == Object || len(text) == 0:
		return Value{}, notArray
	case text[0] == '[' && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)):
		a.fromJSON(jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)), 1)
	case text[0] == '{':
		if rest := a.fromLiteral(text, 1); len(trim(rest)) > 0 {
			a.fail(notArray)
		}
	default:
		return Value{}, notArray
	}
	if a.fault != nil {
		return Value{}, a.fault
	}
	return s.keep(a.out), nil
}

type arrayWriter struct {
	elem    *Parser
	out     []byte
	spelled []byte
	scratch Scratch
	fault   *Fault // the first
}

func (a *arrayWriter) fail(fault *Fault) {
	if a.fault == nil {
		a.fault = fault
	}
}

func (a *arrayWriter) separate() {
	if a.out[len(a.out)-1] != '{' {
		a.out = append(a.out, ',')
	}
}

func (a *arrayWriter) element(text []byte, form Form) {
	v, fault := a.elem.Parse(&a.scratch, text, form)
	switch {
	case fault != nil && fault.Code == Unsettled: // no evidence is gathered from elements
		a.fail(&Fault{"type", "has an element that " + fault.Phrase})
	case fault != nil:
		a.fail(&Fault{fault.Code, "has an element that " + fault.Phrase})
	case !v.Present():
		a.out = append(a.out, "NULL"...)
	default:
		a.spelled = a.elem.typ.AppendText(a.spelled[:0], v)
		a.out = append(a.out, '"')
		for _, c := range a.spelled {
			if c == '"' || c == '\\' {
				a.out = append(a.out, '\\')
			}
			a.out = append(a.out, c)
		}
		a.out = append(a.out, '"')
	}
}

// fromJSON reads a list that is known to be valid, so the decoder cannot fail.
func (a *arrayWriter) fromJSON(d *jsontext.Decoder, depth int) {
	_, _ = d.ReadToken()
	a.out = append(a.out, '{')
	for d.PeekKind() != ']' {
		a.separate()
		if d.PeekKind() == '[' && a.elem.typ.Kind != JSON && depth < maxDimensions {
			a.fromJSON(d, depth+1)
			continue
		}
		raw, _ := d.ReadValue()
		form := FormOf(raw[0])
		if form == String {
			raw, _ = jsontext.AppendUnquote(nil, raw)
		}
		a.element(raw, form)
	}
	_, _ = d.ReadToken()
	a.out = append(a.out, '}')
}

// fromLiteral reads one pair of braces and returns what follows it.
func (a *arrayWriter) fromLiteral(b []byte, depth int) []byte {
	a.out = append(a.out, '{')
	b = trim(b[1:])
	for first := true; len(b) > 0 && a.fault == nil; first = false {
		if b[0] == '}' {
			a.out = append(a.out, '}')
			return b[1:]
		}
		if !first {
			if b[0] != ',' {
				break
			}
			b = trim(b[1:])
		}
		a.separate()
		if len(b) > 0 && b[0] == '{' && depth < maxDimensions {
			b = trim(a.fromLiteral(b, depth+1))
		} else {
			b = trim(a.literalElement(b))
		}
	}
	a.fail(notArray)
	return nil
}

func (a *arrayWriter) literalElement(b []byte) (rest []byte) {
	if len(b) == 0 || b[0] != '"' {
		end := bytes.IndexAny(b, `,{}"\`)
		if end <= 0 {
			return nil
		}
		if word := trim(b[:end]); isWord(word, "null") {
			a.element(nil, Nothing)
		} else {
			a.element(word, Bare)
		}
		return b[end:]
	}
	var text []byte
	for i := 1; i < len(b); i++ {
		if b[i] == '"' {
			a.element(text, Quoted)
			return b[i+1:]
		}
		if b[i] == '\\' && i+1 < len(b) {
			i++
		}
		text = append(text, b[i])
	}
	return nil
}
