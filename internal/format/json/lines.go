// Package json reads JSON objects as records. It finds an object's members
// itself, to keep their exact bytes at speed, and leaves nested values and
// escapes to jsontext.
package json

import (
	"bytes"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/rowdock/rowdock/internal/record"
)

// keptOfOversized is how much of a line over the size limit its reject keeps.
const keptOfOversized = 64 << 10

// Lines reads JSON Lines: one object a line.
type Lines struct {
	input     *record.Input
	objects   Objects
	maxRecord int
	line      int64 // of the next record
	skipping  bool  // the rest of an oversized line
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
		kept := min(l.maxRecord, keptOfOversized)
		b.Add(l.line, at, at+kept, &record.Fault{
			Code:  "too_large",
			Cause: "the record is too large",
			Message: "the record is longer than " + humanize.IBytes(uint64(l.maxRecord)) + ", and only its first " +
				humanize.IBytes(uint64(kept)) + " are kept here; load this line by itself with a higher --max-record-size",
		})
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
