// Package csv reads delimited text. Unlike encoding/csv it tells a quoted
// empty field from a bare one, keeps each record's bytes and line, and
// recovers from a stray quote.
package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/rowdock/rowdock/internal/format/grid"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Dialect is how a file is delimited. What is not set is found by NewReader.
type Dialect struct {
	Delimiter  byte `json:"delimiter,omitempty"`
	Quote      byte `json:"quote,omitempty"` // " if not set
	NoQuote    bool `json:"no_quote,omitempty"`
	Escape     byte `json:"escape,omitempty"`
	Newline    byte `json:"newline,omitempty"`     // \n, which may follow \r, or a lone \r
	Trim       bool `json:"trim,omitempty"`        // spaces around a field are padding
	SingleLine bool `json:"single_line,omitempty"` // no field holds a line end

	Columns grid.Columns `json:"columns,omitzero"` // if set, the input holds records alone
}

// Reader reads the records after the header.
type Reader struct {
	dialect   Dialect
	header    []string
	input     *record.Input
	maxRecord int
	limit     record.Limit // of the batch being read
	line      int64        // of the next record
	stoppedAt int64        // the line that plainRecords has last left to scan
	firstLine int64        // those before it are passed over
	strayEnd  int64        // the line to which a stray quote has led; no field before it is taken to hold a line end
	notes     []string

	multiline struct{ count, first int64 }
}

// NewReader reads r, which starts with sample. complete says that there is no more.
func NewReader(r io.Reader, sample []byte, complete bool, d Dialect, o grid.Options, maxRecord int) (*Reader, error) {
	d.Quote = cmp.Or(d.Quote, '"')
	if d.Escape == d.Quote {
		d.Escape = 0 // doubling always works
	}
	c := &Reader{dialect: d, input: record.NewInput(r), maxRecord: maxRecord, line: 1}
	if d.Columns.Names == nil {
		if err := c.detect(sample, complete, o); err != nil {
			return nil, err
		}
	}
	c.header = c.dialect.Columns.Header()
	return c, nil
}

// Header returns the field names.
func (c *Reader) Header() []string { return c.header }

// Dialect returns the dialect in which one record's bytes can be read again.
func (c *Reader) Dialect() Dialect { return c.dialect }

// Notes says what a person should know about the input so far.
func (c *Reader) Notes() []string {
	if c.multiline.count == 0 {
		return c.notes
	}
	// Two stray quotes make valid CSV, so only a person can tell.
	return append(c.notes[:len(c.notes):len(c.notes)], fmt.Sprintf(
		"records that take several lines: %d, the first at line %d; if no field should hold a line end, use --single-line",
		c.multiline.count, c.multiline.first))
}

// Read refills b.
func (c *Reader) Read(b *record.Batch, limit record.Limit) error {
	c.limit = limit
	err := c.input.Read(b, limit, c.scan)
	b.Names = c.header
	return err
}

// oversizeSlack is how far beyond the size limit the end of a line is looked for.
const oversizeSlack = 32 << 20

// longStray is how many lines may be read again for each stray quote, which keeps reading linear.
const longStray = 100

func (c *Reader) scan(b *record.Batch, at int, final bool) (int, error) {
	if c.line < c.firstLine {
		_, next, ended := c.lineEnd(b.Data, at)
		if ended {
			c.line++
		}
		return next, nil
	}
	if next := c.plainRecords(b, at); next > at {
		return next, nil
	}
	first := len(b.Fields)
	end, next, lines, state := c.split(b, at, final)
	oversized := end-at > c.maxRecord
	if oversized && (end-at > c.maxRecord+oversizeSlack || bytes.IndexByte(b.Data[at:end], c.dialect.Newline) >= 0) {
		return 0, fmt.Errorf("line %d: the record is longer than %s; if a quote is open, close it or use --single-line, or else raise --max-record-size",
			c.line, record.Size(c.maxRecord))
	}

	var fault *record.Fault
	fields := b.Fields[first:]
	switch {
	case state == unfinished:
		b.DropFields()
		return at, nil
	case state == strayQuote:
		// Give up this line alone, so that the quote swallows no others.
		var ended bool
		if end, next, ended = c.lineEnd(b.Data, at); !ended && !final {
			b.DropFields()
			return at, nil
		}
		if lines > longStray {
			c.strayEnd = c.line + lines - 1
		}
		lines = 1
		fault = record.Unreadable("a quote is not closed",
			"end field %d with a quote and write a quote inside it as %[2]c%[2]c, or see --quote and --escape", len(fields), c.dialect.Quote)
	case oversized:
		b.AddOversized(c.line, at, c.maxRecord)
		c.line++
		return next, nil
	case !visible(b.Data[at], &c.dialect) && blank(b, fields):
		b.DropFields()
		c.line += lines
		return next, nil
	case state == tooWide:
		fault = record.TooManyFields()
	case len(fields) != len(c.header) || len(fields) != len(c.dialect.Columns.Names):
		fault = c.fit(b, first)
	}
	if fault != nil {
		b.DropFields()
	}
	c.add(b, at, end, lines, fault)
	return next, nil
}

func (c *Reader) add(b *record.Batch, start, end int, lines int64, fault *record.Fault) {
	if lines > 1 {
		c.multiline.count, c.multiline.first = c.multiline.count+1, cmp.Or(c.multiline.first, c.line)
	}
	b.Add(c.line, start, end, fault)
	c.line += lines
}

// fit removes the cells that are no fields from the row at b.Fields[first:].
func (c *Reader) fit(b *record.Batch, first int) *record.Fault {
	if c.header == nil { // a sample, in which any row will do
		return nil
	}
	columns, cells, kept := c.dialect.Columns, b.Fields[first:], b.Fields[:first]
	for i, cell := range cells[:min(len(cells), len(columns.Names))] {
		if columns.Names[i] != "" {
			cell.Name = uint16(len(kept) - first)
			kept = append(kept, cell)
		} else if fault := columns.Stray(i, bytes.TrimSpace(b.Text(cell))); fault != nil {
			return fault
		}
	}
	if len(cells) > len(columns.Names) || len(kept)-first < len(c.header) {
		return record.Unreadable("wrong number of fields", "%d where the header has %d; check its quotes, or see --delimiter and --quote", len(cells), len(columns.Names))
	}
	b.Fields = kept
	return nil
}

// visible reports whether a row's first byte shows that it is not blank.
func visible(char byte, d *Dialect) bool {
	return ' ' < char && char <= '~' && char != d.Delimiter && char != d.Quote && char != d.Escape
}

// blank reports whether a row holds nothing but delimiters and spaces. A row
// of several "" is how a program that quotes everything writes an empty one.
func blank(b *record.Batch, fields []record.Field) bool {
	for _, f := range fields {
		if f.Form == value.Quoted && (len(fields) == 1 || f.End > f.Start) || len(bytes.TrimSpace(b.Text(f))) > 0 {
			return false
		}
	}
	return true
}

// lineEnd returns where the line at data[at:] ends and the next one starts.
func (c *Reader) lineEnd(data []byte, at int) (end, next int, ended bool) {
	i := bytes.IndexByte(data[at:], c.dialect.Newline)
	if i < 0 {
		return len(data), len(data), false
	}
	return at + len(bytes.TrimRight(data[at:at+i], "\r")), at + i + 1, true
}
