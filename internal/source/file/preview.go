package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Preview shows how an input would be read and stored.
type Preview struct {
	Format          string   `json:"format"`
	Records         int64    `json:"records"`
	Unreadable      int64    `json:"unreadable"`
	FirstUnreadable string   `json:"first_unreadable,omitempty"`
	Notes           []string `json:"notes,omitempty"`

	Table      string          `json:"table"`
	Op         string          `json:"op"`
	Definition string          `json:"definition,omitempty"` // if the table is to be created
	Columns    []PreviewColumn `json:"columns,omitempty"`
	Rows       []PreviewRow    `json:"rows,omitempty"`
}

// PreviewColumn is a column that the input fills.
type PreviewColumn struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	IsText bool   `json:"-"`
}

// PreviewRow is a record as it would be stored, with nil for NULL, or the reason why it would not be.
type PreviewRow struct {
	Line   int64     `json:"line"`
	Values []*string `json:"values,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Catalog lends a transaction in which to look at tables.
type Catalog func(context.Context, func(store.Tx) error) error

// NoTables is the catalog of an empty database, for settings without children.
func NoTables(_ context.Context, look func(store.Tx) error) error { return look(nil) }

// Preview reads the whole input, and converts its first records for s.Table.
// After an error, the preview holds what had been found by then.
func (in *Input) Preview(ctx context.Context, s config.Load, d store.Dialect, catalog Catalog, rows int) (p Preview, err error) {
	p.Table, p.Op = s.Table, s.Operation()
	var existing *store.Table
	err = catalog(ctx, func(tx store.Tx) (err error) {
		if tx == nil {
			return nil
		} else if existing, err = tx.Describe(ctx, store.ParseName(s.Table)); existing == nil && err == nil && !creates(&s) {
			return document.NoTable(s.Table)
		}
		return err
	})
	if err != nil {
		return p, err
	}
	table, err := p.survey(ctx, in, &s, existing, d)
	if table == nil {
		return p, err
	}
	reader, err := in.Records(ctx, s.Reading)
	if err != nil {
		return p, err
	}
	var plan *document.Plan
	err = catalog(ctx, func(tx store.Tx) (err error) {
		plan, err = s.Bind(ctx, tx, table, reader.Header(), d)
		return err
	})
	if err != nil {
		return p, err
	}
	b := document.Batch{Origin: document.Origin{Source: in.Path, Number: func(i int) int64 { return int64(i) + 1 }}}
	if err := reader.Read(&b.In, record.Limit{Records: rows, Bytes: 1 << 20}); err != nil && err != io.EOF {
		return p, err
	}
	plan.Convert(&b)
	p.show(&b, min(rows, len(b.Outcomes)), d)
	return p, nil
}

// creates reports whether a missing table may be created.
func creates(s *config.Load) bool { return s.Create != config.CreateNever && len(s.Children) == 0 }

// survey returns the table as a load would leave it, or nil if there would be none.
func (p *Preview) survey(ctx context.Context, in *Input, s *config.Load, existing *store.Table, d store.Dialect) (*store.Table, error) {
	pass := func(table *store.Table, settling bool) (found document.Findings, err error) {
		reader, err := in.Records(ctx, s.Reading)
		if err != nil {
			return found, err
		}
		NoteFormat(s, reader)
		p.Records, p.Unreadable = 0, 0
		if counter := (recordCounter{reader, p}); settling {
			found, err = s.Settle(ctx, counter, table, d, 0)
		} else {
			found, err = s.Survey(ctx, counter, table, d)
		}
		if err == nil {
			p.Format, p.Notes = describeFormat(reader), slices.Concat(reader.Notes(), found.Notes)
		}
		return found, err
	}
	if existing == nil {
		found, err := pass(&store.Table{}, false)
		if err != nil || len(found.Columns) == 0 {
			return nil, err
		}
		table, err := s.NewTable(store.ParseName(s.Table), found.Columns, d)
		if err != nil {
			return nil, err
		}
		p.Definition = d.CreateTable(table)
		return table, nil
	}
	var added document.Findings
	var err error
	if s.Extra == document.ExtraAdd {
		if added, err = pass(existing, false); err != nil {
			return nil, err
		}
	}
	if _, err := pass(existing, true); err != nil {
		return nil, err
	}
	return store.Imagine(existing, &store.Table{Columns: added.Columns}), nil
}

type recordCounter struct {
	record.Reader
	*Preview
}

func (r recordCounter) Read(b *record.Batch, limit record.Limit) error {
	err := r.Reader.Read(b, limit)
	for _, one := range b.Records {
		if r.Records++; one.Fault != nil {
			r.Unreadable, r.FirstUnreadable = r.Unreadable+1, cmp.Or(r.FirstUnreadable, fmt.Sprintf("line %d: %s", one.Line, one.Fault.Message))
		}
	}
	return err
}

func describeFormat(r *format.Reader) string {
	words, d := []string{string(r.Format)}, r.Replay.CSV
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(d.Delimiter != 0, "delimiter %q", string(d.Delimiter))
	add(d.Quote != 0 && !d.NoQuote, "quote %c", d.Quote)
	add(d.Escape != 0, "escape %c", d.Escape)
	add(d.Newline == '\r', "lines end in CR")
	add(d.Trim, "padded")
	return strings.Join(words, ", ")
}

func (p *Preview) show(b *document.Batch, count int, d store.Dialect) {
	for _, c := range b.Rows.Columns {
		p.Columns = append(p.Columns, PreviewColumn{c.Name, cmp.Or(c.FullType, d.TypeName(c.Type)), c.Type.Kind == value.Text})
	}
	for i, outcome := range b.Outcomes[:count] {
		row := PreviewRow{Line: b.In.Records[i].Line}
		if outcome.Reason != nil {
			row.Reason = cmp.Or(outcome.Reason.Message, outcome.Reason.Cause)
		} else {
			row.Values = make([]*string, len(p.Columns))
			for at, v := range b.Rows.Row(int32(i)) {
				if v.Present() {
					row.Values[at] = new(string(b.Rows.Columns[at].Type.AppendText(nil, v)))
				}
			}
		}
		p.Rows = append(p.Rows, row)
	}
}
