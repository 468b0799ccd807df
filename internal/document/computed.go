package document

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/expression"
	"github.com/rowdock/rowdock/internal/value"
)

// computed is all that a type takes from records other than by matching names.
type computed struct {
	sources []source
	where   *expression.Program

	zone      *time.Location
	spellings Spellings

	picked    []string // folded names of the fields that paths start at
	read      []string // and of those that expressions read
	mentioned []string // the paths in expressions
	whole     bool     // $record is used, and with it every field
}

// source gives a column its value. found is false for an absent one.
type source struct {
	column   string
	get      func(*scope) (text []byte, form value.Form, found bool, err error)
	path     string // if it is one
	replaces bool   // the field of the column's own name may be given too, and is left unused
}

func (t *Type) computed(spellings Spellings) (*computed, error) {
	zone, err := time.LoadLocation(t.Timezone)
	if err != nil {
		return nil, err
	}
	c := &computed{zone: zone, spellings: spellings}
	for _, pair := range slices.Concat(t.Fields, t.Add) {
		if pair.With == "" {
			continue
		}
		if err := checkVariable(pair.With); err != nil {
			return nil, err
		}
		path := newPath(pair.With)
		c.picked, c.whole = append(c.picked, path.whole, path.first), c.whole || pair.With == "$record"
		c.sources = append(c.sources, source{column: pair.Column, path: pair.With, get: func(s *scope) ([]byte, value.Form, bool, error) {
			text, form, found := s.follow(path)
			return text, form, found, nil
		}})
	}
	for _, pair := range t.Constants {
		text := []byte(pair.With)
		c.sources = append(c.sources, source{column: pair.Column, get: func(*scope) ([]byte, value.Form, bool, error) {
			return text, value.Quoted, true, nil
		}})
	}
	for _, pair := range t.Set {
		program, err := c.compile(pair.With)
		if err != nil {
			return nil, err
		}
		c.sources = append(c.sources, source{column: pair.Column, replaces: true, get: func(s *scope) ([]byte, value.Form, bool, error) {
			text, form, err := program.Value(s)
			return text, form, true, err
		}})
	}
	if t.Where != "" {
		c.where, err = c.compile(t.Where)
	}
	return c, err
}

func (c *computed) compile(text string) (*expression.Program, error) {
	program, err := expression.Compile(text, c.reading)
	if err != nil {
		return nil, Mistaken(text, "%v", err)
	}
	for _, name := range program.Paths() {
		path := newPath(name)
		c.read, c.whole = append(c.read, path.whole, path.first), c.whole || name == "$record"
		c.mentioned, err = append(c.mentioned, name), errors.Join(err, checkVariable(name))
	}
	return program, err
}

// reading says how a column is spelled, or the field that it would be made for.
func (c *computed) reading(name string) value.Reading {
	for column := range c.spellings.Settled {
		if _, exact := c.spellings.Settled[name]; !exact && fold(column) == fold(name) {
			name = column
		}
	}
	return value.Reading{Zone: c.zone, Spelling: c.spellings.Spelling(name)}
}

var variables = []string{"$record", "$source", "$line", "$load", "$received_at", "$header", "$key", "$subject", "$time"}

func checkVariable(path string) error {
	if name, _, _ := strings.Cut(path, "."); strings.HasPrefix(name, "$") && !slices.Contains(variables, name) {
		return Mistaken(path, "there is no variable %s; did you mean %s?", name, Nearest(name, variables))
	}
	return nil
}

// consumes reports whether a field has a purpose that needs no column of its name.
func (t *Type) consumes(c *computed, field string) bool {
	folded := fold(field)
	return t.OpField != "" && folded == fold(t.OpField) || folded != "" && slices.Contains(c.picked, folded) ||
		slices.ContainsFunc(t.Children, func(child Child) bool { return newPath(child.Field).first == folded })
}

// twins returns the fields among names that the type's paths take in place of
// field, which is only like them: id in place of _id, say.
func (t *Type) twins(c *computed, field string, names []string) (twins []uint16) {
	paths := append(slices.Clone(c.mentioned), t.OpField)
	for _, source := range c.sources {
		paths = append(paths, source.path)
	}
	for _, child := range t.Children {
		paths = append(paths, child.Field)
	}
	spelled := func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			head, _, _ := strings.Cut(path, ".")
			return strings.EqualFold(path, name) || strings.EqualFold(head, name)
		})
	}
	if c.whole || spelled(field) {
		return nil
	}
	for i, name := range names {
		if spelled(name) && Alike(name, field) {
			twins = append(twins, uint16(i))
		}
	}
	return twins
}

// uses reports whether a field without a column is still of use.
func (t *Type) uses(c *computed, field string) bool {
	return c.whole || t.consumes(c, field) || fold(field) != "" && slices.Contains(c.read, fold(field))
}
