// Package json reads JSON objects as records. It finds an object's members
// itself, to keep their exact bytes at speed, and leaves nested values and
// escapes to jsontext.
package json

import (
	"bytes"
	"io"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Lines reads JSON Lines: one object a line.
type Lines struct {
	input     *record.Input
	objects   Objects
	maxRecord int
	line      int64 // of the next record
	skipping  bool  // the rest of an oversized line

	// Cells says that the lines are a spreadsheet's rows, whose strings may stand for any type.
	Cells bool
}

// NewLines reads from r. A line longer than maxRecord bytes is a reject.
func NewLines(r io.Reader, maxRecord int) *Lines {
	return &Lines{input: record.NewInput(r), maxRecord: maxRecord, line: 1}
}

// Header returns nil: each record names its own fields.
func (l *Lines) Header() []string { return nil }

// Read refills b.
func (l *Lines) Read(b *record.Batch, limit record.Limit) error {
	l.objects.Reset()
	err := l.input.Read(b, limit, l.scan)
	b.Names = l.objects.Names()
	for i := 0; l.Cells && i < len(b.Fields); i++ {
		if b.Fields[i].Form == value.String {
			b.Fields[i].Form = value.Bare
		}
	}
	return err
}

func (l *Lines) scan(b *record.Batch, at int, final bool) (int, error) {
	line, _, ended := bytes.Cut(b.Data[at:], []byte("\n"))
	next := at + len(line)
	if ended {
		next++
	}
	line = bytes.TrimSuffix(line, []byte("\r"))

	switch {
	case l.skipping:
		l.skipping = !ended
		return next, nil
	case len(line) > l.maxRecord:
		b.AddOversized(l.line, at, l.maxRecord)
		l.skipping = !ended
	case !ended && !final:
		return at, nil
	case l.objects.Crowded():
		return at, record.ErrFull
	case skipSpace(line, 0) < len(line):
		b.Add(l.line, at, at+len(line), l.objects.Split(b, at, at+len(line)))
	}
	l.line++
	return next, nil
}
