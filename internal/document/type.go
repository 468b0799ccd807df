// Package document turns records into typed rows for a table and its children.
package document

import (
	"fmt"
	"slices"
)

// Type is a rule for writing records. It names things as users do; a Plan
// binds it to the tables.
type Type struct {
	Table   string
	Op      Op
	OpField string
	Key     []string
	Extra   Extra

	Fields    []Pair // column and path
	Constants []Pair // column and text
	Set       []Pair // column and expression
	Add       []Pair // column and path; without a path, the column's own field
	Where     string

	VersionColumn string
	LoadIDColumn  string
	RecordColumn  string
	Recover       bool

	// Mirrors says that records are changes that another table has had: one without an operation has
	// Op, and a delete may give its key as the message's, and is skipped if its row is missing.
	Mirrors bool

	Spellings
	Timezone string
	Children []Child
	Join     []string // in a child: its foreign key's columns, if several lead to the parent
}

// Pair gives something to a column.
type Pair struct{ Column, With string }

// Child is a list of records inside a record.
type Child struct {
	Field string
	*Type
}

// Op is what a record does to its row.
type Op string

// The operations.
const (
	Insert    Op = "insert"
	InsertNew Op = "insert-new"
	Upsert    Op = "upsert"
	Update    Op = "update"
	Delete    Op = "delete"
	Replace   Op = "replace"
)

// Ops lists the operations.
var Ops = []Op{Insert, InsertNew, Upsert, Update, Delete, Replace}

// Extra is what to do with a field that has no column.
type Extra string

// The choices. By default a header stops the load and a record is rejected.
const (
	ExtraReject Extra = "reject"
	ExtraAdd    Extra = "add"
	ExtraIgnore Extra = "ignore"
)

// Adds reports whether records add to stored values.
func (t *Type) Adds() bool {
	return len(t.Add) > 0 || slices.ContainsFunc(t.Children, func(c Child) bool { return c.Adds() })
}

// Accumulates reports whether applying a record twice may leave more than applying it once.
func (t *Type) Accumulates() bool { return t.OpField != "" || t.Op == Insert || t.Adds() }

// Operation names what the type does, as part of a load's identity.
func (t *Type) Operation() string {
	name := string(t.Op)
	if t.OpField != "" {
		name = "mixed"
	}
	if t.Adds() {
		name += "+add"
	}
	return name
}

// keyed reports whether any record looks for a stored row.
func (t *Type) keyed() bool { return t.OpField != "" || t.Op != Insert || t.Recover }

// Mistake is an error in how Rowdock was asked to load, rather than in a record or a database.
type Mistake struct {
	About string // the name at fault, if there is one
	text  string
}

func (m *Mistake) Error() string { return m.text }

// Mistaken makes a Mistake.
func Mistaken(about, format string, args ...any) error {
	return &Mistake{about, fmt.Sprintf(format, args...)}
}
