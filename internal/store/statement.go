package store

import (
	"cmp"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Rows are values for some of a table's columns, one row after another.
type Rows struct {
	Columns []*Column
	Values  []value.Value
	Sparse  bool // some values may be absent
}

// Row returns row i.
func (r *Rows) Row(i int32) []value.Value {
	width := len(r.Columns)
	return r.Values[int(i)*width:][:width]
}

// Positions returns where columns are in a row, and whether all of them are there.
func (r *Rows) Positions(columns []*Column) (positions []int, all bool) {
	for _, c := range columns {
		if at := slices.Index(r.Columns, c); at >= 0 {
			positions = append(positions, at)
		}
	}
	return positions, len(positions) == len(columns)
}

// Verb is what a statement does.
type Verb uint8

// The verbs. The engine composes every operation from them.
const (
	// Insert adds the rows in order. An absent value gets its column's default.
	Insert Verb = iota
	// Update sets the stored rows that match and pass the guards. No two rows may have one key, but see Steps.
	Update
	// Delete removes the stored rows that match and pass the guards.
	Delete
	// Find hits the stored rows that match. Mark counts from 1 the first guard that fails.
	Find
	// Screen refuses rows that Insert, or Update if Set is not nil, would be sure
	// to refuse for a CHECK, a foreign key or a stored key. It may miss some.
	Screen
	// Group hits each row whose key equals an earlier row's. Mark is the first such row.
	Group
)

// Statement is one set-based step. Its ints are positions in a row.
type Statement struct {
	Verb  Verb
	Table *Table
	*Rows
	Pick []int32 // the rows to use, in order

	// Steps lets rows of an Update share keys. It splits Pick into sets that do not, to take
	// effect one after another, as Pick would row by row. There are then no Guards and no Returning.
	Steps [][]int32

	Key    []int // stored rows match if they are equal in these
	Unless []int // Find: and if they differ in one of these

	Set    []Assignment // an absent value leaves its column alone
	Reset  bool         // or, with this, sets it to its default
	Guards []Guard
	// AddAnyway makes the guards hold back only the assignments that do not add.
	AddAnyway bool

	Returning []*Column // the stored values that each hit brings
}

// Among returns steps with only the picked rows, which are in order, and without those that are then empty.
func Among(steps [][]int32, pick []int32) (kept [][]int32) {
	for _, step := range steps {
		if step = slices.DeleteFunc(slices.Clone(step), func(row int32) bool {
			_, picked := slices.BinarySearch(pick, row)
			return !picked
		}); len(step) > 0 {
			kept = append(kept, step)
		}
	}
	return kept
}

// Assignment sets a column, or adds to it.
type Assignment struct {
	At  int
	Add bool
}

// Guard passes a stored row that is older than the given one in these columns,
// compared in turn. NULL in the first is older than anything.
type Guard struct {
	At      []int
	OrEqual bool
}

// Result is what a statement did.
type Result struct {
	Hits    []Hit     // for Insert, only with Returning
	Dropped int       // Insert: how many rows the table's own rules left out
	Refused []Refusal // rows that the database would not take, and of which nothing remains
}

// Hit is a stored row that a given row matched or became.
type Hit struct {
	Row    int32
	Mark   int32
	Values Row
}

// ByRow orders hits.
func ByRow(a, b Hit) int { return cmp.Compare(a.Row, b.Row) }

// Without returns the picked rows, which are in order, that have no hit. It sorts the hits.
func Without(pick []int32, hits []Hit) []int32 {
	if len(hits) == 0 {
		return pick
	}
	slices.SortFunc(hits, ByRow)
	rest := make([]int32, 0, max(0, len(pick)-len(hits)))
	for _, row := range pick {
		for len(hits) > 0 && hits[0].Row < row {
			hits = hits[1:]
		}
		if len(hits) == 0 || hits[0].Row != row {
			rest = append(rest, row)
		}
	}
	return rest
}

// Presence says how many of a statement's rows give a column.
type Presence uint8

// The presences.
const (
	All Presence = iota
	Some
	None
)

// Presence returns the presence of each column.
func (st *Statement) Presence() []Presence {
	presence := make([]Presence, len(st.Columns))
	if !st.Sparse {
		return presence
	}
	absent := make([]int, len(st.Columns))
	for _, row := range st.Pick {
		for at, v := range st.Row(row) {
			if v.Absent() {
				absent[at]++
			}
		}
	}
	for at, n := range absent {
		if n == len(st.Pick) {
			presence[at] = None
		} else if n > 0 {
			presence[at] = Some
		}
	}
	return presence
}

// Given returns the positions that an insert must name, and whether some rows
// need a default in one of them.
func (st *Statement) Given(presence []Presence) (positions []int, mixed bool) {
	for at, p := range presence {
		if p != None {
			positions = append(positions, at)
			mixed = mixed || p == Some && st.Columns[at].Defaulted()
		}
	}
	return positions, mixed
}

// ColumnsAt returns the columns at positions.
func (st *Statement) ColumnsAt(positions []int) []*Column {
	columns := make([]*Column, len(positions))
	for i, at := range positions {
		columns[i] = st.Columns[at]
	}
	return columns
}

// Refusal is the error of a statement that the database refused for its data.
type Refusal struct {
	// Fault has no Message if the row's values in Columns say it all.
	record.Fault
	Columns []*Column

	Row int32 // as an error: the likeliest row, or NoRow
	// EndsTransaction says that the database undid the whole transaction.
	EndsTransaction bool
}

// NoRow is the Row of a refusal that may be any row's fault.
const NoRow = -1

func (r *Refusal) Error() string {
	if r.Message == "" {
		return r.Cause
	}
	return r.Message
}
