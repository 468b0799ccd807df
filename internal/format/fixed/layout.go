package fixed

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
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

// headings maps what a layout file's columns may be called.
var headings = map[string]string{
	"name": "name", "column": "name", "field": "name",
	"start": "start", "width": "width", "length": "width", "end": "end", "decimals": "decimals",
}

// ReadFields reads a layout file: CSV with the columns name, and width or
// end, and optionally start and decimals. Positions count from 1.
func ReadFields(r io.Reader) (fields []Field, err error) {
	rows := csv.NewReader(r)
	rows.Comment, rows.TrimLeadingSpace, rows.FieldsPerRecord = '#', true, -1
	header, err := rows.Read()
	if err != nil && err != io.EOF {
		return nil, err
	}
	for i, heading := range header {
		if header[i] = headings[strings.ToLower(strings.TrimSpace(heading))]; header[i] == "" {
			return nil, fmt.Errorf("the layout has a column %q; its first line must be name,width or name,start,end, and may add decimals", heading)
		}
	}
	for next := 0; ; {
		row, err := rows.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		f, err := fieldOf(header, row, next)
		if err == nil && f.Name != "" && slices.ContainsFunc(fields, func(g Field) bool { return g.Name == f.Name }) {
			err = fmt.Errorf("%q is named twice; leave the name empty for filler", f.Name)
		}
		if err != nil {
			line, _ := rows.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if fields, next = append(fields, f), f.Start+f.Width; len(fields) > record.MaxNames {
			return nil, fmt.Errorf("the layout has more than %d fields, which is the limit", record.MaxNames)
		}
	}
	if !slices.ContainsFunc(fields, func(f Field) bool { return f.Name != "" }) {
		return nil, errors.New("the layout names no field; write name,width and then a line for each")
	}
	return fields, nil
}

func fieldOf(header, row []string, next int) (f Field, err error) {
	if len(row) > len(header) {
		return f, fmt.Errorf("%d values where the first line has %d", len(row), len(header))
	}
	numbers := map[string]int{}
	for i, cell := range row {
		if cell = strings.TrimSpace(cell); header[i] == "name" {
			f.Name = cell
		} else if cell != "" {
			n, err := strconv.ParseUint(cell, 10, 24)
			if err != nil || n == 0 && header[i] != "decimals" {
				return f, fmt.Errorf("the %s %q is not a number from 1 up", header[i], cell)
			}
			numbers[header[i]] = int(n)
		}
	}
	f.Start = cmp.Or(numbers["start"], next+1) - 1
	f.Width, f.Decimals = cmp.Or(numbers["width"], numbers["end"]-f.Start), numbers["decimals"]
	if f.Width <= 0 || numbers["end"] != 0 && numbers["end"] != f.Start+f.Width || f.Decimals > f.Width {
		return f, fmt.Errorf("%q needs a width, or an end at or after its start, with room for its decimals", f.Name)
	}
	return f, nil
}
