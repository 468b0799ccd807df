package document

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// maxColumns is the most columns that a new table may have: PostgreSQL's limit.
const maxColumns = 1600

// Survey reads all of r, and returns the columns that table lacks for its
// fields, with types that hold every value unchanged. The table may have no
// columns yet.
func (t *Type) Survey(ctx context.Context, r record.Reader, table *store.Table, d store.Dialect) ([]*store.Column, error) {
	s := &survey{matcher: newMatcher(table, d), byName: map[string]*newColumn{}}
	var err error
	if s.computed, err = t.computed(); err != nil {
		return nil, err
	}
	header := r.Header()
	var fields []*newColumn
	if header != nil {
		fields = s.fields(t, header, true)
		if len(s.columns) == 0 && len(table.Columns) > 0 {
			return nil, nil
		}
	}

	var b record.Batch
	for len(s.columns)+len(table.Columns) <= maxColumns {
		if err := errors.Join(ctx.Err(), r.Read(&b, record.Limit{Records: 1 << 20, Bytes: 256 << 10})); errors.Is(err, io.EOF) {
			return s.result(), nil
		} else if err != nil {
			return nil, err
		}
		if header == nil {
			fields = s.fields(t, b.Names, false)
		}
		for _, f := range b.Fields {
			if column := fields[f.Name]; column != nil {
				column.given = true
				column.guess.See(b.Text(f), f.Form)
			}
		}
		s.compute(t, &b)
	}
	return nil, Mistaken("", "the table would have more than %d columns; create it with the columns you need and use --extra ignore", maxColumns)
}

type survey struct {
	matcher
	computed *computed
	columns  []*newColumn
	byName   map[string]*newColumn
}

type newColumn struct {
	name  string
	guess value.Guess
	given bool // by the header, or by a record that parses
}

func (s *survey) column(key, name string) *newColumn {
	if s.byName[key] == nil {
		s.byName[key] = &newColumn{name: name}
		s.columns = append(s.columns, s.byName[key])
	}
	return s.byName[key]
}

// fields returns the new column for each name, or nil where none is needed.
func (s *survey) fields(t *Type, names []string, header bool) []*newColumn {
	fields, existing := make([]*newColumn, len(names)), s.matcher.columns(names, header)
	var created []string
	if header {
		created = columnNames(names, s.dialect)
	}
	for i, name := range names {
		switch {
		case existing[i] != nil || t.consumes(s.computed, name):
		case header:
			fields[i] = s.column(created[i], created[i])
			fields[i].given = true
		default:
			fields[i] = s.column(fold(columnName(name, s.dialect)), columnName(name, s.dialect))
		}
	}
	return fields
}

// compute lets the columns that come from paths and expressions see their values.
func (s *survey) compute(t *Type, b *record.Batch) {
	scope := newScope(b, &Origin{})
	for _, source := range s.computed.sources {
		if s.matcher.column(source.column) != nil {
			continue
		}
		name := columnName(source.column, s.dialect)
		at := slices.IndexFunc(s.columns, func(c *newColumn) bool { return c.name == name })
		column := s.column(fold(name), name)
		if at >= 0 {
			column = s.columns[at]
		}
		column.given = true
		for scope.at = range b.Records {
			if text, form, found, err := source.get(scope); found && err == nil {
				column.guess.See(text, form)
			}
		}
	}
	for _, name := range []string{t.LoadIDColumn, t.RecordColumn} {
		if name != "" && s.matcher.column(name) == nil {
			column := s.column(fold(name), columnName(name, s.dialect))
			column.given = true
			column.guess.See([]byte("1"), value.Number)
		}
	}
}

func (s *survey) result() (columns []*store.Column) {
	seen := map[string]bool{}
	for _, c := range s.columns {
		if c.given && !seen[c.name] {
			columns, seen[c.name] = append(columns, &store.Column{Name: c.name, Type: c.guess.Type()}), true
		}
	}
	return columns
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
			c.NotNull = true
		}
		table.Keys = []*store.Key{{Columns: key, Primary: true}}
	} else if t.keyed() {
		return nil, errNoKey(name)
	}
	return table, nil
}
