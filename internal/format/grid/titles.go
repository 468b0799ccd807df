package grid

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/value"
)

// maxTitles is how many rows may come above a header without --skip.
const maxTitles = 30

// findHeader passes over rows that are too short to be the header, but only
// where the row after them is plainly one: a record taken for it would be lost.
func findHeader(rows []Row) (int, error) {
	full := Commonest(rows[len(rows)/2:], Row.Filled)
	at := slices.IndexFunc(rows, func(r Row) bool {
		// A data frame's header leaves its first cell empty.
		return r.Fault != nil || r.Filled() >= full || r.Filled() == full-1 && len(r.Cells) == full && r.cell(0) == "" && r.cell(1) != ""
	})
	if at == 0 {
		// Titles as wide as the table show only by the gap and the header below them.
		at = slices.IndexFunc(rows[1:min(len(rows), 6)], func(r Row) bool { return r.AfterGap }) + 1
		if at == 0 || !headsValues(rows[at], rows[at+1:]) || headsValues(rows[0], rows[1:at]) {
			return 0, nil
		}
		return 0, undecided(rows[0], rows[at])
	}

	found := rows[at]
	first := slices.IndexFunc(found.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
	switch {
	case at > maxTitles || found.Fault != nil || !isName(found.cell(first)):
		return 0, nil
	case found.AfterGap && rows[0].Filled() == 1, headsValues(found, rows[at+1:]):
		return at, nil
	case found.AfterGap && !slices.ContainsFunc(found.Cells, isValue):
		return at, nil
	}
	return 0, undecided(rows[0], found)
}

func undecided(first, later Row) error {
	return fmt.Errorf("the header may be line %d, or line %d below a title; say which with --skip %d or --skip %d",
		first.Line, later.Line, first.Line-1, later.Line-1)
}

// headsValues reports whether a row holds names alone, one of them above numbers or dates.
func headsValues(row Row, below []Row) bool {
	if slices.ContainsFunc(row.Cells, isValue) {
		return false
	}
	for i := range row.Cells {
		values, names := 0, 0
		for _, r := range below {
			if isValue(r.cell(i)) {
				values++
			} else if r.cell(i) != "" {
				names++
			}
		}
		if row.cell(i) != "" && values > 4*names {
			return true
		}
	}
	return false
}

// isRecord reports whether the first row cannot be a header. One over a column
// of row labels, such as a pivot table's, has a cell less than the next row.
func isRecord(rows []Row) bool {
	first := rows[0]
	return !slices.ContainsFunc(first.Cells, isName) && slices.ContainsFunc(first.Cells, isDatum) && !numbered(first) &&
		first.Filled() >= rows[len(rows)/2].Filled()
}

// numbered reports whether a row is the 0, 1, 2 with which a data frame names columns.
func numbered(r Row) bool {
	cells := slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return cell == "" })
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

var year = regexp.MustCompile(`^\s*(19|20)\d\d\s*$`)

// isDatum reports whether a cell is a value that would be odd as a name.
func isDatum(cell string) bool { return isValue(cell) && !year.MatchString(cell) }

func isValue(cell string) bool { return value.LooksTyped([]byte(strings.TrimSpace(cell))) }

func isName(cell string) bool { return strings.TrimSpace(cell) != "" && !isValue(cell) }
