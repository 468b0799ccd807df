package store

import (
	"slices"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/value"
)

// Select is a query that may hold any text, since its arguments have no marks.
type Select struct {
	Parts []string // the SQL before, between and after the arguments
	Args  []Arg
}

// Add appends SQL, and then arguments with commas between them.
func (q *Select) Add(sql string, args ...Arg) {
	if len(q.Parts) == 0 {
		q.Parts = []string{""}
	}
	q.Parts[len(q.Parts)-1] += sql
	for _, arg := range args {
		q.Parts, q.Args = append(q.Parts, ", "), append(q.Args, arg)
	}
	if len(args) > 0 {
		q.Parts[len(q.Parts)-1] = ""
	}
}

// Arg is an argument of a query.
type Arg struct {
	Kind  value.Kind
	Value value.Value
}

// Int makes a whole-number argument.
func Int(n int64) Arg { return Arg{value.Int, value.OfInt(n)} }

// Text makes a text argument.
func Text(s string) Arg { return Arg{value.Text, value.OfString(s)} }

// Instant makes an argument for a column that holds instants.
func Instant(t time.Time) Arg { return Arg{value.Instant, value.OfTime(t)} }

// Answer is what a query gave.
type Answer struct {
	Rows     []Row
	Affected int64 // rows that an INSERT, UPDATE or DELETE matched
}

// Row holds values as text that value.Parser reads. NULL is nil.
type Row [][]byte

// Int reads a whole number that the database has spelled. NULL is 0.
func (r Row) Int(i int) int64 {
	n, _ := strconv.ParseInt(string(r[i]), 10, 64)
	return n
}

// Clone returns a copy that can be kept.
func (r Row) Clone() Row {
	if len(r) == 0 {
		return nil
	}
	size := 0
	for _, text := range r {
		size += len(text)
	}
	clone, all := make(Row, len(r)), make([]byte, 0, size)
	for i, text := range r {
		if start := len(all); text != nil {
			all = append(all, text...)
			clone[i] = slices.Clip(all[start:])
		}
	}
	return clone
}

// SplitAtMarks cuts a Query's SQL at its first n marks that are not inside a quoted name or text.
func SplitAtMarks(sql string, n int) (parts []string) {
	var quote rune
	start := 0
	for i, c := range sql {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '?' && len(parts) < n:
			parts, start = append(parts, sql[start:i]), i+1
		}
	}
	return append(parts, sql[start:])
}
