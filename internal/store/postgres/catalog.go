package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

var (
	//go:embed describe.sql
	describeSQL string
	//go:embed version.sql
	versionSQL string
)

// description is what describe.sql gives.
type description struct {
	store.Name
	Kind, Version                             string
	Rules, Secured, Readable, Inherited       bool
	Volatile, Triggers, Before, Defers, Plain bool

	Types   catalogTypes
	Columns []struct {
		Number, Modifier, Length           int
		Type                               uint32
		Name, FullType, Default, Collation string
		NotNull, Generated, Inexact        bool
	}
	Checks []struct {
		store.Check
		Columns []int
	}
	Keys []struct {
		store.Key
		Columns, Mentions []int
	}
	References []struct {
		store.Reference
		Columns []int
	}
	Indexes []struct {
		Columns, Mentions []int
		Plain             bool
	}
	Cascades []store.Name
}

func (t *tx) Describe(ctx context.Context, name store.Name) (*store.Table, error) {
	if len(name.Table) > dialect.MaxName { // the server would shorten it without a word
		return nil, fmt.Errorf("the table name %q is longer than %d bytes; choose another with --table", name.Table, dialect.MaxName)
	}
	var answer []byte
	quoted := dialect.Table(name)
	_, err := t.execParams(ctx, strings.Replace(describeSQL, "VERSION", versionSQL, 1),
		params{values: [][]byte{[]byte(quoted), []byte(strings.ToLower(quoted))}},
		func(row store.Row) { answer = slices.Clone(row[0]) })
	if err != nil || answer == nil {
		return nil, mend(classify(err, nil), t.role, nil, "")
	}
	var d description
	if err := json.Unmarshal(answer, &d); err != nil {
		return nil, err
	}
	if !strings.Contains("rpvf", d.Kind) {
		return nil, fmt.Errorf("%s is not a table or a view that can be written", name)
	}
	return d.table(), nil
}

func (d *description) table() *store.Table {
	view := d.Kind == "v"
	table := &store.Table{
		Name: d.Name, Cascades: d.Cascades, Volatile: d.Volatile, Partitioned: d.Kind == "p", Version: d.Version + d.Types.enums(),
		Triggers:   d.Triggers || d.Rules || view,
		Rewrites:   d.Before || d.Rules || view,
		Defers:     d.Defers || view,
		Hidden:     d.Secured || !d.Readable || d.Inherited || view,
		InsertOnly: d.Secured || d.Rules || view, // COPY refuses the first and ignores the second
	}
	numbered := map[int]*store.Column{}
	for _, c := range d.Columns {
		base, _, domain := d.Types.resolve(c.Type, c.Modifier)
		column := &store.Column{
			Name: c.Name, Type: d.Types.valueType(c.Type, c.Modifier), Generated: c.Generated,
			NotNull: c.NotNull || domain.NotNull, Default: cmp.Or(c.Default, domain.Default),
			BaseType: base.SQL, FullType: c.FullType, Collation: c.Collation,
		}
		if d.Types[c.Type].Base != 0 { // a cast to a domain could raise the domain's own errors
			column.FullType = base.SQL
		}
		column.Serial = strings.Contains(column.Default, "nextval(")
		column.Inexact = c.Inexact || base.inexact(column.Type)
		table.Columns, numbered[c.Number] = append(table.Columns, column), column
	}
	columns := func(numbers []int) (list []*store.Column) {
		for _, n := range numbers {
			if c := numbered[n]; c != nil && !slices.Contains(list, c) {
				list = append(list, c)
			}
		}
		return list
	}
	for _, c := range d.Checks {
		if !slices.ContainsFunc(c.Columns, func(n int) bool { return n <= 0 }) { // not the whole row or a system column
			c.Check.Columns = columns(c.Columns)
		}
		table.Checks = append(table.Checks, &c.Check)
	}
	for _, k := range d.Keys {
		if k.Irregular {
			k.Columns = append(k.Columns, k.Mentions...)
		}
		k.Key.Columns = columns(k.Columns)
		table.Keys = append(table.Keys, &k.Key)
	}
	for _, r := range d.References {
		r.Reference.Columns = columns(r.Columns)
		table.References = append(table.References, &r.Reference)
	}
	d.foresee(numbered)
	return table
}

// foresee says up to what size each column's values hold no surprise.
func (d *description) foresee(numbered map[int]*store.Column) {
	const inIndex = 2000 // of a B-tree entry's 2,704 bytes
	long := map[int]bool{}
	for _, c := range d.Columns {
		long[c.Number] = c.Length < 0 || c.Length > 16
		kind := numbered[c.Number].Type.Kind
		if d.Plain && d.Types[c.Type].Base == 0 && kind != value.JSON && kind != value.Array && kind != value.Other {
			numbered[c.Number].Foreseen = math.MaxInt32
		}
	}
	for _, index := range d.Indexes {
		most := inIndex
		if !index.Plain || len(slices.DeleteFunc(slices.Clone(index.Columns), func(n int) bool { return !long[n] })) > 1 {
			most = 0
		}
		// An expression that names no column reads the whole row.
		all := !index.Plain && !slices.ContainsFunc(index.Mentions, func(n int) bool { return n > 0 })
		for n, c := range numbered {
			if all || slices.Contains(index.Columns, n) || slices.Contains(index.Mentions, n) {
				c.Foreseen = min(c.Foreseen, most)
			}
		}
	}
}
