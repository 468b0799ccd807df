package fixed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Layout says where a record's fields are.
type Layout struct {
	Fields       []Field `json:"fields,omitempty"`
	RecordLength int     `json:"record_length,omitempty"` // if records have no line ends
	Bytes        bool    `json:"bytes,omitempty"`         // widths count bytes of UTF-8, not characters
	Newline      string  `json:"newline,omitempty"`
}

// Field is one span of a record. One without a name is filler.
type Field struct {
	Name     string `json:"name"`
	Start    int    `json:"start"` // from 0
	Width    int    `json:"width"`
	Decimals int    `json:"decimals,omitempty"` // digits after a point that is not written
}

// headings maps what a layout's columns may be called. Others are refused,
// since one that was meant as decimals would change every amount.
var headings = map[string]string{
	"name": "name", "column": "name", "field": "name",
	"start": "start", "width": "width", "length": "width", "end": "end", "decimals": "decimals",
	"description": "note", "comment": "note", "note": "note", "notes": "note", "remarks": "note",
}

// Fields collects a layout's fields from a table with the columns name, and
// width or end, and optionally start and decimals. Positions there count from 1.
type Fields []Field

// Add takes the table's next row, which is the first record of b.
func (fs *Fields) Add(b *record.Batch) error {
	if fault := b.Records[0].Fault; fault != nil {
		return errors.New(fault.Message)
	}
	name, numbers, err := cellsOf(b)
	if err != nil {
		return err
	}
	next := 0
	if n := len(*fs); n > 0 {
		next = (*fs)[n-1].Start + (*fs)[n-1].Width
	}
	f := Field{Name: name, Start: cmp.Or(numbers["start"], next+1) - 1, Decimals: numbers["decimals"]}
	switch f.Width = cmp.Or(numbers["width"], numbers["end"]-f.Start); {
	case f.Width <= 0 || numbers["end"] != 0 && numbers["end"] != f.Start+f.Width || f.Decimals > f.Width:
		return fmt.Errorf("%q needs a width, or an end at or after its start, with room for its decimals", name)
	case name != "" && slices.ContainsFunc(*fs, func(g Field) bool { return g.Name == name }):
		return fmt.Errorf("%q is named twice; leave the name empty for filler", name)
	case len(*fs) == record.MaxNames:
		return fmt.Errorf("the layout has more than %d fields, which is the limit", record.MaxNames)
	}
	*fs = append(*fs, f)
	return nil
}

// Check refuses a table that has ended without a field.
func (fs *Fields) Check() error {
	if !slices.ContainsFunc(*fs, func(f Field) bool { return f.Name != "" }) {
		return errors.New("the layout names no field; write name,width and then a line for each")
	}
	return nil
}

// positions reads as an integer column does, so also the 2.0 that a data frame writes in a column with gaps.
var positions = value.NewParser(value.Type{Kind: value.Int, Bits: 25}, value.Reading{})

func cellsOf(b *record.Batch) (name string, numbers map[string]int, err error) {
	numbers = map[string]int{}
	for _, f := range b.FieldsOf(0) {
		heading, cell := headings[strings.ToLower(b.Names[f.Name])], strings.TrimSpace(string(b.Text(f)))
		switch {
		case heading == "":
			return "", nil, fmt.Errorf("the layout has a column %q; its header must be name,width or name,start,end, and may add decimals", b.Names[f.Name])
		case heading == "note" || cell == "" || f.Form == value.Nothing:
		case !value.Clean([]byte(cell)):
			return "", nil, fmt.Errorf("%q is not UTF-8 text; save the layout as UTF-8", cell)
		case heading == "name":
			name = cell
		default:
			v, fault := positions.Parse(&value.Scratch{}, []byte(cell), value.Bare)
			n := v.Int()
			if fault != nil || n < 0 || n == 0 && heading != "decimals" {
				return "", nil, fmt.Errorf("the %s %q is not a number from 1 up", heading, cell)
			}
			numbers[heading] = int(n)
		}
	}
	return name, numbers, nil
}
