package csv

import (
	"bytes"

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

// split appends the fields of the record at b.Data[at:]. It returns where the
// record ends, where the next one starts, and how many lines it takes.
func (c *Reader) split(b *record.Batch, at int, final bool) (end, next int, lines int64, state splitState) {
	d := &c.dialect
	data, start, delimiter, newline, quote := b.Data, at, d.Delimiter, d.Newline, d.Quote
	unusual := d.Trim || d.NoQuote || d.Escape != 0
	lines = 1
	for name := 0; ; name++ {
		if name > record.MaxNames {
			b.Fields, state = b.Fields[:len(b.Fields)-1], tooWide
		}
		// Filled in place: copying a struct that was just written in parts stalls the processor.
		b.Fields = append(b.Fields, record.Field{})
		field := &b.Fields[len(b.Fields)-1]
		field.Start, field.Name = uint32(at), uint16(name)
		if unusual || at < len(data) && data[at] == quote {
			from := at
			var ended splitState
			if at, ended = c.field(b, field, final); ended != whole {
				return at, at, lines, ended
			}
			lines += int64(bytes.Count(data[from:at], []byte{newline}))
		} else {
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
			return endLine(data, start, at, field), min(at+1, len(data)), lines, state
		}
		at++
	}
}

// endLine returns where the text of the line in data[start:end] ends, and cuts its last field there.
func endLine(data []byte, start, end int, last *record.Field) int {
	for end > start && data[end-1] == '\r' {
		if end--; !last.Decoded {
			last.End = max(last.Start, min(last.End, uint32(end)))
		}
	}
	return end
}

// field completes a field that may be quoted, padded or escaped, and returns
// the position of the delimiter or line end after it.
func (c *Reader) field(b *record.Batch, field *record.Field, final bool) (at int, state splitState) {
	d, data, start := &c.dialect, b.Data, int(field.Start)
	for d.Trim && start < len(data) && c.pads(data[start]) {
		start++
	}
	var end int
	var coded bool
	if !d.NoQuote && start < len(data) && data[start] == d.Quote {
		start++
		field.Form = value.Quoted
		if end, coded, state = c.closingQuote(data, start, final); state != whole {
			return end, state
		}
		for at = end + 1; at < len(data) && (c.pads(data[at]) || data[at] == '\r' && d.Newline == '\n'); {
			at++
		}
		if at < len(data) && data[at] != d.Delimiter && data[at] != d.Newline {
			return start, strayQuote
		}
	} else {
		for at = start; at < len(data) && data[at] != d.Delimiter && data[at] != d.Newline; at++ {
			if c.escapes(data, at) {
				at, coded = at+1, true
			}
		}
		endsLine := at == len(data) || data[at] == d.Newline
		for end = at; end > start && (d.Trim && c.pads(data[end-1]) || endsLine && data[end-1] == '\r'); {
			end--
		}
	}

	field.Start, field.End = uint32(start), uint32(end)
	if coded {
		c.decode(b, field)
	}
	return at, whole
}

func (c *Reader) pads(char byte) bool {
	return (char == ' ' || char == '\t') && char != c.dialect.Delimiter
}

func (c *Reader) escapes(data []byte, at int) bool {
	return c.dialect.Escape != 0 && data[at] == c.dialect.Escape && at+1 < len(data)
}

// closingQuote finds the end of quoted text, and says whether it needs decoding.
func (c *Reader) closingQuote(data []byte, start int, final bool) (at int, coded bool, state splitState) {
	d := &c.dialect
	singleLine := d.SingleLine || c.line < c.strayEnd
	for at = start; at < len(data); at++ {
		if d.Escape == 0 && !singleLine {
			i := bytes.IndexByte(data[at:], d.Quote)
			if i < 0 {
				break
			}
			at += i
		}
		switch {
		case c.escapes(data, at) || data[at] == d.Quote && at+1 < len(data) && data[at+1] == d.Quote:
			at, coded = at+1, true
		case data[at] == d.Quote:
			return at, coded, whole
		case data[at] == d.Newline && singleLine:
			return start, false, strayQuote
		}
	}
	if final {
		return start, false, strayQuote
	}
	return len(data), false, unfinished
}

// escaped holds the letters that stand for something after an escape, as databases export them.
var escaped = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t', 'b': '\b', 'f': '\f', 'v': '\v', '0': 0, 'Z': 0x1a}

// decode undoes a field's doubled quotes and escapes.
func (c *Reader) decode(b *record.Batch, field *record.Field) {
	text := b.Text(*field)
	if field.Form == value.Bare && len(text) == 2 && c.escapes(text, 0) && text[1] == 'N' {
		field.End = field.Start
		return
	}
	field.Decoded, field.Start = true, uint32(len(b.Decoded))
	for i := 0; i < len(text); i++ {
		if c.dialect.Escape == 0 { // only doubled quotes
			plain := bytes.IndexByte(text[i:], c.dialect.Quote)
			if plain < 0 {
				b.Decoded = append(b.Decoded, text[i:]...)
				break
			}
			b.Decoded, i = append(b.Decoded, text[i:i+plain]...), i+plain
		}
		char := text[i]
		if c.escapes(text, i) {
			i++
			var special bool
			if char, special = escaped[text[i]]; !special {
				char = text[i]
			}
		} else if char == c.dialect.Quote && field.Form == value.Quoted {
			i++
		}
		b.Decoded = append(b.Decoded, char)
	}
	field.End = uint32(len(b.Decoded))
}
