package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that the host's zone files never matter

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/fixed"
	"github.com/rowdock/rowdock/internal/value"
)

// reading are the settings that say how an input and its values are spelled.
var reading = []Setting{
	{"format", "NAME", "", choicesOf(format.Names, ", ") + " (default: by the file's name or first bytes)", OneLoad,
		oneOf(format.Names, func(l *Load) *format.Name { return &l.Reading.Format })},
	{"encoding", "NAME", "", "the text's encoding, such as windows-1252 or cp037 (default: UTF-8, or by a byte-order mark)", AnyRetry,
		parsed(parseEncoding, func(l *Load) *string { return &l.Reading.Encoding })},
	{"records", "PATH", "", "JSON, XML: where the records are, such as data.items", OneLoad,
		text(func(l *Load) *string { return &l.Reading.Records })},
	{"sheet", "NAME", "", "xlsx: the sheet's name or number (default: the first with a table)", OneLoad,
		text(func(l *Load) *string { return &l.Reading.Sheet })},
	{"skip", "N", "", "CSV, xlsx, fixed: lines to pass over first (default: titles above a header)", OneLoad,
		parsed(parseSkip, func(l *Load) **int { return &l.Reading.Grid.Skip })},
	{"no-header", "", "", "CSV, xlsx: the first row is a record, and the fields are column_1, column_2 and so on", OneLoad,
		onOff(func(l *Load) *bool { return &l.Reading.Grid.NoHeader })},
	{"columns", "NAMES", "", "CSV, xlsx: the first row is a record, and the fields have these names", OneLoad, setColumns},
	{"delimiter", "CHAR", "", "CSV: what separates fields (default: comma, semicolon, tab or bar, as the file shows)", OneLoad,
		parsed(parseCharacter, func(l *Load) *byte { return &l.Reading.CSV.Delimiter })},
	{"quote", "CHAR|none", "", `CSV: what encloses a field (default ")`, AnyRetry, setQuote},
	{"escape", "CHAR", "", `CSV: what makes the next character plain, such as \`, AnyRetry,
		parsed(parseCharacter, func(l *Load) *byte { return &l.Reading.CSV.Escape })},
	{"trim", "", "", "CSV: remove spaces around fields (default: if the header has them)", AnyRetry,
		onOff(func(l *Load) *bool { return &l.Reading.CSV.Trim })},
	{"single-line", "", "", "CSV: no field holds a line end, so a stray quote costs one line", OneLoad,
		onOff(func(l *Load) *bool { return &l.Reading.CSV.SingleLine })},
	{"layout", "FILE", "", "fixed: a table with the columns name,width or name,start,end", OneLoad,
		parsed(readLayout, func(l *Load) *[]fixed.Field { return &l.Reading.Layout.Fields })},
	{"record-length", "N", "", "fixed: the length of records that have no line ends", OneLoad,
		positive(func(l *Load) *int { return &l.Reading.Layout.RecordLength })},
	{"widths", "characters|bytes", "characters", "fixed: what the layout counts", OneLoad,
		parsed(parseWidths, func(l *Load) *bool { return &l.Reading.Layout.Bytes })},
	{"max-record-size", "SIZE", "64MiB", "the longest record", AnyRetry,
		size(1<<30, func(l *Load) *int { return &l.Reading.MaxRecordSize })},

	{"null", "[COLUMN=]WORD", "", "a word that means NULL, such as NA; may be repeated", AnyTable,
		forColumns(func(word string) (string, error) { return word, nil }, func(l *Load) *[]document.Pair { return &l.Nulls })},
	{"date-format", "[COLUMN=]ORDER", "", "dmy, mdy, ymd or a pattern such as DD/MM/YYYY; excel, unix or unix-ms (default: as the file shows)", AnyTable,
		forColumns(value.ParseDateOrder, func(l *Load) *[]document.Pair { return &l.Dates })},
	{"decimal", "[COLUMN=]MARK", "", "point or comma (default: as the file shows)", AnyTable,
		forColumns(value.ParseDecimalMark, func(l *Load) *[]document.Pair { return &l.Decimals })},
	{"type", "COLUMN=TYPE", "", "the type of a column that is created: " + typeNames, AnyRetry, setType},
	{"timezone", "ZONE", "UTC", "the zone of times without an offset, where a column needs an instant", AnyRetry,
		parsed(parseZone, func(l *Load) *string { return &l.Timezone })},
}

// forColumns makes the setter of something that holds for one column, or without one for all.
func forColumns[T ~string](parse func(string) (T, error), field func(*Load) *[]document.Pair) func(*Load, string) error {
	return func(l *Load, text string) error {
		column, with, found := strings.Cut(text, "=")
		if !found {
			column, with = "", text
		}
		parsed, err := parse(with)
		*field(l) = append(slices.Clip(*field(l)), document.Pair{Column: strings.TrimSpace(column), With: string(parsed)})
		return err
	}
}

func parseZone(name string) (string, error) {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return "", errors.New("give a zone such as UTC or Europe/Berlin")
	}
	return name, nil
}

func parseEncoding(name string) (string, error) {
	_, err := format.Encoding(name)
	return name, err
}

func parseSkip(text string) (*int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return nil, errors.New("give a number of lines, 0 or more")
	}
	return &n, nil
}

func setColumns(l *Load, text string) error {
	columns := slices.Clone(l.Reading.Grid.Columns)
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name == "" || slices.Contains(columns, name) {
			return errors.New("give each column a name of its own")
		}
		columns = append(columns, name)
	}
	l.Reading.Grid.Columns = columns
	return nil
}

var characterNames = map[string]string{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "bar": "|", "pipe": "|", "space": " ", `\\`: `\`}

func parseCharacter(text string) (byte, error) {
	if named, ok := characterNames[strings.ToLower(text)]; ok {
		text = named
	}
	if len(text) != 1 || text[0] >= 0x80 || text[0] == '\r' || text[0] == '\n' {
		return 0, errors.New("give one ASCII character, or tab")
	}
	return text[0], nil
}

func setQuote(l *Load, text string) (err error) {
	d := &l.Reading.CSV
	if d.NoQuote = text == "" || strings.EqualFold(text, "none"); !d.NoQuote {
		d.Quote, err = parseCharacter(text)
	}
	return err
}

func readLayout(path string) ([]fixed.Field, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return format.ReadLayout(f, path)
}

func parseWidths(text string) (bytes bool, err error) {
	if text != "characters" && text != "bytes" {
		return false, errors.New("give characters or bytes")
	}
	return text == "bytes", nil
}

var (
	typeNames   = strings.Join(slices.Sorted(maps.Keys(value.NewTypes)), ", ")
	typeAliases = map[string]string{
		"int": "integer", "bigint": "integer", "numeric": "decimal", "real": "float", "double": "float", "bool": "boolean",
		"varchar": "text", "string": "text", "datetime": "timestamp", "jsonb": "json", "bytea": "bytes", "blob": "bytes",
	}
)

func setType(l *Load, text string) error {
	if strings.Index(text, "=") <= 0 && !strings.EqualFold(text, "text") {
		return errors.New("name the column too, as in zip=text; only text can be given to all columns")
	}
	return forColumns(parseType, func(l *Load) *[]document.Pair { return &l.Types })(l, text)
}

func parseType(text string) (string, error) {
	name := strings.ToLower(text)
	if known, ok := typeAliases[name]; ok {
		name = known
	}
	if _, ok := value.NewTypes[name]; !ok {
		return "", fmt.Errorf("give one of %s; for any other type, create the table first", typeNames)
	}
	return name, nil
}
