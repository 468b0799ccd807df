package store

import (
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/value"
)

// Name names a table. Without a schema it is found as the database would find it.
type Name struct{ Schema, Table string }

// ParseName reads table or schema.table. A part in double quotes may hold a dot.
func ParseName(s string) Name {
	var parts []string
	var part strings.Builder
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"' && quoted && strings.HasPrefix(s[i+1:], `"`):
			part.WriteByte(c)
			i++
		case c == '"' && (quoted || part.Len() == 0):
			quoted = !quoted
		case c == '.' && !quoted && len(parts) == 0:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	if len(parts) == 0 {
		return Name{Table: part.String()}
	}
	return Name{parts[0], part.String()}
}

// String spells the name so that ParseName reads it back.
func (n Name) String() string {
	spell := func(part string) string {
		if strings.ContainsAny(part, `."`) {
			return QuoteStandard(part)
		}
		return part
	}
	if n.Schema == "" {
		return spell(n.Table)
	}
	return spell(n.Schema) + "." + spell(n.Table)
}

// Table is a table as the catalog describes it. Constraints are listed in the
// order in which the database tests them.
type Table struct {
	Name       Name
	Columns    []*Column
	Checks     []*Check
	Keys       []*Key
	References []*Reference
	Cascades   []Name  // the tables that a delete from this one changes
	Indexes    []Index // to be created, or as far as the store itself needs to know them

	Triggers    bool // writing a row may do more than that
	Rewrites    bool // and may change or drop the row before constraints are tested
	Defers      bool // a constraint on it, or one that refers to it, may wait for the commit
	Hidden      bool // a query may not see every row
	InsertOnly  bool // the store's bulk path cannot write it
	Partitioned bool // so that it can come to be Volatile without a change of its own
	Volatile    bool // a crash of the database empties it

	// Unfit says why the table cannot be written exactly once, if it cannot.
	Unfit string

	// Version changes when the table's definition does.
	Version string
}

// Column is one column of a table.
type Column struct {
	Name      string
	Type      value.Type
	NotNull   bool
	Default   string // as SQL; empty if an absent value is NULL or Serial
	Serial    bool   // absent values are numbered in order
	Generated bool   // it cannot be written
	Inexact   bool   // the database may find values equal whose bytes differ
	Imagined  bool   // by a rehearsal: it reads as NULL, and writes leave it out

	// Foreseen is the most bytes up to which an update can refuse a value of Type only by the table's
	// Checks, Keys and References, and leaves no trace of it once it is overwritten. 0 promises nothing.
	Foreseen int

	// For the store's own SQL.
	BaseType  string // without length or scale, since a cast to those cuts silently
	FullType  string
	Collation string
}

// Defaulted reports whether an absent value differs from NULL on insert.
func (c *Column) Defaulted() bool { return c.Default != "" || c.Serial }

// Key is a constraint by which one row keeps another out.
type Key struct {
	Names   []string // by which the database's errors may refer to it
	Columns []*Column
	Primary bool
	// Irregular marks a rule other than "these columns, when not NULL, are
	// unique": a partial or expression index, or an exclusion constraint.
	Irregular bool
}

// Index speeds up searches.
type Index struct {
	Name    string
	Columns []*Column
	Unique  bool
}

// Check is a CHECK constraint.
type Check struct {
	Name    string
	Columns []*Column
	SQL     string
}

// Reference is a foreign key.
type Reference struct {
	Name          string
	Columns       []*Column
	Parent        Name
	ParentColumns []string
	Unproven      bool // rows may break it, and are tested against it when a transaction changes them again
	Visible       bool // a query sees what the constraint sees
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// ColumnsNamed returns those of the named columns that exist.
func (t *Table) ColumnsNamed(names []string) (columns []*Column) {
	for _, name := range names {
		if c := t.Column(name); c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

// PrimaryKey returns the primary key, or nil.
func (t *Table) PrimaryKey() *Key {
	if i := slices.IndexFunc(t.Keys, func(k *Key) bool { return k.Primary }); i >= 0 {
		return t.Keys[i]
	}
	return nil
}

// Names lists the names of columns for people.
func Names(columns []*Column) string {
	return Join(columns, ", ", func(c *Column) string { return c.Name })
}
