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
	{Name: "format", Arg: "NAME", Scope: OneLoad, Help: choicesOf(format.Names, ", ") + " (default: by the file's name or first bytes)",
		Set: oneOf(format.Names, func(l *Load) *format.Name { return &l.Reading.Format })},
	{Name: "encoding", Arg: "NAME", Scope: AnyRetry, Help: "the text's encoding, such as windows-1252 or cp037 (default: UTF-8, or by a byte-order mark)",
		Set: parsed(parseEncoding, func(l *Load) *string { return &l.Reading.Encoding })},
	{Name: "records", Arg: "PATH", Scope: OneLoad, Help: "JSON, XML: where the records are, such as data.items",
		Set: text(func(l *Load) *string { return &l.Reading.Records })},
	{Name: "sheet", Arg: "NAME", Scope: OneLoad, Help: "xlsx: the sheet's name or number (default: the first with a table)",
		Set: text(func(l *Load) *string { return &l.Reading.Sheet })},
	{Name: "skip", Arg: "N", Scope: OneLoad, Help: "CSV, xlsx, fixed: lines to pass over first (default: titles above a header)",
		Set: parsed(parseSkip, func(l *Load) **int { return &l.Reading.Grid.Skip })},
	{Name: "no-header", Scope: OneLoad, Help: "CSV, xlsx: the first row is a record, and the fields are column_1, column_2 and so on",
		Set: onOff(func(l *Load) *bool { return &l.Reading.Grid.NoHeader })},
	{Name: "columns", Arg: "NAMES", Scope: OneLoad, Help: "CSV, xlsx: the first row is a record, and the fields have these names",
		Set: setColumns, Replace: func(l, given *Load) { l.Reading.Grid.Columns = given.Reading.Grid.Columns }},
	{Name: "delimiter", Arg: "CHAR", Scope: OneLoad, Help: "CSV: what separates fields (default: comma, semicolon, tab or bar, as the file shows)",
		Set: parsed(parseCharacter, func(l *Load) *byte { return &l.Reading.CSV.Delimiter })},
	{Name: "quote", Arg: "CHAR|none", Scope: AnyRetry, Help: `CSV: what encloses a field (default ")`, Set: setQuote},
	{Name: "escape", Arg: "CHAR", Scope: AnyRetry, Help: `CSV: what makes the next character plain, such as \`,
		Set: parsed(parseCharacter, func(l *Load) *byte { return &l.Reading.CSV.Escape })},
	{Name: "trim", Scope: AnyRetry, Help: "CSV: remove spaces around fields (default: if the header has them)",
		Set: onOff(func(l *Load) *bool { return &l.Reading.CSV.Trim })},
	{Name: "single-line", Scope: OneLoad, Help: "CSV: no field holds a line end, so a stray quote costs one line",
		Set: onOff(func(l *Load) *bool { return &l.Reading.CSV.SingleLine })},
	{Name: "layout", Arg: "FILE", Scope: OneLoad, Help: "fixed: a table with the columns name,width or name,start,end",
		Set:     parsed(readLayout, func(l *Load) *[]fixed.Field { return &l.Reading.Layout.Fields }),
		Replace: func(l, given *Load) { l.Reading.Layout.Fields = given.Reading.Layout.Fields }},
	{Name: "record-length", Arg: "N", Scope: OneLoad, Help: "fixed: the length of records that have no line ends",
		Set: positive(func(l *Load) *int { return &l.Reading.Layout.RecordLength })},
	{Name: "widths", Arg: "characters|bytes", Default: "characters", Scope: OneLoad, Help: "fixed: what the layout counts",
		Set: parsed(parseWidths, func(l *Load) *bool { return &l.Reading.Layout.Bytes })},
	{Name: "max-record-size", Arg: "SIZE", Default: "64MiB", Scope: AnyRetry, Help: "the longest record",
		Set: size(1<<30, func(l *Load) *int { return &l.Reading.MaxRecordSize })},

	{Name: "null", Arg: "[COLUMN=]WORD", Scope: AnyTable, Help: "a word that means NULL, such as NA; may be repeated",
		Set: forColumns(func(word string) (string, error) { return word, nil }, func(l *Load) *[]document.Pair { return &l.Nulls })},
	{Name: "date-format", Arg: "[COLUMN=]ORDER", Scope: AnyTable, Help: "dmy, mdy, ymd or a pattern such as DD/MM/YYYY; excel, unix or unix-ms (default: as the file shows)",
		Set: forColumns(value.ParseDateOrder, func(l *Load) *[]document.Pair { return &l.Dates })},
	{Name: "decimal", Arg: "[COLUMN=]MARK", Scope: AnyTable, Help: "point or comma (default: as the file shows)",
		Set: forColumns(value.ParseDecimalMark, func(l *Load) *[]document.Pair { return &l.Decimals })},
	{Name: "type", Arg: "COLUMN=TYPE", Scope: AnyRetry, Help: "the type of a column that is created: " + typeNames, Set: setType},
	{Name: "timezone", Arg: "ZONE", Default: "UTC", Scope: AnyRetry, Help: "the zone of times without an offset, where a column needs an instant",
		Set: parsed(parseZone, func(l *Load) *string { return &l.Timezone })},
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
