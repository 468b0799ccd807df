package document

import (
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// layout says where the fields of a batch go in its rows.
type layout struct {
	columns    []*store.Column
	fromFields int                 // how many of the columns have a field of their own; they come first
	given      int                 // how many of the columns records can give; the rest are always absent
	fields     []int               // for each name: a position, or one of the constants below
	twins      map[uint16][]uint16 // an unused field is extra in a record that has one of these too

	parsers  []*value.Parser
	notNull  []bool
	required []int // the positions that an insert must give
	needed   []int // and those that finding a row must
}

const (
	unusedField = -1 - iota
	extraField
)

func (l *layout) position(c *store.Column) int {
	at := slices.Index(l.columns, c)
	if at < 0 {
		at, l.columns = len(l.columns), append(l.columns, c)
	}
	return at
}

// passedOver reports whether a record has a twin of an unused field.
func (l *layout) passedOver(name uint16, fields []record.Field) bool {
	twins := l.twins[name]
	return twins != nil && slices.ContainsFunc(fields, func(f record.Field) bool { return slices.Contains(twins, f.Name) })
}

func (p *Plan) layout(names []string) *layout {
	l := &layout{fields: make([]int, len(names)), twins: map[uint16][]uint16{}}
	for i, c := range p.columns(names, p.header != nil) {
		source := slices.Index(p.targets, c)
		switch {
		case c != nil && !c.Generated && source < 0 && c != p.loadID && c != p.number && !p.holdsChildren(names[i]):
			l.fields[i] = l.position(c)
		case p.Extra == ExtraIgnore || source >= 0 && p.computed.sources[source].replaces:
			l.fields[i] = unusedField
		case p.uses(p.computed, names[i]):
			l.fields[i] = unusedField
			if twins := p.twins(p.computed, names[i], names); twins != nil {
				l.twins[uint16(i)] = twins
			}
		default:
			l.fields[i] = extraField
		}
	}
	l.fromFields = len(l.columns)
	for _, c := range with(p.targets, p.loadID, p.number) {
		l.position(c)
	}
	if p.Join != nil {
		for _, c := range p.Join.Columns {
			l.position(c)
		}
	}
	l.given = len(l.columns)

	needed := p.Key
	for _, guard := range p.Guards {
		needed = with(needed, guard.Columns...)
	}
	for _, c := range needed {
		if at := l.position(c); p.Join == nil || !slices.Contains(p.Join.Columns, c) {
			l.needed = append(l.needed, at)
		}
	}
	for _, c := range p.Table.Columns {
		// A trigger may fill in what is missing, so only the database can say.
		required := c.NotNull && !c.Defaulted() && !c.Generated && !p.Table.Rewrites
		if required && (p.Join == nil || !slices.Contains(p.Join.Columns, c)) {
			l.required = append(l.required, l.position(c))
		}
		if !c.Generated && (p.Op == Replace || p.OpField != "") {
			l.position(c)
		}
	}
	for _, c := range l.columns {
		l.parsers, l.notNull = append(l.parsers, p.parsers[c]), append(l.notNull, c.NotNull && !p.Table.Rewrites)
	}
	return l
}

func (p *Plan) holdsChildren(field string) bool {
	return slices.ContainsFunc(p.Children, func(child *Plan) bool { return fold(child.Field) == fold(field) })
}
