package rejects

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/spool"
	"github.com/rowdock/rowdock/internal/value"
)

// The fields that an export adds. A record that does not parse has its text in rawField instead of fields.
const (
	idField     = "_reject_id"
	reasonField = "_reject_reason"
	rawField    = "_reject_raw"
)

// Export writes the rejects as CSV or JSON Lines. Without a format, it picks
// CSV if they all came from files with a header.
func (s Selection) Export(ctx context.Context, w io.Writer, as format.Name) (count int64, err error) {
	loads, err := s.loads(ctx)
	if err != nil {
		return 0, err
	}
	parsers := map[int64]*parser{}
	for _, load := range loads {
		settings, err := settingsOf(load)
		if err != nil {
			return 0, err
		}
		if parsers[load.ID] = (&parser{options: settings.Reading}); as == "" && parsers[load.ID].header() == nil {
			as = format.JSONLines
		}
	}
	each := func(visit func(parsed)) error {
		return s.Each(ctx, func(r ledger.Reject) error {
			if p := parsers[r.Load]; p != nil { // or its load began after the export
				visit(exported(r, p.reject(r)))
				count++
			}
			return nil
		})
	}
	write := writeCSV
	if as == format.JSONLines {
		write = writeJSON
	}
	out := bufio.NewWriterSize(w, 64<<10) // which keeps a write's error for Flush
	if err := write(out, each); err != nil {
		return 0, err
	}
	return count, out.Flush()
}

func exported(r ledger.Reject, p parsed) parsed {
	if p.fault != nil {
		p.fields = []field{{rawField, r.Raw, value.String}}
	}
	id, reason := field{idField, strconv.AppendInt(nil, r.ID, 10), value.Number}, field{reasonField, []byte(r.Message), value.String}
	return parsed{fields: slices.Concat([]field{id}, p.fields, []field{reason})}
}

func writeJSON(out *bufio.Writer, each func(func(parsed)) error) error {
	var b record.Batch
	var fields names
	return each(func(p parsed) {
		if b.Reset(); len(fields.list) > record.MaxNames {
			fields = names{}
		}
		fields.put(&b, 0, p)
		_, _ = out.Write(append(document.AppendJSON(out.AvailableBuffer(), &b, 0), '\n'))
	})
}

// writeCSV keeps the lines in a temporary file until the last has shown which columns there are.
func writeCSV(out *bufio.Writer, each func(func(parsed)) error) error {
	file, err := spool.New()
	if err != nil {
		return err
	}
	defer file.Close()
	columns, kept := &names{list: []string{idField}}, bufio.NewWriterSize(file, 64<<10)
	var line []byte
	var sizes [2]uint32 // of a line, in bytes and in cells
	err = each(func(p parsed) {
		line = columns.spellCSV(line[:0], p)
		_ = binary.Write(kept, binary.NativeEndian, []uint32{uint32(len(line)), uint32(len(columns.list))})
		_, _ = kept.Write(line)
	})
	if err = cmp.Or(err, kept.Flush()); err != nil {
		return err
	}

	var header parsed
	for _, name := range columns.list {
		header.fields = append(header.fields, field{name, []byte(name), value.Bare})
	}
	_, _ = out.Write(append(columns.spellCSV(nil, header), '\n'))
	for lines := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 64<<10); err == nil; {
		if err = binary.Read(lines, binary.NativeEndian, sizes[:]); err == nil {
			line = slices.Grow(line[:0], int(sizes[0]))[:sizes[0]]
			_, err = io.ReadFull(lines, line)
			_, _ = out.Write(append(append(line, strings.Repeat(",", len(columns.list)-int(sizes[1]))...), '\n'))
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func (n *names) spellCSV(dst []byte, p parsed) []byte {
	numbers := n.numbers(p)
	cells := make([][]byte, len(n.list))
	for i, f := range p.fields {
		text := f.text
		switch {
		case f.form == value.Nothing || f.form == value.Bare && len(text) == 0:
			continue
		case f.form == value.Binary:
			text = (&value.Type{Kind: value.Bytes}).AppendText(nil, value.OfBytes(text))
		case isFormula(text):
			text = append([]byte("'"), text...)
		}
		if len(text) == 0 || f.form == value.Quoted || bytes.ContainsAny(text, ",;\t\"\r\n") || len(bytes.TrimSpace(text)) < len(text) {
			text = slices.Concat([]byte(`"`), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`)), []byte(`"`))
		}
		cells[numbers[i]] = text
	}
	for _, cell := range cells {
		dst = append(append(dst, cell...), ',')
	}
	return dst[:len(dst)-1]
}

// isFormula reports whether a spreadsheet might run text, were it not for an
// apostrophe in front. Apostrophes do not change the answer, so one can always
// be added and taken off again.
func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, "'")
	return len(text) > 0 && strings.IndexByte("-=+@\t\r", text[0]) >= 0 && (text[0] != '-' || len(bytes.TrimLeft(text[1:], "0123456789.")) > 0)
}
