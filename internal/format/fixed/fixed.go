// Package fixed reads records whose fields are at fixed positions: one a line,
// or of a fixed length with no line ends.
package fixed

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Reader cuts records by a layout.
type Reader struct {
	layout    Layout
	fields    []Field // those with names
	header    []string
	width     int // of the whole layout
	input     *record.Input
	newline   []byte
	maxRecord int
	line      int64 // or the number of a record without a line end
	firstLine int64
	offsets   []int // of each character, in a record that is not ASCII
}

// NewReader reads r, after skip lines or records.
func NewReader(r io.Reader, layout Layout, skip int64, maxRecord int) (*Reader, error) {
	f := &Reader{layout: layout, input: record.NewInput(r), newline: []byte(layout.Newline), maxRecord: maxRecord, line: 1, firstLine: skip + 1}
	for _, field := range layout.Fields {
		if f.width = max(f.width, field.Start+field.Width); field.Name != "" {
			f.fields, f.header = append(f.fields, field), append(f.header, field.Name)
		}
	}
	if layout.RecordLength > 0 && layout.RecordLength < f.width {
		return nil, fmt.Errorf("the layout is %d wide, which is more than the --record-length of %d", f.width, layout.RecordLength)
	}
	return f, nil
}

// Newline returns how the lines of a text end.
func Newline(sample []byte) string {
	for _, newline := range []string{"\n", "\r", "\u0085"} { // the last is EBCDIC's
		if bytes.Contains(sample, []byte(newline)) {
			return newline
		}
	}
	return "\n"
}

// Header returns the field names.
func (f *Reader) Header() []string { return f.header }

// Read refills b.
func (f *Reader) Read(b *record.Batch, limit record.Limit) error {
	err := f.input.Read(b, limit, f.scan)
	b.Names = f.header
	return err
}

func (f *Reader) scan(b *record.Batch, at int, final bool) (int, error) {
	text, size, err := f.cut(b.Data[at:], final)
	if size == 0 {
		return at, err
	}
	if f.line >= f.firstLine && len(bytes.Trim(text, " \r\n\x1a")) > 0 {
		fault := f.split(b, at, text)
		if fault != nil {
			b.DropFields()
		}
		b.Add(f.line, at, at+len(text), fault)
	}
	f.line++
	return at + size, nil
}

// cut returns the record that data starts with and its size with any line end, or 0 if it is not whole.
func (f *Reader) cut(data []byte, final bool) (text []byte, size int, err error) {
	if length := f.layout.RecordLength; length > 0 {
		count := 0
		for ; count < length && size < len(data) && (final || f.layout.Bytes || utf8.FullRune(data[size:])); count++ {
			size += f.unit(data[size:])
		}
		switch {
		case count == length || final && len(bytes.Trim(data, "\r\n\x1a\u0085")) == 0:
			return data[:size], size, nil
		case final:
			return nil, 0, fmt.Errorf("record %d has only %d of %d characters; check --record-length, and that the file is whole", f.line, count, length)
		}
		return nil, 0, nil
	}

	text, rest, ended := bytes.Cut(data, f.newline)
	if len(text) > f.maxRecord {
		return nil, 0, fmt.Errorf("line %d is longer than %s; if records have no line ends, give --record-length", f.line, record.Size(f.maxRecord))
	}
	if !ended && !final {
		return nil, 0, nil
	}
	return bytes.TrimRight(text, "\r"), len(data) - len(rest), nil
}

// unit returns the size of what counts as one position.
func (f *Reader) unit(text []byte) int {
	if text[0] < utf8.RuneSelf || f.layout.Bytes {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}

// split adds the fields of the record text, which is at b.Data[at:].
func (f *Reader) split(b *record.Batch, at int, text []byte) *record.Fault {
	f.offsets = f.offsets[:0]
	if !f.layout.Bytes && !ascii(text) {
		for i := range string(text) {
			f.offsets = append(f.offsets, i)
		}
	}
	if beyond := bytes.TrimSpace(text[f.offset(text, f.width):]); len(beyond) > 0 {
		return record.Unreadable("the record is longer than the layout",
			"%s comes after position %d; check --widths and --record-length, or add filler to the layout", record.Quote(beyond), f.width)
	}
	for name, field := range f.fields {
		start, end := f.offset(text, field.Start), f.offset(text, field.Start+field.Width)
		for end > start && text[end-1] == ' ' {
			end--
		}
		for start < end && text[start] == ' ' {
			start++
		}
		found := record.Field{Start: uint32(at + start), End: uint32(at + end), Name: uint16(name)}
		if field.Decimals > 0 {
			addPoint(b, &found, field.Decimals)
		}
		b.Fields = append(b.Fields, found)
	}
	return nil
}

func ascii(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&0x8080808080808080 == 0
}

// offset returns the byte at a position, or the end of a record whose trailing spaces were cut.
func (f *Reader) offset(text []byte, position int) int {
	switch {
	case len(f.offsets) == 0:
		return min(position, len(text))
	case position < len(f.offsets):
		return f.offsets[position]
	}
	return len(text)
}

// addPoint writes the implied point into a field of digits, which may have a sign at either end.
func addPoint(b *record.Batch, field *record.Field, decimals int) {
	text := b.Text(*field)
	digits := bytes.Trim(text, "+-")
	if len(digits) == 0 || len(text) > len(digits)+1 || slices.ContainsFunc(digits, func(c byte) bool { return c-'0' > 9 }) {
		return
	}
	field.Decoded, field.Start = true, uint32(len(b.Decoded))
	if bytes.IndexByte(text, '-') >= 0 {
		b.Decoded = append(b.Decoded, '-')
	}
	digits = bytes.TrimLeft(digits, "0")
	for range decimals + 1 - len(digits) {
		b.Decoded = append(b.Decoded, '0')
	}
	b.Decoded = append(b.Decoded, digits...)
	b.Decoded = slices.Insert(b.Decoded, len(b.Decoded)-decimals, '.')
	field.End, field.Form = uint32(len(b.Decoded)), value.Number
}
