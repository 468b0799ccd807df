package store

import (
	"context"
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
	// Locate is a query for the schema that holds a table, given its quoted name
	// as typed and in lower case. It is empty if Describe costs little more.
	Locate string
	// Schema is where a table without one is created, if that is known beforehand.
	Schema string
	// Cascades, if set, finds a Table's Cascades, since that is too slow for Describe.
	Cascades func(ctx context.Context, tx Tx, table Name) ([]Name, error)
	// Roles is nil if there are none.
	Roles *Roles
	// TableOptions follow the columns of a new table.
	TableOptions string
	// MaxKey is the most characters of text in a new primary key, or 0.
	MaxKey int

	// DDLCommits says that defining a table commits the transaction, and cannot be undone.
	DDLCommits bool
	// Rehearsing makes such a database only seem to define them: a new table is
	// a temporary one, and a new column is Imagined.
	Rehearsing bool
	// ListTables is a query for the names of the tables in the current schema.
	ListTables string

	// Writers is how many transactions can usefully write at once.
	Writers int
	// BatchBytes is how much input makes a transaction worth its commit.
	BatchBytes int
	// Savepoints is how many nested transactions should commit within one, or 0 for any number.
	Savepoints int
	// Repeats is how often one transaction should change one row, or 0 for any number of times.
	Repeats int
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
func (d Dialect) CreateTable(t *Table) string { return d.createTable("", t, nil) }

// Definition spells the statements that create t and its indexes, where they are missing.
func (d Dialect) Definition(t *Table) []string {
	const unlessThere = "IF NOT EXISTS "
	if d.DDLCommits { // one statement, so that a crash cannot leave half of it
		return []string{d.createTable(unlessThere, t, t.Indexes)}
	}
	statements := []string{d.createTable(unlessThere, t, nil)}
	for _, index := range t.Indexes {
		statements = append(statements, "CREATE "+index.kind()+unlessThere+d.Quote(index.Name)+" ON "+d.Table(t.Name)+" ("+d.List(index.Columns)+")")
	}
	return statements
}

func (d Dialect) createTable(condition string, t *Table, indexes []Index) string {
	parts := Join(t.Columns, ",\n  ", d.column)
	if key := t.PrimaryKey(); key != nil {
		parts += ",\n  PRIMARY KEY (" + d.List(key.Columns) + ")"
	}
	for _, index := range indexes {
		parts += ",\n  " + index.kind() + d.Quote(index.Name) + " (" + d.List(index.Columns) + ")"
	}
	create := "CREATE TABLE "
	if d.Rehearsing {
		create = "CREATE TEMPORARY TABLE "
	}
	return create + condition + d.Table(t.Name) + " (\n  " + parts + "\n)" + d.TableOptions
}

func (i Index) kind() string {
	if i.Unique {
		return "UNIQUE INDEX "
	}
	return "INDEX "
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
