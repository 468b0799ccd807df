// Package grid finds the table in rows of cells as people lay them out: under
// titles, beside empty columns, behind a data frame's row numbers.
package grid

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// SampleRows is how many rows at the start of an input decide its layout.
const SampleRows = 200

// Options say where the table is.
type Options struct {
	Skip     *int     `json:"skip,omitempty"` // lines above the table; nil has titles recognised
	NoHeader bool     `json:"no_header,omitempty"`
	Columns  []string `json:"columns,omitempty"` // the names, for a table without a header
}

// Skipped returns how many lines are to be passed over unread.
func (o Options) Skipped() int64 {
	if o.Skip == nil {
		return 0
	}
	return int64(*o.Skip)
}

// Row is a row that is not empty.
type Row struct {
	Line     int64
	Cells    []string
	AfterGap bool          // an empty row comes before it
	Fault    *record.Fault // if it cannot be cut into cells
}

// Columns says what each cell of a row is.
type Columns struct {
	Names   []string `json:"names,omitempty"`   // empty where a cell must be empty too
	Indexed bool     `json:"indexed,omitempty"` // the first cell is a row number, and left out
}

// Header returns the names of the cells that are fields.
func (c Columns) Header() []string {
	return slices.DeleteFunc(slices.Clone(c.Names), func(name string) bool { return name == "" })
}

// Stray returns the fault of a row with text in its i-th cell, if no text belongs there.
func (c Columns) Stray(i int, text []byte) *record.Fault {
	if len(text) == 0 || i == 0 && c.Indexed || i < len(c.Names) && c.Names[i] != "" {
		return nil
	}
	return record.Unreadable("a value has no column", "%s is in column %d, which the header does not name", record.Quote(text), i+1)
}

// Table is what Find found.
type Table struct {
	Columns
	First int      // the first row that is a record
	Notes []string // what was left out
}

// Find lays out the table that starts among rows.
func Find(rows []Row, o Options) (t Table, err error) {
	switch {
	case o.Columns != nil:
		t.Names = o.Columns
		return t, nil
	case len(rows) == 0:
		return t, nil
	case o.NoHeader:
		return headless(rows), nil
	case o.Skip == nil && isRecord(rows):
		t = headless(rows)
		t.Notes = []string{fmt.Sprintf("line %d holds only values, so it is taken as a record; name the columns with --columns, or make it the header with --skip 0", rows[0].Line)}
		return t, nil
	}

	at := 0
	if o.Skip == nil {
		if at, err = findHeader(rows); err != nil {
			return t, err
		}
	}
	header := rows[at]
	if at > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the header is on line %d, and the titles above it are left out; --skip sets where the table starts", header.Line))
	}
	t.First = at + 1
	if err := t.name(header, rows[t.First:]); err != nil {
		return t, fmt.Errorf("line %d: %w", header.Line, err)
	}
	if i := slices.IndexFunc(header.Cells, isDatum); i >= 0 && !numbered(header) {
		t.Notes = append(t.Notes, fmt.Sprintf("line %d is taken as the header, though it holds the value %s; if it is a record, use --no-header or --columns",
			header.Line, record.Quote([]byte(header.Cells[i]))))
	}
	return t, nil
}

func headless(rows []Row) (t Table) {
	for i := range Commonest(rows, func(r Row) int { return len(r.Cells) }) {
		t.Names = append(t.Names, Unnamed(i))
	}
	return t
}

// Unnamed returns the name of the i-th column where the header gives none.
func Unnamed(i int) string { return "column_" + strconv.Itoa(i+1) }

func (t *Table) name(header Row, body []Row) error {
	if header.Fault != nil {
		return fmt.Errorf("the header cannot be read: %s", header.Fault.Message)
	}
	if len(header.Cells) > record.MaxNames {
		return fmt.Errorf("the header has more than %d columns, which is the limit", record.MaxNames)
	}
	taken := map[string]bool{}
	for _, cell := range header.Cells {
		if !value.Clean([]byte(cell)) {
			return fmt.Errorf("the header's %s is not UTF-8 text; name the file's encoding with --encoding", record.Quote([]byte(cell)))
		}
		t.Names = append(t.Names, strings.TrimSpace(cell))
		taken[strings.TrimSpace(cell)] = true
	}
	if t.Indexed = len(t.Names) > 1 && (t.Names[0] == "" || t.Names[0] == "Unnamed: 0") && countsRows(body); t.Indexed {
		t.Names[0] = ""
		t.Notes = append(t.Notes, "the unnamed first column only numbers the rows, and is left out; to keep it, give it a name")
	}

	seen, suffixes := map[string]bool{}, map[string]int{}
	for i, name := range t.Names {
		if name == "" && (i == 0 && t.Indexed || !slices.ContainsFunc(body, func(r Row) bool { return r.cell(i) != "" })) {
			continue
		}
		if name == "" || seen[name] {
			stem := name
			if name == "" {
				stem = Unnamed(i)
			}
			for name = stem; taken[name]; suffixes[stem]++ {
				name = stem + "_" + strconv.Itoa(suffixes[stem]+2)
			}
		}
		t.Names[i], seen[name], taken[name] = name, true, true
	}

	// One empty cell too many is more likely an unquoted delimiter than a
	// trailing one, unless the rows make a habit of it.
	usual := Commonest(body, func(r Row) int { return len(r.Cells) })
	for i := len(t.Names); i < usual && Commonest(body, func(r Row) int { return min(len(r.cell(i)), 1) }) == 0; i++ {
		t.Names = append(t.Names, "")
	}
	return nil
}

func countsRows(rows []Row) bool {
	for i, r := range rows {
		if r.cell(0) != strconv.Itoa(i) {
			return false
		}
	}
	return len(rows) > 0
}

func (r Row) cell(i int) string {
	if i >= len(r.Cells) {
		return ""
	}
	return strings.TrimSpace(r.Cells[i])
}

// Filled counts the cells that hold something.
func (r Row) Filled() (n int) {
	for i := range r.Cells {
		if r.cell(i) != "" {
			n++
		}
	}
	return n
}

// Commonest returns the measure that most rows have, or the greatest of several.
func Commonest(rows []Row, measure func(Row) int) (best int) {
	counts := map[int]int{}
	for _, r := range rows {
		m := measure(r)
		if counts[m]++; counts[m] > counts[best] || counts[m] == counts[best] && m > best {
			best = m
		}
	}
	return best
}
