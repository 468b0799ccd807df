package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Objects splits objects into fields, and numbers the names it meets.
type Objects struct {
	names  record.Names
	known  []name
	first  uint16 // the name that the last object began with
	count  uint64 // objects so far
	nested jsontext.Decoder
	buffer bytes.Buffer
}

type name struct {
	spelled []byte // with its quotes and the colon, as last seen
	next    uint16 // the name that followed it last
	seenIn  uint64 // the last object that had it
	fault   *record.Fault
}

// Reset forgets the names, for a new batch.
func (o *Objects) Reset() {
	o.names.Reset()
	o.known, o.first = o.known[:0], 0
}

// Names returns the names that the fields refer to.
func (o *Objects) Names() []string { return o.names.List }

// Crowded reports whether the batch should end, to leave the next object room for its names.
func (o *Objects) Crowded() bool { return o.names.Crowded() }

// Split appends the members of the object in b.Data[from:to] to b.Fields.
func (o *Objects) Split(b *record.Batch, from, to int) *record.Fault {
	end, fault := o.split(b, b.Data[:to], from)
	if end >= 0 && skipSpace(b.Data[:to], end) == to {
		return nil
	}
	b.DropFields()
	if fault != nil {
		return fault
	}
	return o.explain(b.Data[from:to])
}

// Try is Split for text that need not be one object, so that nothing is spent on saying why not.
func (o *Objects) Try(b *record.Batch, from, to int) bool {
	end, _ := o.split(b, b.Data[:to], from)
	return end >= 0 && skipSpace(b.Data[:to], end) == to
}

// split returns the position after the object at data[at:], or -1.
func (o *Objects) split(b *record.Batch, data []byte, at int) (end int, fault *record.Fault) {
	if at = skipSpace(data, at); at == len(data) || data[at] != '{' {
		return -1, nil
	}
	if at = skipSpace(data, at+1); at < len(data) && data[at] == '}' {
		return at + 1, nil
	}
	o.count++
	expected, previous := o.first, -1
	for members := 1; ; members++ {
		field := record.Field{Name: expected}
		if int(expected) < len(o.known) && bytes.HasPrefix(data[at:], o.known[expected].spelled) {
			at += len(o.known[expected].spelled)
		} else {
			if field.Name, at = o.name(data, at); at < 0 {
				return -1, nil
			}
			if previous < 0 {
				o.first = field.Name
			} else {
				o.known[previous].next = field.Name
			}
		}
		known := &o.known[field.Name]
		if known.fault != nil {
			return -1, known.fault
		}
		if known.seenIn == o.count {
			return -1, record.Unreadable("a field is given twice", "%q", o.names.List[field.Name])
		}
		if members > record.MaxNames {
			return -1, record.TooManyFields()
		}
		known.seenIn, expected, previous = o.count, known.next, int(field.Name)

		if at = o.member(b, data, skipSpace(data, at), &field); at < 0 {
			return -1, nil
		}
		b.Fields = append(b.Fields, field)
		if at = skipSpace(data, at); at < len(data) && data[at] == '}' {
			return at + 1, nil
		} else if at == len(data) || data[at] != ',' {
			return -1, nil
		}
		at = skipSpace(data, at+1)
	}
}

// name reads a member's name and colon. Like all that scan here, it returns
// the position after them, or -1.
func (o *Objects) name(data []byte, at int) (number uint16, next int) {
	if at == len(data) || data[at] != '"' {
		return 0, -1
	}
	end, escaped := stringEnd(data, at+1)
	if end < 0 {
		return 0, -1
	}
	if next = skipSpace(data, end+1); next == len(data) || data[next] != ':' {
		return 0, -1
	}
	text := data[at+1 : end]
	if escaped {
		var err error
		if text, err = jsontext.AppendUnquote(nil, data[at:end+1]); err != nil {
			return 0, -1
		}
	}
	if number = o.names.Number(text); int(number) == len(o.known) {
		o.known = append(o.known, name{next: number + 1, fault: o.names.Fault(number)})
	}
	o.known[number].spelled = append(o.known[number].spelled[:0], data[at:next+1]...)
	return number, next + 1
}

// member reads a member's value into field.
func (o *Objects) member(b *record.Batch, data []byte, at int, field *record.Field) (next int) {
	if at == len(data) {
		return -1
	}
	field.Form = value.FormOf(data[at])
	switch field.Form {
	case value.String:
		end, escaped := stringEnd(data, at+1)
		if end < 0 {
			return -1
		}
		field.Start, field.End = uint32(at+1), uint32(end)
		if escaped {
			decoded, err := jsontext.AppendUnquote(b.Decoded, data[at:end+1])
			if err != nil {
				return -1
			}
			field.Start, field.End, field.Decoded = uint32(len(b.Decoded)), uint32(len(decoded)), true
			b.Decoded = decoded
		}
		return end + 1
	case value.Number:
		if next = numberEnd(data, at); next < 0 {
			next = wordEnd(data, at, "NaN", "Infinity", "-Infinity") // as Python writes them
		}
	case value.Object, value.List:
		raw, err := o.decoder(data[at:]).ReadValue()
		if err != nil {
			return -1
		}
		next = at + len(raw)
	default:
		next = wordEnd(data, at, "null", "true", "false")
	}
	field.Start, field.End = uint32(at), uint32(next)
	return next
}

// decoder checks syntax only. What text and repeated keys a nested value may
// hold is for its column to say.
func (o *Objects) decoder(data []byte) *jsontext.Decoder {
	o.buffer = *bytes.NewBuffer(data)
	o.nested.Reset(&o.buffer, Lenient...)
	return &o.nested
}

// Lenient has a decoder pass over what only a column can judge.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// explain has the library say what is wrong with text that split refused.
func (o *Objects) explain(text []byte) *record.Fault {
	d := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true))
	raw, err := d.ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return record.Unreadable("not valid JSON", "%v at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	if err == nil && raw.Kind() == '{' {
		return record.Unreadable("not valid JSON", "text follows the object at byte %d", d.InputOffset()+1)
	}
	return record.Unreadable("not a JSON object", "%s", record.Quote(text))
}

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && (data[at] == ' ' || data[at] == '\t' || data[at] == '\r' || data[at] == '\n') {
		at++
	}
	return at
}

// stringEnd returns the position of the quote that ends a string.
func stringEnd(data []byte, at int) (end int, escaped bool) {
	const low, high = 0x0101010101010101, 0x8080808080808080
	for at < len(data) {
		// Pass over plain characters eight at a time.
		if at+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[at:])
			q, s := word^(low*'"'), word^(low*'\\')
			found := ((q-low)&^q | (s-low)&^s | (word-low*' ')&^word) & high
			if at += bits.TrailingZeros64(found) / 8; found == 0 {
				continue
			}
		}
		switch c := data[at]; {
		case c == '"':
			return at, escaped
		case c == '\\':
			at, escaped = at+1, true
		case c < ' ':
			return -1, false
		}
		at++
	}
	return -1, false
}

func wordEnd(data []byte, at int, words ...string) int {
	for _, word := range words {
		if data[at] == word[0] && len(data)-at >= len(word) && string(data[at:at+len(word)]) == word {
			return at + len(word)
		}
	}
	return -1
}

func numberEnd(data []byte, at int) int {
	digits := func(at int) int {
		from := at
		for at < len(data) && data[at]-'0' <= 9 {
			at++
		}
		if at == from {
			return -1
		}
		return at
	}
	if data[at] == '-' {
		at++
	}
	if at < len(data) && data[at] == '0' {
		at++
	} else if at = digits(at); at < 0 {
		return -1
	}
	if at < len(data) && data[at] == '.' {
		if at = digits(at + 1); at < 0 {
			return -1
		}
	}
	if at < len(data) && data[at]|0x20 == 'e' {
		if at++; at < len(data) && (data[at] == '+' || data[at] == '-') {
			at++
		}
		return digits(at)
	}
	return at
}
