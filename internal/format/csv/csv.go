// Package csv reads delimited text. Unlike encoding/csv it tells a quoted
// empty field from a bare one, keeps each record's bytes and line, and
// recovers from a stray quote.
package csv

import (
	"bytes"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/rowdock/rowdock/internal/record"
)

// Dialect is how a file is delimited.
type Dialect struct {
	Delimiter byte     `json:"delimiter,omitempty"`
	Header    []string `json:"header,omitempty"` // if given, the input has no header of its own
}

// Reader reads the records after the header.
type Reader struct {
	dialect   Dialect
	input     *record.Input
	maxRecord int
	newline   byte  // \n, which may follow \r, or a lone \r
	line      int64 // of the next record
}

// NewReader reads the header from r. A record longer than maxRecord bytes is
// an error, since a quoted field hides where it ends.
func NewReader(r io.Reader, dialect Dialect, maxRecord int) (*Reader, error) {
	c := &Reader{dialect: dialect, input: record.NewInput(r), maxRecord: maxRecord, newline: '\n', line: 1}
	if dialect.Header != nil {
		return c, nil
	}
	var b record.Batch
	if err := c.input.Read(&b, record.Limit{Records: 1}, c.scanHeader); err == io.EOF {
		return c, nil
	} else if err != nil {
		return nil, err
	}
	if header := b.Records[0]; header.Fault != nil {
		return nil, fmt.Errorf("line %d: the header cannot be read: %s", header.Line, header.Fault.Message)
	}
	for _, field := range b.FieldsOf(0) {
		c.dialect.Header = append(c.dialect.Header, string(b.Text(field)))
	}
	return c, nil
}

// Header returns the field names.
func (c *Reader) Header() []string { return c.dialect.Header }

// Dialect returns the dialect in which one record's bytes can be read again.
func (c *Reader) Dialect() Dialect { return c.dialect }

// Read refills b.
func (c *Reader) Read(b *record.Batch, limit record.Limit) error {
	err := c.input.Read(b, limit, c.scan)
	b.Names = c.dialect.Header
	return err
}

// scanHeader lets the first line say how all lines end.
func (c *Reader) scanHeader(b *record.Batch, at int, final bool) (int, error) {
	rest := b.Data[at:]
	end := bytes.IndexAny(rest, "\r\n")
	if end >= 0 && rest[end] == '\r' && bytes.IndexByte(rest[end:], '\n') < 0 {
		if end+1 == len(rest) && !final {
			return at, nil
		}
		c.newline = '\r'
	}
	return c.scan(b, at, final)
}

func (c *Reader) scan(b *record.Batch, at int, final bool) (int, error) {
	first := len(b.Fields)
	end, next, lines, state := c.split(b, at, final)
	if end-at > c.maxRecord {
		return 0, fmt.Errorf("line %d: the record is longer than %s; close its quote if one is open, or raise --max-record-size",
			c.line, humanize.IBytes(uint64(c.maxRecord)))
	}

	var fault *record.Fault
	fields, want := b.Fields[first:], len(c.dialect.Header)
	switch {
	case state == unfinished:
		b.DropFields()
		return at, nil
	case state == strayQuote:
		// Give up this line alone, so that the quote swallows no others.
		b.DropFields()
		if end, next = c.lineEnd(b.Data, at); next == end && !final {
			return at, nil
		}
		lines = 1
		fault = record.Unreadable("a quote is not closed", `end field %d with a quote, and write a quote inside it as ""`, len(fields)+1)
	case blank(fields):
		b.DropFields()
		c.line += lines
		return next, nil
	case state == tooWide:
		fault = record.Unreadable("too many fields", "the limit is %d", record.MaxNames)
	case want > 0 && len(fields) != want:
		fault = record.Unreadable("wrong number of fields", "%d where the header has %d", len(fields), want)
	}
	if fault != nil {
		b.DropFields()
	}
	b.Add(c.line, at, end, fault)
	c.line += lines
	return next, nil
}

// blank reports whether a row holds nothing but delimiters.
func blank(fields []record.Field) bool {
	for _, f := range fields {
		if f.End > f.Start || f.Form != 0 {
			return false
		}
	}
	return true
}

// lineEnd returns where the line at data[at:] ends and the next one starts.
func (c *Reader) lineEnd(data []byte, at int) (end, next int) {
	i := bytes.IndexByte(data[at:], c.newline)
	if i < 0 {
		return len(data), len(data)
	}
	return at + len(bytes.TrimSuffix(data[at:at+i], []byte("\r"))), at + i + 1
}
