// Package record is what every format produces: batches of records whose
// fields are spans of the input, so that reading allocates nothing per value.
package record

import "github.com/rowdock/rowdock/internal/value"

// Reader reads records in source order.
type Reader interface {
	// Header returns the names of every record's fields, or nil if each record names its own.
	Header() []string
	// Read refills b with at least one record, or returns an error: io.EOF at the end.
	Read(b *Batch, limit Limit) error
}

// Limit ends a batch once it has that many records or bytes.
type Limit struct{ Records, Bytes int }

// Batch is a run of records. Its memory is reused by the next Read into it.
type Batch struct {
	Data    []byte   // the input
	Decoded []byte   // text that differs from the input, such as strings with escapes
	Names   []string // of the fields; never changed in place, so it can be shared
	Records []Record
	Fields  []Field
}

// Record is one unit of input.
type Record struct {
	Line       int64  // on which it starts
	Start, End uint32 // of its original bytes in Data, without the line end
	From, To   uint32 // of its fields in Fields
	Fault      *Fault // if it does not parse
}

// Field is one named value of a record.
type Field struct {
	Start, End uint32 // in Data, or in Decoded
	Name       uint16 // in Names
	Form       value.Form
	Decoded    bool
}

// MaxNames is the most field names that a file's header or one batch may have.
const MaxNames = 10_000

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{Data: b.Data[:0], Decoded: b.Decoded[:0], Records: b.Records[:0], Fields: b.Fields[:0]}
}

// Raw returns the original bytes of record i.
func (b *Batch) Raw(i int) []byte { return b.Data[b.Records[i].Start:b.Records[i].End] }

// FieldsOf returns the fields of record i.
func (b *Batch) FieldsOf(i int) []Field { return b.Fields[b.Records[i].From:b.Records[i].To] }

// Text returns a field's text, without quotes or escapes.
func (b *Batch) Text(f Field) []byte { return b.TextOf(&f) }

// TextOf is Text for hot loops, in which copying the field would show.
func (b *Batch) TextOf(f *Field) []byte {
	if f.Decoded {
		return b.Decoded[f.Start:f.End]
	}
	return b.Data[f.Start:f.End]
}

// Add appends the record in Data[start:end], which owns the fields that were
// appended since the record before it.
func (b *Batch) Add(line int64, start, end int, fault *Fault) {
	from := b.owned()
	b.Records = append(b.Records, Record{})
	r := &b.Records[len(b.Records)-1] // faster than copying one in
	r.Line, r.Start, r.End, r.From, r.To, r.Fault = line, uint32(start), uint32(end), from, uint32(len(b.Fields)), fault
}

// DropFields removes the fields that no record owns yet.
func (b *Batch) DropFields() { b.Fields = b.Fields[:b.owned()] }

func (b *Batch) owned() uint32 {
	if len(b.Records) == 0 {
		return 0
	}
	return b.Records[len(b.Records)-1].To
}
