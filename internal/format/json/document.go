package json

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Document reads the objects at a path in JSON of any size. Arrays on the way
// are passed through, and one document may follow another.
type Document struct {
	input     *record.Input
	objects   Objects
	path      []string
	maxRecord int
	line      int64

	open    []container // around the position, outermost first
	key     string      // the last string outside a record
	keyed   bool        // a colon followed it
	found   bool        // the path led somewhere
	records int64
	wrapped string // a field of the first record that holds a list of objects
}

type container struct {
	closer  byte
	matched int // how much of the path leads here, or -1 if it leads elsewhere
}

// maxDepth limits the nesting around records.
const maxDepth = 1000

// NewDocument reads the records at path, which has dots or slashes between names.
func NewDocument(r io.Reader, path string, maxRecord int) *Document {
	separator := '.'
	if strings.Contains(path, "/") { // so that a name can hold dots
		separator = '/'
	}
	names := strings.FieldsFunc(strings.NewReplacer("[]", "", "[*]", "").Replace(path), func(r rune) bool { return r == separator })
	if len(names) > 0 && names[0] == "$" {
		names = names[1:]
	}
	return &Document{input: record.NewInput(r), path: names, maxRecord: maxRecord, line: 1}
}

// Header returns nil: each record names its own fields.
func (d *Document) Header() []string { return nil }

// Notes points out an envelope that was read as the only record.
func (d *Document) Notes() []string {
	if d.records != 1 || d.wrapped == "" {
		return nil
	}
	return []string{fmt.Sprintf("the file is one record; if its records are the list %q, use --records %[1]q", d.wrapped)}
}

// Read refills b.
func (d *Document) Read(b *record.Batch, limit record.Limit) error {
	d.objects.Reset()
	err := d.input.Read(b, limit, d.scan)
	b.Names = d.objects.Names()
	switch {
	case err == io.EOF && len(d.open) > 0:
		return d.cutOff()
	case err == io.EOF && !d.found && len(d.path) > 0:
		return fmt.Errorf("the document has nothing at %q; give --records the names that lead to the list, with dots between them", strings.Join(d.path, "."))
	}
	return err
}

func (d *Document) cutOff() error {
	return fmt.Errorf("line %d: the JSON ends before it is complete; fetch or export the file again", d.line)
}

func (d *Document) scan(b *record.Batch, at int, final bool) (int, error) {
	data := b.Data
	if next := skipSpace(data, at); next > at {
		return d.pass(data, at, next), nil
	}
	matched := d.matched()
	switch char := data[at]; {
	case char == ',' || char == ':' && len(d.open) > 0:
		d.keyed = char == ':'
	case char == ']' || char == '}':
		if len(d.open) == 0 || d.open[len(d.open)-1].closer != char {
			return 0, fmt.Errorf("line %d: not valid JSON: %q closes nothing", d.line, char)
		}
		d.open, d.keyed = d.open[:len(d.open)-1], false
	case char == '[' || char == '{' && matched != len(d.path):
		if len(d.open) == maxDepth {
			return 0, fmt.Errorf("line %d: the JSON is nested more than %d deep, which is the limit", d.line, maxDepth)
		}
		d.found = d.found || matched == len(d.path)
		d.open, d.keyed = append(d.open, container{char - '[' + ']', matched}), false
	case matched == len(d.path):
		return d.record(b, at, final)
	default:
		raw, err := d.value(data[at:], final)
		if raw == nil {
			return at, err
		}
		if char == '"' {
			key, _ := jsontext.AppendUnquote(nil, raw) // what is not valid text matches no path
			d.key = string(key)
		}
		d.keyed = false
		return at + len(raw), nil
	}
	return at + 1, nil
}

// matched says how much of the path leads to a value at the position.
func (d *Document) matched() int {
	if len(d.open) == 0 {
		return 0
	}
	switch top := d.open[len(d.open)-1]; {
	case top.closer == ']':
		return top.matched
	case top.matched >= 0 && d.keyed && d.key == d.path[top.matched]:
		return top.matched + 1
	}
	return -1
}

func (d *Document) pass(data []byte, from, to int) int {
	d.line += int64(bytes.Count(data[from:to], []byte("\n")))
	return to
}

func (d *Document) record(b *record.Batch, at int, final bool) (int, error) {
	if d.objects.Crowded() && len(b.Records) > 0 { // else by this very record, on an earlier try
		return at, record.ErrFull
	}
	end, fault := d.objects.split(b, b.Data, at)
	if end < 0 {
		b.DropFields()
		raw, err := d.value(b.Data[at:], final)
		if raw == nil {
			return at, err
		}
		if end = at + len(raw); d.keyed && string(raw) == "null" { // no list, rather than a bad record
			d.found, d.keyed = true, false
			return end, nil
		}
		fault = d.objects.Split(b, at, end)
	}
	if end-at > d.maxRecord {
		return 0, d.tooLarge()
	}
	b.Add(d.line, at, end, fault)
	if d.records++; d.records == 1 && len(d.open) == 0 {
		d.noteLists(b)
	}
	d.found, d.keyed = true, false
	return d.pass(b.Data, at, end), nil
}

func (d *Document) noteLists(b *record.Batch) {
	for _, f := range b.FieldsOf(len(b.Records) - 1) {
		if text := b.Text(f); f.Form == value.List && text[skipSpace(text, 1)] == '{' && d.wrapped == "" {
			d.wrapped = d.objects.Names()[f.Name]
		}
	}
}

func (d *Document) tooLarge() error {
	return fmt.Errorf("line %d: the value is longer than %s; if it holds the records, name them with --records, or else raise --max-record-size",
		d.line, record.Size(d.maxRecord))
}

// value returns the value that data starts with, or nil and no error if more
// bytes are needed. Bad syntax ends the load, as it hides where records end.
func (d *Document) value(data []byte, final bool) ([]byte, error) {
	raw, err := d.objects.decoder(data).ReadValue()
	syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil && (len(raw) < len(data) || final):
		return data[:len(raw)], nil
	case !final && len(data) > d.maxRecord && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)):
		return nil, d.tooLarge()
	case !final && len(data) <= d.maxRecord && (err == nil || errors.Is(err, io.ErrUnexpectedEOF) || pythonWord(data, syntax)):
		return nil, nil
	case syntax == nil || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, d.cutOff()
	}
	d.pass(data, 0, int(syntax.ByteOffset))
	return nil, fmt.Errorf("line %d: not valid JSON: %w; mend it, and the same command goes on from there", d.line, syntax.Err)
}

// pythonWord reports whether the library stopped at a NaN or an Infinity, which split takes once the object is whole.
func pythonWord(data []byte, syntax *jsontext.SyntacticError) bool {
	return syntax != nil && int(syntax.ByteOffset) < len(data) && (data[syntax.ByteOffset] == 'N' || data[syntax.ByteOffset] == 'I')
}
