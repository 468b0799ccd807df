// Package format turns bytes into records, in the format that is asked for or
// that the input's name or first bytes show.
package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rowdock/rowdock/internal/format/csv"
	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
)

// Name names a format.
type Name string

// The formats.
const (
	CSV       Name = "csv"
	TSV       Name = "tsv"
	JSONLines Name = "jsonl"
)

// Names lists the formats.
var Names = []Name{CSV, TSV, JSONLines}

var endings = map[string]Name{".csv": CSV, ".tsv": TSV, ".tab": TSV, ".jsonl": JSONLines, ".ndjson": JSONLines}

// Options say how to read an input. They are stored with each load as JSON, so
// that its rejects can be read again.
type Options struct {
	Format        Name        `json:"format"`
	MaxRecordSize int         `json:"max_record_size"`
	CSV           csv.Dialect `json:"csv,omitzero"`
}

// Reader reads one input.
type Reader struct {
	record.Reader

	// Replay holds the options with which Open reads one record's bytes again.
	Replay Options
}

// Open starts reading r, whose file name, if it has one, is name.
func Open(r io.Reader, name string, options Options) (*Reader, error) {
	text := bufio.NewReader(transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop)))
	if options.Format == "" {
		options.Format = endings[strings.ToLower(path.Ext(name))]
	}
	if options.Format == "" {
		options.Format = sniff(text)
	}

	switch options.Format {
	case JSONLines:
		return &Reader{json.NewLines(text, options.MaxRecordSize), options}, nil
	case CSV, TSV:
		if options.CSV.Delimiter = ','; options.Format == TSV {
			options.CSV.Delimiter = '\t'
		}
		reader, err := csv.NewReader(text, options.CSV, options.MaxRecordSize)
		if err != nil {
			return nil, err
		}
		options.CSV = reader.Dialect()
		return &Reader{reader, options}, nil
	}
	return nil, fmt.Errorf("there is no format %q", options.Format)
}

// sniff leaves read errors to the reader, which meets them again.
func sniff(r *bufio.Reader) Name {
	for {
		if _, err := r.Peek(1); !errors.Is(err, record.ErrIdle) {
			break
		}
	}
	start, _ := r.Peek(r.Buffered())
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return JSONLines
	}
	return CSV
}
