package csv

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/format/grid"
	"github.com/rowdock/rowdock/internal/record"
)

// ErrShortSample says that a sample ends before it shows the table.
var ErrShortSample = errors.New("the header does not end within the size limit; check --format, or raise --max-record-size")

// delimiters are tried in this order. A comma comes last as it is the likeliest to be mere text.
const delimiters = "\t;|,"

// sepLine is how Excel is told the delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([\t -~])"?[,;\t|]*[\r\n]`)

// detect settles the dialect and the columns from the input's first bytes.
func (c *Reader) detect(sample []byte, complete bool, o grid.Options) error {
	d := &c.dialect
	d.Newline = c.newlineOf(sample)
	c.firstLine = o.Skipped() + 1
	if m := sepLine.FindSubmatch(sample); m != nil {
		d.Delimiter, c.firstLine = cmp.Or(d.Delimiter, m[1][0]), max(c.firstLine, 2)
	}
	given := d.Delimiter != 0
	if !given {
		d.Delimiter = c.delimiterOf(sample, complete)
	}

	rows, _ := c.sampleRows(sample, complete)
	if len(rows) == 0 && !complete {
		return ErrShortSample
	}
	table, err := grid.Find(rows, o)
	if err != nil {
		return err
	}
	if !given && len(table.Names) == 1 && d.Delimiter != ',' { // one column, with a semicolon or bar in its text
		d.Delimiter = ','
		return c.detect(sample, complete, o)
	}
	if !d.Trim && padded(rows[max(0, table.First-1):]) {
		d.Trim = true
		return c.detect(sample, complete, o)
	}

	if table.First > 0 {
		_, ends := c.sampleRows(sample, complete)
		c.firstLine = ends[table.First-1]
	}
	d.Columns, c.notes = table.Columns, table.Notes
	return nil
}

// newlineOf lets the first line end outside quotes say how all lines end.
func (c *Reader) newlineOf(sample []byte) byte {
	if bytes.IndexByte(sample, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(sample, "\r"), '\r') >= 0 {
		return '\r'
	}
	quoted := false
	for i, char := range sample {
		if char == c.dialect.Quote && !c.dialect.NoQuote {
			quoted = !quoted
		} else if !quoted && (char == '\n' || char == '\r') {
			if rest := bytes.TrimLeft(sample[i:], "\r"); len(rest) > 0 && rest[0] != '\n' {
				return '\r'
			}
			break
		}
	}
	return '\n'
}

// delimiterOf picks, among the delimiters that cut many rows alike, the one
// that does so first: a header has the true delimiter and no decimal commas.
func (c *Reader) delimiterOf(sample []byte, complete bool) byte {
	type trial struct {
		delimiter           byte
		width, alike, start int
	}
	var trials []trial
	most := 1
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(sample, delimiter) < 0 {
			continue
		}
		reader := *c
		reader.dialect.Delimiter, reader.dialect.Trim = delimiter, true
		rows, _ := reader.sampleRows(sample, complete)
		width := func(r grid.Row) int { return len(r.Cells) }
		cut := slices.DeleteFunc(slices.Clone(rows), func(r grid.Row) bool { return width(r) < 2 })
		t := trial{delimiter: delimiter, width: grid.Commonest(cut, width), start: math.MaxInt}
		for i, r := range rows {
			if width(r) == t.width {
				t.alike++
			}
			if width(r) > 1 && (i+1 == len(rows) || width(rows[i+1]) == t.width) {
				t.start = min(t.start, int(r.Line))
			}
		}
		trials, most = append(trials, t), max(most, t.alike)
	}
	trials = slices.DeleteFunc(trials, func(t trial) bool { return 2*t.alike < most })
	if len(trials) == 0 {
		return ','
	}
	return slices.MinFunc(trials, func(a, b trial) int {
		return cmp.Or(cmp.Compare(a.start, b.start), b.alike-a.alike, b.width-a.width)
	}).delimiter
}

// sampleRows splits the first rows, and returns too the line after each. A
// row with a stray quote counts as one cell.
func (c *Reader) sampleRows(sample []byte, complete bool) (rows []grid.Row, ends []int64) {
	reader := Reader{dialect: c.dialect, maxRecord: len(sample), line: 1, firstLine: c.firstLine}
	b := record.Batch{Data: sample}
	expected := c.firstLine
	for at := 0; at < len(sample) && len(rows) < grid.SampleRows; {
		next, _ := reader.scan(&b, at, complete) // nothing is oversized
		if next == at {
			break
		}
		if at = next; len(b.Records) == 0 {
			continue
		}
		row := grid.Row{Line: b.Records[0].Line, AfterGap: b.Records[0].Line > expected, Cells: make([]string, 0, len(b.Fields))}
		for _, f := range b.FieldsOf(0) {
			row.Cells = append(row.Cells, string(b.Text(f)))
		}
		if fault := b.Records[0].Fault; fault != nil {
			row.Cells, row.Fault = []string{string(b.Raw(0))}, fault
		}
		rows, ends, expected = append(rows, row), append(ends, reader.line), reader.line
		b.Records, b.Fields = b.Records[:0], b.Fields[:0]
	}
	return rows, ends
}

// padded reports whether most delimiters of a table's first two rows have a space beside them.
func padded(rows []grid.Row) bool {
	for _, r := range rows[:min(len(rows), 2)] {
		if len(r.Cells) < 2 {
			return false
		}
		spaced := 0
		for i, cell := range r.Cells[1:] {
			if strings.HasPrefix(cell, " ") || strings.HasSuffix(r.Cells[i], " ") {
				spaced++
			}
		}
		// Where columns are lined up, the widest cell has no padding.
		if 2*spaced < len(r.Cells)-1 {
			return false
		}
	}
	return len(rows) > 0
}
