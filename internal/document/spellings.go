package document

import (
	"slices"

	"github.com/rowdock/rowdock/internal/value"
)

// Spellings say how a type's values are written. A pair without a column is about all of them.
type Spellings struct {
	Nulls    []Pair `json:",omitempty"` // column and word
	Dates    []Pair `json:",omitempty"` // column and value.DateOrder
	Decimals []Pair `json:",omitempty"` // column and value.DecimalMark
	Types    []Pair `json:",omitempty"` // a new column, and the name of a value.Kind

	// What the input shows.
	Semicolons bool                      `json:",omitempty"`
	Elements   bool                      `json:",omitempty"`
	Settled    map[string]value.Spelling `json:",omitempty"` // by column
}

func (p Pair) names(column string) bool { return p.Column != "" && fold(p.Column) == fold(column) }

// saidOf returns what pairs say of a column, the most particular last.
func saidOf(pairs []Pair, column string) (said []string) {
	for _, wanted := range []func(Pair) bool{
		func(p Pair) bool { return p.Column == "" },
		func(p Pair) bool { return p.names(column) },
	} {
		for _, p := range pairs {
			if wanted(p) {
				said = append(said, p.With)
			}
		}
	}
	return said
}

// Spelling returns a column's: what was given, over what was settled.
func (s *Spellings) Spelling(column string) value.Spelling {
	spelling := s.Settled[column]
	spelling.Nulls, spelling.Semicolons, spelling.Elements = saidOf(s.Nulls, column), s.Semicolons, s.Elements
	for _, order := range saidOf(s.Dates, column) {
		spelling.Dates, spelling.ShortYears = value.DateOrder(order), true
	}
	for _, mark := range saidOf(s.Decimals, column) {
		spelling.Decimal = value.DecimalMark(mark)
	}
	return spelling
}

// under adds what a parent says of all its columns.
func (s Spellings) under(parent *Plan) Spellings {
	if parent == nil {
		return s
	}
	general := func(pairs, own []Pair) []Pair {
		return append(slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return p.Column != "" }), own...)
	}
	above := parent.spellings
	s.Dates, s.Decimals, s.Elements = general(above.Dates, s.Dates), general(above.Decimals, s.Decimals), above.Elements
	return s
}

// bindSpellings refuses an option about a column that is not there, which would otherwise do nothing.
func (p *Plan) bindSpellings() error {
	for i, pairs := range [][]Pair{p.Nulls, p.Dates, p.Decimals, p.Types} {
		for _, pair := range pairs {
			if pair.Column == "" || slices.Contains(p.computed.read, fold(pair.Column)) {
				continue
			}
			if _, err := p.columnNamed([...]string{"null", "date-format", "decimal", "type"}[i], pair.Column); err != nil {
				return err
			}
		}
	}
	return nil
}
