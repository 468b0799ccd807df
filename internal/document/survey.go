package document

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// maxColumns is the most columns that a new table may have: PostgreSQL's limit.
const maxColumns = 1600

// Findings are what a pass over an input shows.
type Findings struct {
	Columns []*store.Column // that the table lacks
	Notes   []string
}

// Survey reads all of r, and finds the columns that table lacks for its
// fields, with types that hold every value unchanged. The table may have no
// columns yet. It adds the spellings of those columns to t.Settled.
func (t *Type) Survey(ctx context.Context, r record.Reader, table *store.Table, d store.Dialect) (Findings, error) {
	return (&survey{Type: t, matcher: newMatcher(table, d), room: maxColumns - len(table.Columns)}).run(ctx, r)
}

// Settle reads all of r, and adds the spellings of the table's columns to
// t.Settled. So many of the first records were loaded without them.
func (t *Type) Settle(ctx context.Context, r record.Reader, table *store.Table, d store.Dialect, loaded int64) (Findings, error) {
	return (&survey{Type: t, matcher: newMatcher(table, d), settling: true, loaded: loaded}).run(ctx, r)
}

type survey struct {
	*Type
	matcher
	settling   bool // the columns that exist, rather than finding new ones
	room       int
	loaded     int64
	lastLine   int64  // of the loaded records
	unreadable string // why the first record that does not parse fails

	computed *computed
	columns  []*surveyed
	byName   map[string]*surveyed
}

type surveyed struct {
	name     string
	evidence value.Evidence
	given    bool // by the header, or by a record that parses
}

func (s *survey) run(ctx context.Context, r record.Reader) (_ Findings, err error) {
	s.byName = map[string]*surveyed{}
	if s.computed, err = s.Type.computed(s.Spellings); err != nil {
		return Findings{}, err
	}
	header := r.Header()
	var fields []*surveyed
	var b record.Batch
	if header != nil {
		fields = s.fields(header, true)
		if s.compute(&b); len(s.columns) == 0 {
			return Findings{}, nil
		}
	}

	for s.settling || len(s.columns) <= s.room {
		if err := cmp.Or(ctx.Err(), r.Read(&b, record.Limit{Records: 1 << 20, Bytes: 256 << 10})); err == io.EOF {
			return s.result()
		} else if err != nil {
			return Findings{}, err
		}
		if header == nil {
			fields = s.fields(b.Names, false)
		}
		for i, one := range b.Records {
			for _, f := range b.FieldsOf(i) {
				if column := fields[f.Name]; column != nil {
					column.given = true
					column.evidence.See(b.Text(f), f.Form, one.Line)
				}
			}
			if one.Fault != nil && s.unreadable == "" {
				s.unreadable = fmt.Sprintf("line %d: %s", one.Line, one.Fault.Message)
			}
			if s.loaded--; s.loaded >= 0 {
				s.lastLine = one.Line
			}
		}
		s.compute(&b)
	}
	return Findings{}, Mistaken("", "the table would have more than %d columns; create it with the columns you need and use --extra ignore", maxColumns)
}

// column returns the column to gather evidence for, if any: the one that exists, or a new one.
func (s *survey) column(existing *store.Column, key, name string) *surveyed {
	if s.settling != (existing != nil) {
		return nil
	} else if s.settling {
		key, name = existing.Name, existing.Name
	}
	if s.byName[key] == nil {
		c := &surveyed{name: name, evidence: value.Evidence{Spelling: s.Spelling(name)}}
		c.evidence.Dated = slices.ContainsFunc(s.Dates, func(p Pair) bool { return p.names(name) })
		if s.settling {
			c.evidence.Target = &existing.Type
		} else if kinds := saidOf(s.Types, name); kinds != nil {
			c.evidence.Target = new(value.NewTypes[kinds[len(kinds)-1]])
		}
		s.byName[key], s.columns = c, append(s.columns, c)
	}
	return s.byName[key]
}

// fields returns the column for each name, or nil where none is surveyed.
func (s *survey) fields(names []string, header bool) []*surveyed {
	fields, existing := make([]*surveyed, len(names)), s.matcher.columns(names, header)
	var created []string
	if header {
		created = columnNames(names, s.dialect)
	}
	for i, name := range names {
		switch {
		case existing[i] == nil && s.consumes(s.computed, name) && s.twins(s.computed, name, names) == nil:
		case header:
			if fields[i] = s.column(existing[i], created[i], created[i]); fields[i] != nil {
				fields[i].given = true
			}
		default:
			fields[i] = s.column(existing[i], fold(columnName(name, s.dialect)), columnName(name, s.dialect))
		}
	}
	return fields
}

// named returns the column that a setting names, if it is surveyed.
func (s *survey) named(setting string) *surveyed {
	name := columnName(setting, s.dialect)
	key := fold(name)
	if s.byName[name] != nil { // by the header
		key = name
	}
	column := s.column(s.matcher.column(setting), key, name)
	if column != nil {
		column.given = true
	}
	return column
}

// compute lets the columns that come from paths, expressions and stamps see their values.
func (s *survey) compute(b *record.Batch) {
	scope := newScope(b, &Origin{})
	for _, source := range s.computed.sources {
		column := s.named(source.column)
		for scope.at = 0; column != nil && scope.at < len(b.Records); scope.at++ {
			if text, form, found, err := source.get(scope); found && err == nil {
				column.evidence.See(text, form, b.Records[scope.at].Line)
			}
		}
	}
	for _, name := range []string{s.LoadIDColumn, s.RecordColumn} {
		if name == "" {
			continue
		}
		if column := s.named(name); column != nil {
			column.evidence.See([]byte("1"), value.Number, 0)
		}
	}
}

func (s *survey) result() (f Findings, err error) {
	columns := slices.DeleteFunc(s.columns, func(c *surveyed) bool { return !c.given })
	if len(columns) == 0 && s.room == maxColumns && s.unreadable != "" {
		return f, Mistaken("", "%s; with no record to create the table from, check --format and --records", s.unreadable)
	}
	var all []*value.Evidence
	for _, c := range columns {
		all = append(all, &c.evidence)
	}
	value.Settle(all)

	settled := map[string]value.Spelling{}
	maps.Copy(settled, s.Settled)
	for _, c := range columns {
		t, doubt := c.evidence.Type()
		if doubt == nil && s.Spelling(c.name).Decimal == "" {
			doubt = c.evidence.Misread(s.lastLine + 1)
		}
		switch {
		case doubt != nil && c.evidence.Target != nil:
			return f, Mistaken("", "line %d: %s: %s", doubt.Line, c.name, doubt.Reason)
		case doubt != nil:
			f.Notes = append(f.Notes, fmt.Sprintf("%s is kept as text, since on line %d %s", c.name, doubt.Line, doubt.Reason))
		case c.evidence.Needed():
			settled[c.name] = c.evidence.Spelling
			if words := c.evidence.Spelling.Describe(t.Kind); words != "" && words != s.Spelling(c.name).Describe(t.Kind) {
				f.Notes = append(f.Notes, c.name+" is read "+words+", as the file's values show")
			}
		}
		if !s.settling {
			f.Columns = append(f.Columns, &store.Column{Name: c.name, Type: t})
		}
	}
	s.Settled = settled
	return f, nil
}

// NewTable describes the table to create for columns, with the type's key as its primary key.
func (t *Type) NewTable(name store.Name, columns []*store.Column, d store.Dialect) (*store.Table, error) {
	table := &store.Table{Name: name, Columns: columns}
	if len(columns) == 0 {
		return nil, Mistaken("", "no record has a field from which to create %s; check the file, and its format with --format", name)
	}
	if len(t.Key) > 0 {
		key, err := (&Plan{Table: table, matcher: newMatcher(table, d)}).columnsNamed("key", t.Key)
		if err != nil {
			return nil, err
		}
		for _, c := range key {
			c.NotNull, c.Type.Length = true, d.MaxKey/len(key)
		}
		table.Keys = []*store.Key{{Columns: key, Primary: true}}
	} else if t.keyed() {
		return nil, errNoKey(name)
	}
	return table, nil
}
