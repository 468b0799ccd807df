package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// A shape is a table's columns. The first two are always id and qty.
type shape struct {
	name    string
	columns []column
}

const idColumn, qtyColumn = 0, 1

func newShape(name string, more ...column) shape {
	return shape{name, append([]column{{"id", bigints, nil}, {"qty", integers, between(1, 500)}}, more...)}
}

var mixedColumns = []column{
	{"customer", texts, sometimes(5, oneOf(
		"Adaeze Okafor", "Li Wei", "Jürgen Müller", "Samira Haddad", "Katarina Novak",
		"Francisco Silva", "Ingrid Bergstrom", "Haruto Ito", "Rao, Anjali", `Alain "Al" Roy`))},
	{"price", decimals, price},
	{"placed_at", instants, moment(time.Second, time.RFC3339)},
	{"due", dates, sometimes(10, moment(24*time.Hour, time.DateOnly))},
	{"paid", booleans, yesOrNo},
	{"ref", uuids, uuid},
	{"region", texts, oneOf("north", "south", "east", "west", "overseas", "islands")},
}

var (
	mixed     = newShape("mixed", mixedColumns...) // about 112 bytes a row as CSV
	narrow    = newShape("narrow", column{"price", decimals, price})
	wide      = newShape("wide", repeated(mixedColumns, 9)...)
	longText  = newShape("long text", column{"title", texts, prose(6)}, column{"body", texts, prose(300)})
	orderLine = newShape("order line", mixedColumns[:2]...)
)

func repeated(columns []column, times int) (all []column) {
	for i := range times {
		for _, c := range columns {
			all = append(all, column{fmt.Sprintf("%s_%d", c.name, i+1), c.kind, c.draw})
		}
	}
	return all
}

// row returns one version of a row. It depends on nothing but its arguments,
// so that the expected totals can be worked out without keeping the rows.
func (s shape) row(id int, v version) []value {
	r := rand.New(rand.NewPCG(uint64(id)*0x9e3779b97f4a7c15, uint64(v)))
	row := make([]value, len(s.columns))
	row[idColumn] = number(int64(id))
	for i := qtyColumn; i < len(row); i++ {
		row[i] = s.columns[i].draw(r)
	}
	return row
}

// list joins what f says of each column.
func (s shape) list(f func(column) string) string {
	parts := make([]string, len(s.columns))
	for i, c := range s.columns {
		parts[i] = f(c)
	}
	return strings.Join(parts, ", ")
}

// createTable returns the shape's DDL, with more columns and constraints after its own.
func (s shape) createTable(store, table string, more ...string) string {
	columns := s.list(func(c column) string { return c.name + " " + c.kind.in[store].name })
	return fmt.Sprintf("CREATE TABLE %s (%s);", table, strings.Join(append([]string{columns}, more...), ", "))
}
