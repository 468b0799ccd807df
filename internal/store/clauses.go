package store

import (
	"cmp"
	"fmt"
	"strings"
)

// Clauses spells the parts of a keyed statement that are alike in every
// database. The stored row is t; the store says how it spells the given one.
type Clauses struct {
	*Statement
	Quote    func(name string) string
	Presence []Presence
	Value    func(at int) string              // the given value
	Compared func(at int) string              // the same in a comparison, if that differs
	IsAbsent func(at int) string              // whether the given row lacks it
	Sum      func(at int, a, b string) string // of two values that are not NULL
}

func (c *Clauses) stored(at int) string {
	if c.Columns[at].Imagined {
		return "NULL"
	}
	return "t." + c.Quote(c.Columns[at].Name)
}

// compare spells a comparison of the stored value with the given one.
func (c *Clauses) compare(at int, operator string) string {
	if c.Compared != nil {
		return c.stored(at) + operator + c.Compared(at)
	}
	return c.stored(at) + operator + c.Value(at)
}

func (c *Clauses) equal(at int) string { return c.compare(at, " = ") }

// Where spells the condition for a stored row to be hit.
func (c *Clauses) Where() string {
	where := Join(c.Key, " AND ", c.equal)
	if len(c.Unless) > 0 {
		where += " AND NOT coalesce(" + Join(c.Unless, " AND ", c.equal) + ", false)"
	}
	if len(c.Guards) > 0 && c.Verb != Find && !c.AddAnyway {
		where += " AND " + Join(c.Guards, " AND ", c.passes)
	}
	return where
}

func (c *Clauses) passes(g Guard) string {
	last, below := g.At[len(g.At)-1], " < "
	if g.OrEqual {
		below = " <= "
	}
	older := c.compare(last, below)
	for i := len(g.At) - 2; i >= 0; i-- {
		older = fmt.Sprintf("%s OR %s AND (%s)", c.compare(g.At[i], " < "), c.equal(g.At[i]), older)
	}
	return "(" + c.stored(g.At[0]) + " IS NULL OR " + older + ")"
}

// Mark spells a Find's mark.
func (c *Clauses) Mark() string {
	mark := "0"
	for i := len(c.Guards) - 1; i >= 0 && !c.AddAnyway; i-- {
		mark = fmt.Sprintf("CASE WHEN %s THEN %s ELSE %d END", c.passes(c.Guards[i]), mark, i+1)
	}
	return mark
}

// Assignments spells an update's SET list, or nothing if no row sets anything.
func (c *Clauses) Assignments() string {
	var list []string
	for _, a := range c.Set {
		column, stored := c.Columns[a.At], c.stored(a.At)
		otherwise := stored
		if c.Reset && !a.Add && !column.Serial {
			otherwise = "(" + cmp.Or(column.Default, "NULL") + ")"
		}
		to := otherwise
		switch {
		case c.Presence[a.At] == None && otherwise == stored, column.Imagined:
			continue
		case c.Presence[a.At] == None:
		case a.Add:
			to = fmt.Sprintf("coalesce(%s, %s, %s)", c.Sum(a.At, stored, c.Value(a.At)), stored, c.Value(a.At))
		case c.Presence[a.At] == Some:
			to = choose(c.IsAbsent(a.At), otherwise, c.Value(a.At))
		default:
			to = c.Value(a.At)
		}
		if c.AddAnyway && !a.Add && len(c.Guards) > 0 {
			to = choose(Join(c.Guards, " AND ", c.passes), to, stored)
		}
		list = append(list, c.Quote(column.Name)+" = "+to)
	}
	return strings.Join(list, ", ")
}

// Inserted spells the value of a column in an insert.
func (c *Clauses) Inserted(at int) string {
	if column := c.Columns[at]; c.Presence[at] == Some && column.Default != "" {
		return choose(c.IsAbsent(at), "("+column.Default+")", c.Value(at))
	}
	return c.Value(at)
}

func choose(condition, then, otherwise string) string {
	return "CASE WHEN " + condition + " THEN " + then + " ELSE " + otherwise + " END"
}
