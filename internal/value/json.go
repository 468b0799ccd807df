package value

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

func (p *Parser) json(s *Scratch, text []byte, form Form) (Value, *Fault) {
	if fault := checkText(text); !s.Verified && fault != nil {
		return Value{}, fault
	}
	if form == String {
		buf, _ := jsontext.AppendQuote(s.buf, text) // fails only on invalid UTF-8
		return s.keep(buf), nil
	}
	doc := jsontext.Value(text)
	switch {
	case doc.IsValid(jsontext.AllowDuplicateNames(!p.typ.Parsed)):
	case doc.IsValid(jsontext.AllowDuplicateNames(true)):
		return Value{}, repeatsKey
	default:
		return Value{}, notJSON
	}
	if p.typ.Parsed && escapesNUL(text) {
		return Value{}, hasNUL
	}
	if p.typ.ViaFloat && changedByFloat(text) {
		return Value{}, losesDigits
	}
	return OfBytes(text), nil
}

// escapesNUL reports whether valid JSON holds \u0000.
func escapesNUL(doc []byte) bool {
	for {
		i := bytes.IndexByte(doc, '\\')
		if i < 0 {
			return false
		}
		if bytes.HasPrefix(doc[i+1:], []byte("u0000")) {
			return true
		}
		doc = doc[i+2:]
	}
}

// NumbersSurviveFloat reports whether every number in a valid JSON document
// reads back the same from a 64-bit integer or a float64.
func NumbersSurviveFloat(doc []byte) bool {
	for i := 0; i < len(doc); i++ {
		switch c := doc[i]; {
		case c == '"':
			for i++; doc[i] != '"'; i++ {
				if doc[i] == '\\' {
					i++
				}
			}
		case c == '-' || c-'0' <= 9:
			size := len(doc[i:]) - len(bytes.TrimLeft(doc[i:], "+-.0123456789eE"))
			n, ok := scanNumber(doc[i : i+size])
			if survives := ok && (n.fitsFloat() || isInteger(string(doc[i:i+size]))); !survives {
				return false
			}
			i += size - 1
		}
	}
	return true
}

func isInteger(text string) bool {
	_, signed := strconv.ParseInt(text, 10, 64)
	_, unsigned := strconv.ParseUint(text, 10, 64)
	return signed == nil || unsigned == nil
}

// FormOf returns the form of a JSON value that starts with the byte first.
func FormOf(first byte) Form {
	switch first {
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return List
	case 't', 'f':
		return Boolean
	case 'n':
		return Nothing
	}
	return Number
}
