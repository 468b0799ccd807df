package mysql

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// This file says which columns are store.Column.Foreseen. In doubt, one is not.

// surprising finds in a table's definition what can refuse a value that fits its column, or keep a trace of it.
var surprising = regexp.MustCompile(`(?i) GENERATED |KEY .*[(,]\(|ON UPDATE current_timestamp|PARTITION BY|VERSIONING|COMPRESSED|KEY_BLOCK_SIZE`)

// rowsFit reports whether no row can be too large for half of a page.
func (d definition) rowsFit() bool {
	const inPage, small, overhead = 790, 32, 400 // the most of a long value that any row format keeps there; a number or a time
	size := overhead
	for _, c := range d.Columns {
		if c.Type.Numeric() || c.Type.Counted() {
			size += small
		} else {
			size += min(cmp.Or(4*c.Type.Length, inPage), inPage) + 2
		}
	}
	return size < d.pageSize/2
}

// foreseen judges a column, given the definition's parts. Another table may refer to any that is in an index.
func (d definition) foreseen(c *store.Column, parts []tokens) bool {
	if slices.ContainsFunc(parts, func(part tokens) bool {
		return part[0][0] != '`' && part.has("KEY") && slices.Contains(d.mentioned(part.group()), c)
	}) ||
		slices.ContainsFunc(d.Checks, func(check *store.Check) bool { return !predictable(check) && slices.Contains(check.Columns, c) }) {
		return false
	}
	switch c.Type.Kind {
	case value.Int, value.Date, value.Timestamp, value.Enum:
		return true
	case value.Decimal:
		return !strings.HasSuffix(c.FullType, " unsigned")
	case value.Float:
		return c.FullType == c.BaseType
	case value.Text:
		return charsetOf(c.Collation) == "utf8mb4"
	}
	return false
}
