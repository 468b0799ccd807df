// Package parquet reads Parquet files, giving each value the spelling of its
// logical type and nested values as JSON.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Reader reads a file's rows, a page of each column at a time.
type Reader struct {
	groups    []parquet.RowGroup // those not begun
	left      int64              // rows, in the group under way
	row       int64
	fields    []*node
	leaves    []*leaf
	header    []string
	builder   record.Builder
	writer    *json.Writer
	maxRecord int
	allowance *expansion.Allowance
}

// NewReader reads the file's schema.
func NewReader(r io.ReaderAt, size int64, maxRecord int, allowance *expansion.Allowance) (p *Reader, err error) {
	defer recoverDamage(&err)
	vet := newVetter(r, allowance)
	if err := vet.footer(size); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(32<<10))
	if err != nil {
		return nil, damaged(err)
	}
	p = &Reader{groups: file.RowGroups(), maxRecord: maxRecord, allowance: allowance}
	schema := []format.SchemaElement(file.Metadata().Schema[1:])
	for _, column := range file.Root().Columns() {
		field, err := p.newNode(column, &schema)
		if err != nil {
			return nil, err
		}
		p.fields, p.header = append(p.fields, field), append(p.header, column.Name())
	}
	if len(p.fields) == 0 || len(p.leaves) > record.MaxNames {
		return nil, fmt.Errorf("the file has %d columns, and from 1 to %d can be read", len(p.leaves), record.MaxNames)
	}
	p.writer = json.NewWriter(p.header)
	return p, vet.pages(file.Metadata().RowGroups, p.leaves)
}

func damaged(err error) error {
	return fmt.Errorf("not a whole Parquet file (%w); fetch or export it again", err)
}

// recoverDamage is needed because the library panics on some damaged files,
// and leaf does when a column fails in the middle of a value.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

// Header returns the field names.
func (p *Reader) Header() []string { return p.header }

// Read refills b. A record's line is its row's number.
func (p *Reader) Read(b *record.Batch, limit record.Limit) error {
	err := p.builder.Read(b, limit, p.add)
	b.Names = p.header
	return err
}

func (p *Reader) add(b *record.Batch) (err error) {
	defer recoverDamage(&err)
	for p.left <= 0 {
		if err := p.nextGroup(); err != nil {
			return err
		}
	}
	p.left, p.row = p.left-1, p.row+1

	w, start := p.writer, len(b.Data)
	w.Begin(b)
	for _, field := range p.fields {
		if field.children != nil || field.repeated {
			w.Value(b, field.appendJSON(w.Key(b), start+p.maxRecord))
			continue
		}
		l := field.leaves[0]
		switch v := l.take(); {
		case v.IsNull():
			w.Value(b, append(w.Key(b), "null"...))
		case l.form == value.Nothing:
			w.Value(b, l.spell(w.Key(b), v))
		default:
			w.Spelled(b, l.spell(w.Key(b), v), v.ByteArray(), l.form)
		}
	}
	if err := p.allowance.Spend(len(b.Data) - start); err != nil {
		return err
	}
	w.End(b, p.row, nil, p.maxRecord)
	return nil
}

func (p *Reader) nextGroup() error {
	for _, l := range p.leaves {
		if l.values != nil && l.more() {
			return damaged(errors.New("a column has more values than there are rows"))
		}
	}
	if len(p.groups) == 0 {
		return io.EOF
	}
	chunks := p.groups[0].ColumnChunks()
	for i, l := range p.leaves {
		l.values = parquet.NewColumnChunkValueReader(chunks[i])
	}
	p.left, p.groups = p.groups[0].NumRows(), p.groups[1:]
	return nil
}
