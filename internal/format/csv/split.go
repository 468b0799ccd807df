package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

type splitState uint8

const (
	whole      splitState = iota
	unfinished            // more bytes are needed
	strayQuote
	tooWide
)

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// split appends the fields of the record at b.Data[at:]. It returns where the
// record ends, where the next one starts, and how many lines it takes.
func (c *Reader) split(b *record.Batch, at int, final bool) (end, next int, lines int64, state splitState) {
	data, delimiter, newline := b.Data, c.dialect.Delimiter, c.newline
	delimiters, newlines := lowBits*uint64(delimiter), lowBits*uint64(newline)
	lines = 1
	for name := 0; ; name++ {
		field := record.Field{Start: uint32(at), Name: uint16(name)}
		if at < len(data) && data[at] == '"' {
			var inside int64
			var ended splitState
			if at, inside, ended = c.quoted(b, &field, final); ended != whole {
				return at, at, lines, ended
			}
			lines += inside
		} else {
			// Look for the field's end eight bytes at a time.
			for ; at+8 <= len(data); at += 8 {
				word := binary.LittleEndian.Uint64(data[at:])
				d, n := word^delimiters, word^newlines
				if found := ((d-lowBits)&^d | (n-lowBits)&^n) & highBits; found != 0 {
					at += bits.TrailingZeros64(found) / 8
					break
				}
			}
			for at < len(data) && data[at] != delimiter && data[at] != newline {
				at++
			}
			field.End = uint32(at)
		}

		last := at == len(data) || data[at] != delimiter
		if last {
			if at == len(data) && !final {
				return at, at, lines, unfinished
			}
			end, next = at, min(at+1, len(data))
			if at > 0 && data[at-1] == '\r' && (field.Form == value.Quoted || field.End > field.Start) {
				if end--; field.Form == value.Bare {
					field.End--
				}
			}
		}
		if name < record.MaxNames {
			b.Fields = append(b.Fields, field)
		} else {
			state = tooWide
		}
		if last {
			return end, next, lines, state
		}
		at++
	}
}

// quoted completes a field that starts with a quote, and returns the position
// of the delimiter or newline after it and the number of line ends inside it.
func (c *Reader) quoted(b *record.Batch, field *record.Field, final bool) (at int, lines int64, state splitState) {
	data, start := b.Data, int(field.Start)+1
	doubled := false
	for at = start; ; at++ {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 && final {
			return start, 0, strayQuote
		} else if i < 0 {
			return len(data), 0, unfinished
		}
		if at += i + 1; at == len(data) || data[at] != '"' {
			break
		}
		doubled = true
	}
	text := data[start : at-1]
	if at < len(data) && data[at] == '\r' && c.newline == '\n' && (at+1 == len(data) || data[at+1] == '\n') {
		at++
	}
	if at < len(data) && data[at] != c.dialect.Delimiter && data[at] != c.newline {
		return start, 0, strayQuote
	}

	field.Form, field.Start, field.End = value.Quoted, uint32(start), uint32(start+len(text))
	lines = int64(bytes.Count(text, []byte{c.newline}))
	if doubled {
		field.Decoded, field.Start = true, uint32(len(b.Decoded))
		for i := bytes.IndexByte(text, '"'); i >= 0; i = bytes.IndexByte(text, '"') {
			b.Decoded, text = append(b.Decoded, text[:i+1]...), text[i+2:]
		}
		b.Decoded = append(b.Decoded, text...)
		field.End = uint32(len(b.Decoded))
	}
	return at, lines, whole
}
