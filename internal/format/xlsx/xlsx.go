// Package xlsx reads one sheet of an Excel workbook: the values that are
// stored, not those that are shown. It streams the sheet itself, since
// spreadsheet libraries give a row's display text or hold the sheet in memory.
package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/format/grid"
	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Reader reads the rows below a sheet's header.
type Reader struct {
	strings   sharedStrings
	rows      *rows
	table     grid.Table
	header    []string
	firstRow  int64
	builder   record.Builder
	writer    *json.Writer
	maxRecord int
	allowance *expansion.Allowance
}

// NewReader reads the sheet of that name or number; by default, the first visible one with a table.
func NewReader(r io.ReaderAt, size int64, name string, o grid.Options, maxRecord int, allowance *expansion.Allowance) (*Reader, error) {
	x := &Reader{maxRecord: maxRecord, allowance: allowance}
	if err := x.open(r, size, name, o); err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

func (x *Reader) open(r io.ReaderAt, size int64, name string, o grid.Options) error {
	book, err := openWorkbook(r, size, x.allowance)
	if err != nil {
		return err
	}
	if err := x.strings.read(book, x.maxRecord); err != nil {
		return fmt.Errorf("the workbook's texts cannot be read: %w", err)
	}
	chosen, notes, err := x.choose(book, name)
	if err != nil {
		return err
	}
	sample, err := x.sample(book, chosen, o.Skipped(), grid.SampleRows)
	if err != nil {
		return err
	}
	if x.table, err = grid.Find(sample, o); err != nil {
		return err
	}
	if x.firstRow = o.Skipped() + 1; x.table.First > 0 {
		x.firstRow = sample[x.table.First-1].Line + 1
	}
	x.table.Notes, x.header = append(notes, x.table.Notes...), x.table.Header()
	x.writer = json.NewWriter(x.header)
	x.rows, err = book.rows(chosen, &x.strings, x.maxRecord)
	return err
}

func (x *Reader) choose(book *workbook, name string) (chosen sheet, notes []string, err error) {
	names := func(sheets []sheet) string {
		var quoted []string
		for _, s := range sheets {
			quoted = append(quoted, strconv.Quote(s.name))
		}
		return strings.Join(quoted, ", ")
	}
	if name != "" {
		i := slices.IndexFunc(book.sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) })
		if number, err := strconv.Atoi(name); i < 0 && err == nil {
			i = number - 1
		}
		if i < 0 || i >= len(book.sheets) {
			return sheet{}, nil, fmt.Errorf("the workbook has no sheet %q; give --sheet one of %s", name, names(book.sheets))
		}
		return book.sheets[i], nil, nil
	}

	var filled []sheet
	table := -1
	for _, s := range book.sheets {
		if s.hidden {
			continue
		}
		sample, err := x.sample(book, s, 0, 20)
		if err != nil {
			return sheet{}, nil, err
		}
		if len(sample) > 0 {
			filled = append(filled, s)
		}
		if table < 0 && len(sample) > 1 && sample[len(sample)-1].Filled() > 1 { // more than a cover's lines of text
			table = len(filled) - 1
		}
	}
	if len(filled) == 0 {
		return book.sheets[0], nil, nil
	}
	table = max(table, 0)
	if chosen = filled[table]; len(filled) > 1 {
		notes = []string{fmt.Sprintf("the sheet %q is read, and not %s; --sheet chooses another", chosen.name, names(slices.Delete(filled, table, table+1)))}
	}
	return chosen, notes, nil
}

func (x *Reader) sample(book *workbook, s sheet, skip int64, count int) (sample []grid.Row, err error) {
	r, err := book.rows(s, &x.strings, x.maxRecord)
	for previous, size := skip, 0; err == nil && len(sample) < count && size <= x.maxRecord; {
		if err = r.next(); err != nil || r.number <= skip {
			continue
		}
		row := grid.Row{Line: r.number, AfterGap: r.number > previous+1}
		for _, c := range r.cells {
			row.Cells = append(append(row.Cells, make([]string, c.column-len(row.Cells))...), string(r.textOf(c)))
		}
		if previous = r.number; row.Filled() > 0 {
			sample, size = append(sample, row), size+len(r.text)
		}
	}
	if err != nil && err != io.EOF {
		return nil, err
	}
	// A sheet leaves out the empty cells at a row's end.
	width := 0
	for _, row := range sample {
		width = max(width, len(row.Cells))
	}
	for i, row := range sample {
		sample[i].Cells = append(row.Cells, make([]string, width-len(row.Cells))...)
	}
	return sample, nil
}

// Header returns the field names.
func (x *Reader) Header() []string { return x.header }

// Notes says what was left out.
func (x *Reader) Notes() []string { return x.table.Notes }

// Close frees the file of shared strings, if there is one.
func (x *Reader) Close() { x.strings.file.Close() }

// Read refills b. A record's line is its row's number.
func (x *Reader) Read(b *record.Batch, limit record.Limit) error {
	err := x.builder.Read(b, limit, x.add)
	b.Names = x.header
	return err
}

func (x *Reader) add(b *record.Batch) error {
	r, w := x.rows, x.writer
	if err := r.next(); err != nil || r.number < x.firstRow || r.fault == nil && len(bytes.TrimSpace(r.text)) == 0 {
		return err
	}
	fault, cells, start := r.fault, r.cells, len(b.Data)
	w.Begin(b)
	for column, name := range x.table.Names {
		for len(cells) > 0 && cells[0].column < column {
			cells = cells[1:]
		}
		switch {
		case name == "":
		case len(cells) == 0 || cells[0].column > column:
			w.Value(b, append(w.Key(b), "null"...))
		case cells[0].form == value.Bare:
			w.Text(b, r.textOf(cells[0]), value.Bare)
		default:
			w.Value(b, append(w.Key(b), r.textOf(cells[0])...))
		}
	}
	for _, c := range r.cells {
		if stray := x.table.Stray(c.column, bytes.TrimSpace(r.textOf(c))); stray != nil {
			fault = stray
			w.Extra(b, grid.Unnamed(c.column), r.textOf(c))
		}
	}
	if r.fault != nil { // so that a retry cannot take the missing result for an empty cell
		w.Extra(b, "formula without a result", nil)
	}
	if err := x.allowance.Spend(len(b.Data) - start); err != nil {
		return err
	}
	w.End(b, r.number, fault, x.maxRecord)
	return nil
}
