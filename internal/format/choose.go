package format

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
)

var endings = map[string]Name{
	".csv": CSV, ".psv": CSV, ".tsv": TSV, ".tab": TSV, ".jsonl": JSONLines, ".ndjson": JSONLines, ".json": JSON, ".geojson": JSON,
	".xml": XML, ".xlsx": XLSX, ".xlsm": XLSX, ".parquet": Parquet, ".parq": Parquet, ".pq": Parquet,
}

// Named returns the format that a file's name ends in, if any.
func Named(name string) Name { return endings[strings.ToLower(path.Ext(name))] }

// signatures start no text. An old or encrypted workbook is the reader's to refuse.
var signatures = []struct {
	start  string
	format Name
}{{"PAR1\x15", Parquet}, {"PK\x03\x04", XLSX}, {"\xd0\xcf\x11\xe0", XLSX}}

func choose(raw *bufio.Reader, name string, o Options) (Name, error) {
	switch {
	case o.Format != "":
		return o.Format, nil
	case o.Layout.Fields != nil:
		return Fixed, nil
	}
	start, err := peek(raw, len("PAR1\x15"))
	if err != nil {
		return "", err
	}
	return cmp.Or(signed(start), Named(name)), nil
}

func signed(start []byte) Name {
	for _, s := range signatures {
		if bytes.HasPrefix(start, []byte(s.start)) {
			return s.format
		}
	}
	return ""
}

// peek waits for the first n bytes, or for all if there are fewer.
func peek(raw *bufio.Reader, n int) ([]byte, error) {
	start, err := raw.Peek(n)
	for errors.Is(err, record.ErrIdle) {
		start, err = raw.Peek(n)
	}
	if err == io.EOF { // any other is passed on, since not every reader would give it a second time
		err = nil
	}
	return start, err
}

var (
	objectPerLine  = regexp.MustCompile(`^(\{.*\}[ \t\r]*\n\s*\S|\{.*\n\{)`)
	listOfObjects  = regexp.MustCompile(`^\[\s*[{\]]`)
	otherDelimiter = regexp.MustCompile(`^[^\r\n]*[,;|]`)
	markupStart    = regexp.MustCompile(`^<(\?xml|!|[\pL_][^<>]*>\s*<)`)
)

// sniff tells text formats apart where the name does not: JSON of either kind comes under either ending.
func sniff(start []byte, named Name, o Options) Name {
	start = bytes.TrimSpace(start)
	isObject := bytes.HasPrefix(start, []byte("{"))
	switch {
	case named == TSV && !bytes.Contains(start, []byte("\t")) && otherDelimiter.Match(start):
		return CSV
	case named != "" && named != JSON && named != JSONLines:
		return named
	case listOfObjects.Match(start), o.Records != "" && (isObject || named != ""):
		return JSON
	case named == JSONLines, isObject && objectPerLine.Match(start):
		return JSONLines
	case named == "" && isObject && !bytes.Contains(start, []byte("\n")) && bytes.HasSuffix(start, []byte("}")):
		return JSONLines // all that a live stream has so far
	case named == JSON, isObject:
		return JSON
	case markupStart.Match(start):
		return XML
	}
	return CSV
}

// Packed reports whether an input starts as those do that hold many times their size.
func Packed(start []byte) bool { return signed(start) != "" }

// Semicolons reports whether they separate the fields, as where a comma marks decimals.
func (o Options) Semicolons() bool { return o.CSV.Delimiter == ';' }
