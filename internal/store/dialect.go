package store

import (
	"strings"

	"github.com/rowdock/rowdock/internal/value"
)

// Dialect is how a database differs in its SQL and in how it is best written to.
type Dialect struct {
	// Quote makes a name safe in SQL.
	Quote func(name string) string
	// TypeName spells a type for a new column.
	TypeName func(t value.Type) string
	// SerialKey is the type and constraint of a new generated primary key.
	SerialKey string
	// MaxName is the most bytes in a name, or 0.
	MaxName int
	// SystemColumns are names that no new column may have.
	SystemColumns []string
	// ListTables is a query for the names of the tables in the current schema.
	ListTables string

	// Writers is how many transactions can usefully write at once.
	Writers int
	// BatchBytes is how much input makes a transaction worth its commit.
	BatchBytes int
	// Savepoints is how many nested transactions should commit within one, or 0 for any number.
	Savepoints int
	// Embedded says that a statement costs no round trip, so trying a row is as
	// cheap as asking about it. Such a store needs neither Screen nor Group.
	Embedded bool
}

// QuoteStandard quotes a name as standard SQL does.
func QuoteStandard(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Table spells a table's name.
func (d Dialect) Table(name Name) string {
	if name.Schema == "" {
		return d.Quote(name.Table)
	}
	return d.Quote(name.Schema) + "." + d.Quote(name.Table)
}

// List spells the names of columns.
func (d Dialect) List(columns []*Column) string {
	return Join(columns, ", ", func(c *Column) string { return d.Quote(c.Name) })
}

// CreateTable spells the statement that creates t with its primary key.
func (d Dialect) CreateTable(t *Table) string {
	parts := Join(t.Columns, ",\n  ", d.column)
	if key := t.PrimaryKey(); key != nil {
		parts += ",\n  PRIMARY KEY (" + d.List(key.Columns) + ")"
	}
	return "CREATE TABLE " + d.Table(t.Name) + " (\n  " + parts + "\n)"
}

// AddColumn spells the statement that adds c to a table.
func (d Dialect) AddColumn(table Name, c *Column) string {
	return "ALTER TABLE " + d.Table(table) + " ADD COLUMN " + d.column(c)
}

func (d Dialect) column(c *Column) string {
	switch {
	case c.Serial:
		return d.Quote(c.Name) + " " + d.SerialKey
	case c.NotNull:
		return d.Quote(c.Name) + " " + d.TypeName(c.Type) + " NOT NULL"
	}
	return d.Quote(c.Name) + " " + d.TypeName(c.Type)
}

// Join spells each item and joins the results.
func Join[T any](items []T, separator string, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return strings.Join(parts, separator)
}
