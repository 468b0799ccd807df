package document

import (
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// blockSize is how many records stay in the processor's nearest cache while they are converted.
func (l *layout) blockSize() int { return max(16, 768/(1+len(l.columns))) }

// amiss marks a record that must be converted field by field, to find its fault.
const amiss = -1

// block converts the fields of some records column by column, and notes in
// c.counts how many values each has given, or amiss. It is the hot loop of a load.
func (c *converter) block(from, to int) {
	in, stride := c.scope.in, len(c.columns)
	values := c.Values[from*stride : to*stride]
	clear(values)
	c.counts = c.counts[:0]
	for n := range to - from {
		row, fields := values[n*stride:][:stride], in.FieldsOf(from+n)
		count := place(row, fields, c.fields)
		if count < len(fields) {
			count = c.placeRest(row, fields, count)
		}
		c.counts = append(c.counts, count)
	}
	for at, parser := range c.parsers[:c.fromFields] {
		c.column.Cells, c.column.NotNull = values[at:], c.notNull[at]
		parser.ParseColumn(&c.scratch, &c.column)
	}
}

// place puts the first fields in their cells, unparsed, while that is all there is to do, and counts them.
func place(row []value.Value, fields []record.Field, positions []int) int {
	for n := range fields {
		f := &fields[n]
		at := positions[f.Name]
		if uint(at) >= uint(len(row)) || f.Decoded || row[at].Present() {
			return n
		}
		row[at] = value.Unparsed(f.Start, f.End, f.Form)
	}
	return len(fields)
}

// placeRest goes on where place has stopped, and returns the record's count.
func (c *converter) placeRest(row []value.Value, fields []record.Field, placed int) int {
	for rest := fields[placed:]; len(rest) > 0; {
		f := &rest[0]
		switch at := c.fields[f.Name]; {
		case at == unusedField && !c.passedOver(f.Name, fields):
		case at < 0 || !row[at].Absent():
			return amiss
		default:
			v, fault := c.parsers[at].Parse(&c.scratch, c.scope.in.TextOf(f), f.Form)
			if fault != nil || !v.Present() {
				return amiss
			}
			row[at] = v
			placed++
		}
		n := place(row, rest[1:], c.fields)
		placed, rest = placed+n, rest[1+n:]
	}
	return placed
}
