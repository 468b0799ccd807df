package value

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// stored reads values as databases spell them.
var stored = func() (parsers [Other + 1]*Parser) {
	for _, kind := range []Kind{Bool, Timestamp, Instant} {
		parsers[kind] = NewParser(Type{Kind: kind, Scale: 9}, Reading{})
	}
	parsers[Array] = NewParser(Type{Kind: Array, Elem: &Type{}}, Reading{})
	return parsers
}()

// AppendString appends text as a JSON string, with U+FFFD for what is not UTF-8.
func AppendString(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// AppendJSON appends a value as a database spells it, or NULL for nil, as JSON
// on one line that Parse reads back. Numbers keep every digit. What has no form
// of its own in JSON, or is not what its type promises, is a string.
func (t *Type) AppendJSON(dst, text []byte) []byte {
	if text == nil {
		return append(dst, "null"...)
	}
	switch t.Kind {
	case Int, Float, Decimal:
		if doc := jsontext.Value(text); doc.Kind() == '0' && doc.IsValid() {
			return append(dst, bytes.TrimSpace(text)...)
		}
	case JSON:
		if compact, err := jsontext.AppendFormat(dst, text, jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true)); err == nil {
			return compact
		}
	case Bool, Timestamp, Instant, Array:
		var scratch Scratch
		v, fault := stored[t.Kind].Parse(&scratch, text, Quoted)
		switch {
		case fault != nil || !v.Present():
		case t.Kind == Bool:
			return t.AppendText(dst, v)
		case t.Kind == Array:
			return t.appendList(dst, v.Bytes())
		default:
			text = bytes.Replace(t.AppendText(nil, v), []byte(" "), []byte("T"), 1)
		}
	}
	return AppendString(dst, text)
}

// appendList turns a literal in which every element is quoted or NULL into JSON.
func (t *Type) appendList(dst, literal []byte) []byte {
	for i := 0; i < len(literal); i++ {
		switch literal[i] {
		case '{':
			dst = append(dst, '[')
		case '}':
			dst = append(dst, ']')
		case ',':
			dst = append(dst, ',')
		case 'N':
			dst, i = append(dst, "null"...), i+len("ULL")
		default:
			element := []byte{}
			for i++; literal[i] != '"'; i++ {
				if literal[i] == '\\' {
					i++
				}
				element = append(element, literal[i])
			}
			dst = t.Elem.AppendJSON(dst, element)
		}
	}
	return dst
}
