package rejects

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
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
			}
			return nil
		})
	}

	out := bufio.NewWriter(w) // which keeps a write's error for Flush
	var line []byte
	spell := spellJSON
	if as != format.JSONLines {
		columns := &names{list: []string{idField}}
		if err := each(func(p parsed) { columns.numbers(p) }); err != nil {
			return 0, err
		}
		spell = columns.spellCSV
		_, _ = out.Write(columns.csvHeader())
	}
	err = each(func(p parsed) {
		line = append(spell(line[:0], p), '\n')
		_, _ = out.Write(line)
		count++
	})
	if err != nil {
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

func spellJSON(dst []byte, p parsed) []byte {
	var b record.Batch
	new(names).put(&b, 0, p)
	return document.AppendJSON(dst, &b, 0)
}

func (n *names) csvHeader() []byte {
	var header parsed
	for _, name := range n.list {
		header.fields = append(header.fields, field{name, []byte(name), value.Bare})
	}
	return append(n.spellCSV(nil, header), '\n')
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
	return append(dst, bytes.Join(cells, []byte(","))...)
}

var (
	formula      = regexp.MustCompile(`^'*[-=+@\t\r]`)
	signedNumber = regexp.MustCompile(`^'*-[0-9.]*$`)
)

// isFormula reports whether a spreadsheet might run text, were it not for an
// apostrophe in front. Apostrophes do not change the answer, so one can always
// be added and taken off again.
func isFormula(text []byte) bool { return formula.Match(text) && !signedNumber.Match(text) }
