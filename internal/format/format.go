// Package format turns bytes into records, in the format that is asked for or
// that the input's name or first bytes show.
package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/rowdock/rowdock/internal/format/csv"
	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/format/fixed"
	"github.com/rowdock/rowdock/internal/format/grid"
	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/format/parquet"
	"github.com/rowdock/rowdock/internal/format/xlsx"
	"github.com/rowdock/rowdock/internal/format/xml"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/spool"
)

// Name names a format.
type Name string

// The formats.
const (
	CSV       Name = "csv"
	TSV       Name = "tsv"
	JSONLines Name = "jsonl"
	JSON      Name = "json"
	XML       Name = "xml"
	XLSX      Name = "xlsx"
	Parquet   Name = "parquet"
	Fixed     Name = "fixed"
)

// Names lists the formats.
var Names = []Name{CSV, TSV, JSONLines, JSON, XML, XLSX, Parquet, Fixed}

// Options say how to read an input. They are stored with each load as JSON, so
// that its rejects can be read again.
type Options struct {
	Format        Name         `json:"format"`
	MaxRecordSize int          `json:"max_record_size"`
	Encoding      string       `json:"encoding,omitempty"`
	Decoded       bool         `json:"decoded,omitempty"` // the bytes are a reject's, and were turned into UTF-8 when it was first read
	Records       string       `json:"records,omitempty"` // JSON and XML: the path to them
	Sheet         string       `json:"sheet,omitempty"`
	Cells         bool         `json:"cells,omitempty"` // the JSON Lines are rows of a sheet
	Grid          grid.Options `json:"grid,omitzero"`
	CSV           csv.Dialect  `json:"csv,omitzero"`
	Layout        fixed.Layout `json:"layout,omitzero"`
	// Message says that the input is a sender's, which may not make much work with few bytes.
	Message bool `json:"-"`
}

// Reader reads one input.
type Reader struct {
	record.Reader
	Format Name

	// Replay holds the options with which Open reads one record's bytes again.
	Replay Options

	spool *spool.File
}

// Notes says what a person should know about how the input has been read so far.
func (r *Reader) Notes() []string {
	if n, ok := r.Reader.(interface{ Notes() []string }); ok {
		return n.Notes()
	}
	return nil
}

// Close frees the temporary files that a workbook or a Parquet file may need.
func (r *Reader) Close() {
	if c, ok := r.Reader.(*xlsx.Reader); ok {
		c.Close()
	}
	r.spool.Close()
}

// Seekable is an input that need not be copied for a format that is read from its end.
type Seekable interface {
	io.ReaderAt
	Size() int64
}

// Open starts reading r, whose file name, if it has one, is name.
func Open(r io.Reader, name string, options Options) (*Reader, error) {
	raw := bufio.NewReader(r)
	chosen, err := choose(raw, name, options)
	if err != nil {
		return nil, err
	}
	reader := &Reader{Format: chosen, Replay: Options{MaxRecordSize: options.MaxRecordSize}}
	if reader.Format == XLSX || reader.Format == Parquet {
		err = reader.openBinary(r, raw, options)
	} else {
		err = reader.openText(raw, options)
	}
	if err != nil {
		reader.spool.Close()
		return nil, err
	}
	return reader, nil
}

func (r *Reader) openBinary(input io.Reader, buffered io.Reader, o Options) (err error) {
	file, ok := input.(Seekable)
	if !ok {
		if r.spool, err = spool.Of(record.Patient{Reader: buffered}); err != nil {
			return err
		}
		file = r.spool
	}
	var allowance *expansion.Allowance
	if o.Message {
		allowance = expansion.Allow(file.Size())
	}
	if r.Replay.Format, r.Replay.Cells = JSONLines, r.Format == XLSX; r.Format == XLSX {
		r.Reader, err = xlsx.NewReader(file, file.Size(), o.Sheet, o.Grid, o.MaxRecordSize, allowance)
	} else {
		r.Reader, err = parquet.NewReader(file, file.Size(), o.MaxRecordSize, allowance)
	}
	return err
}

func (r *Reader) openText(raw *bufio.Reader, o Options) (err error) {
	if o.Decoded {
		o.Encoding = ""
	}
	if o.Encoding, err = takeMark(raw, o.Encoding); err != nil {
		return err
	}
	text, err := newText(raw, o.Encoding)
	if err != nil {
		return err
	}
	r.Replay.Decoded = o.Decoded || text.decoded
	if o.Format != JSONLines {
		if err := text.sample(sampleSize); err != nil {
			return err
		}
	}
	if o.Format != XML && o.CSV.Columns.Names == nil {
		if err := refuseForeign(text.start); err != nil {
			return err
		}
	}
	if o.Format == "" {
		r.Format = sniff(text.start, r.Format, o)
	}

	switch r.Replay.Format = r.Format; r.Format {
	case JSONLines:
		lines := json.NewLines(text, o.MaxRecordSize)
		r.Reader, lines.Cells, r.Replay.Cells = lines, o.Cells, o.Cells
	case JSON:
		r.Reader = json.NewDocument(text, o.Records, o.MaxRecordSize)
	case XML:
		r.Replay.Records = xml.Root
		r.Reader, err = xml.NewReader(text, text.start, o.Records, o.MaxRecordSize)
	case Fixed:
		if o.Layout.Newline == "" {
			o.Layout.Newline = fixed.Newline(text.start)
		}
		if r.Replay.Layout, err = layoutIn(o.Layout, o.Encoding); err == nil {
			r.Reader, err = fixed.NewReader(text, r.Replay.Layout, o.Grid.Skipped(), o.MaxRecordSize)
		}
	case CSV, TSV:
		err = r.openCSV(text, o)
	default:
		err = fmt.Errorf("there is no format %q", r.Format)
	}
	return err
}

func (r *Reader) openCSV(text *text, o Options) error {
	if r.Format == TSV && o.CSV.Delimiter == 0 {
		o.CSV.Delimiter = '\t'
	}
	for {
		reader, err := csv.NewReader(text, text.start, text.complete, o.CSV, o.Grid, o.MaxRecordSize)
		if err == nil {
			r.Reader, r.Replay.CSV = reader, reader.Dialect()
			return nil
		}
		if !errors.Is(err, csv.ErrShortSample) || len(text.start) > o.MaxRecordSize {
			return err
		}
		if err := text.sample(max(sampleSize, min(2*len(text.start), o.MaxRecordSize+1))); err != nil {
			return err
		}
	}
}
