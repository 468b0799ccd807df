package json

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Writer gives the records of a binary format their raw bytes: one JSON
// object each, in which the fields are spans, and which Lines reads back.
type Writer struct {
	keys  [][]byte // each with a comma before it and a colon after
	start int
	name  int
}

// NewWriter writes records with the given names.
func NewWriter(names []string) *Writer {
	w := &Writer{}
	for _, name := range names {
		w.keys = append(w.keys, append(AppendString([]byte(","), []byte(name)), ':'))
	}
	return w
}

// Begin starts a record.
func (w *Writer) Begin(b *record.Batch) { w.start, w.name = len(b.Data), 0 }

// Key appends the next name, and returns b.Data for its value to be appended to.
func (w *Writer) Key(b *record.Batch) []byte {
	b.Data = append(b.Data, w.keys[w.name]...)
	return b.Data
}

// Value takes what Key returned, with a JSON value appended.
func (w *Writer) Value(b *record.Batch, data []byte) {
	raw := data[len(b.Data):]
	if raw[0] == '"' && bytes.IndexByte(raw, '\\') >= 0 {
		text, _ := jsontext.AppendUnquote(nil, raw) // the caller's JSON is valid
		w.Spelled(b, data, text, value.String)
	} else {
		w.span(b, data)
	}
}

func (w *Writer) span(b *record.Batch, data []byte) {
	start, end, form := len(b.Data), len(data), value.FormOf(data[len(b.Data)])
	if form == value.String {
		start, end = start+1, end-1
	}
	b.Data, b.Fields = data, append(b.Fields, record.Field{})
	f := &b.Fields[len(b.Fields)-1] // filled in place, which is faster than copying it there
	f.Start, f.End, f.Name, f.Form = uint32(start), uint32(end), uint16(w.name), form
	w.name++
}

// Text adds the next field as a string, with the given form.
func (w *Writer) Text(b *record.Batch, text []byte, form value.Form) {
	w.Spelled(b, AppendString(w.Key(b), text), text, form)
}

// Spelled is like Value for a string that stands for text.
func (w *Writer) Spelled(b *record.Batch, data, text []byte, form value.Form) {
	w.span(b, data)
	f := &b.Fields[len(b.Fields)-1]
	if f.Form = form; int(f.End-f.Start) != len(text) {
		f.Decoded, f.Start = true, uint32(len(b.Decoded))
		b.Decoded = append(b.Decoded, text...)
		f.End = uint32(len(b.Decoded))
	}
}

// Extra keeps, in the bytes of a record that will be rejected, text that is no field.
func (w *Writer) Extra(b *record.Batch, name string, text []byte) {
	b.Data = AppendString(append(AppendString(append(b.Data, ','), []byte(name)), ':'), text)
}

// End adds the record.
func (w *Writer) End(b *record.Batch, line int64, fault *record.Fault, maxRecord int) {
	b.Data = append(b.Data, '}')
	b.Data[w.start] = '{'
	if fault != nil {
		b.DropFields()
	}
	if len(b.Data)-w.start > maxRecord {
		b.AddOversized(line, w.start, maxRecord)
	} else {
		b.Add(line, w.start, len(b.Data), fault)
	}
}

// AppendString appends text as a JSON string. Unlike jsontext it leaves
// invalid UTF-8 as it is, for the column to refuse, rather than replacing it.
func AppendString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	from := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, from = append(dst, text[from:i]...), i+1
		switch {
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, '\\', c)
		}
	}
	return append(append(dst, text[from:]...), '"')
}
