package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/format/markup"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// maxColumns is Excel's own limit.
const maxColumns = 16384

// rows reads a sheet's rows that are not empty.
type rows struct {
	book    *workbook
	strings *sharedStrings
	scanner *markup.Scanner
	limit   int // on a row's text, which many cells with one shared text could make huge

	number int64
	cells  []cell // those that hold something, from left to right
	text   []byte
	fault  *record.Fault
	stored []byte
}

type cell struct {
	column     int
	start, end int // in text
	form       value.Form
}

func (w *workbook) rows(s sheet, strings *sharedStrings, maxRecord int) (*rows, error) {
	part, err := w.open(s.part, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return &rows{book: w, strings: strings, scanner: markup.NewScanner(part, maxRecord), limit: maxRecord}, nil
}

func (r *rows) textOf(c cell) []byte { return r.text[c.start:c.end] }

// next reads to the sheet's very end before it returns io.EOF, so that the checksum is verified.
func (r *rows) next() error {
	s := r.scanner
	r.cells, r.text, r.fault = r.cells[:0], r.text[:0], nil
	for column := -1; ; {
		var err error
		switch kind := s.Next(); {
		case kind == markup.Done && s.Err() == io.EOF:
			return io.EOF
		case kind == markup.Done:
			err = s.Err()
		case kind == markup.Start && s.Depth() == 4 && s.Is("c"):
			if len(r.text) <= r.limit { // else it is a reject already
				before := len(r.text)
				column, err = r.cell(column + 1)
				err = cmp.Or(err, r.book.allowance.Spend(len(r.text)-before))
			}
		case kind == markup.Start && s.Depth() == 3 && s.Is("row"):
			r.number, column = r.number+1, -1
			if number := s.Attribute("r"); number != nil {
				r.number, err = strconv.ParseInt(string(number), 10, 32)
			}
		case kind == markup.End && s.Depth() == 2 && (len(r.cells) > 0 || r.fault != nil):
			return nil
		}
		if errors.Is(err, expansion.ErrTooMuch) {
			return err
		} else if err != nil {
			return fmt.Errorf("row %d: the sheet is damaged (%w); fetch or save the workbook again", r.number, err)
		}
	}
}

// cell reads the cell that has just started, which is in the given column unless it names a later one.
func (r *rows) cell(next int) (column int, err error) {
	s, shown := r.scanner, number
	var kind [len("inlineStr")]byte
	column, kindLength := next, 0
	for name, text, rest := markup.Attribute(s.Body); name != nil; name, text, rest = markup.Attribute(rest) {
		switch string(name) {
		case "r":
			column = columnOf(text)
		case "t":
			kindLength = copy(kind[:], text)
		case "s":
			if i, err := strconv.Atoi(string(text)); err == nil && i >= 0 && i < len(r.book.styles) {
				shown = r.book.styles[i]
			}
		}
	}
	if column < next || column >= maxColumns {
		return 0, errors.New("a cell is out of place")
	}

	c := cell{column: column, start: len(r.text), form: value.Bare}
	formula := false
	r.stored = r.stored[:0]
	for s.Depth() > 3 && err == nil {
		switch kind := s.Next(); {
		case kind == markup.Done:
			err = s.Err()
		case kind != markup.Start:
		case s.Is("v"):
			r.stored, err = appendContent(r.stored, s)
		case s.Is("is"):
			r.text, err = appendRuns(r.text, s)
		default:
			formula = formula || s.Is("f")
			s.Skip()
		}
	}
	if err != nil {
		return 0, err
	}
	switch {
	case len(r.text) > c.start: // inline text, beside which some programs leave an older value
	case len(r.stored) > 0:
		c.form, err = r.appendValue(string(kind[:kindLength]), shown)
	case formula && string(kind[:kindLength]) != "str":
		r.fault = record.Unreadable("a formula has no stored result", "see column %d; open the workbook in a spreadsheet program and save it", column+1)
	}
	if c.end = len(r.text); c.end > c.start {
		r.cells = append(r.cells, c)
	}
	return column, err
}

func columnOf(reference []byte) int {
	column := 0
	for _, char := range reference[:min(len(reference), 4)] {
		if char >= 'A' {
			column = column*26 + int(char|0x20-'a') + 1
		}
	}
	return column - 1
}

// appendValue appends what is stored, in the spelling that JSON would give it.
func (r *rows) appendValue(kind string, shown style) (form value.Form, err error) {
	switch kind {
	case "s":
		r.text, err = r.strings.appendText(r.text, r.stored)
		return value.Bare, err
	case "b":
		r.text = strconv.AppendBool(r.text, r.stored[0] == '1' || r.stored[0] == 't')
		return value.Boolean, nil
	case "", "n":
	default: // a formula's text, an error such as #N/A, or an ISO date
		r.text = unescape(append(r.text, r.stored...), len(r.text))
		return value.Bare, nil
	}

	stored := bytes.TrimSpace(r.stored)
	if shown == number && exact(stored) {
		r.text = append(r.text, stored...)
		return value.Number, nil
	}
	f, err := strconv.ParseFloat(string(stored), 64)
	switch {
	case err != nil || math.IsNaN(f) || math.IsInf(f, 0):
		r.text = append(r.text, stored...)
		return value.Bare, nil
	case shown != number && f >= 0 && f < lastDay+1:
		r.text = shown.appendTime(r.text, f, r.book.from1904)
		return value.Bare, nil
	}
	// A cell holds a float, which Excel writes with spare digits: 1.1000000000000001 for 1.1.
	r.text = strconv.AppendFloat(r.text, f, 'f', -1, 64)
	return value.Number, nil
}

// exact reports whether a stored number is an integer in its plain spelling, which must not pass through a float.
func exact(stored []byte) bool {
	digits := bytes.TrimPrefix(stored, []byte("-"))
	for _, char := range digits {
		if char-'0' > 9 {
			return false
		}
	}
	return len(digits) == 1 || len(digits) > 1 && digits[0] != '0'
}
