package store

import (
	"errors"
	"regexp"
	"strings"

	"github.com/rowdock/rowdock/internal/record"
)

// A store's errors say what the caller should do. A *Refusal is a record's
// fault; a Transient calls for another try; ErrSchemaChanged for a new look at
// the catalog. Anything else stops the work.

// Transient is an outage or a conflict that another transaction may not meet.
// From Commit it means that the outcome is unknown.
type Transient struct{ Err error }

func (t Transient) Error() string { return t.Err.Error() }
func (t Transient) Unwrap() error { return t.Err }

// IsTransient reports whether err calls for another try.
func IsTransient(err error) bool {
	_, ok := errors.AsType[Transient](err)
	return ok
}

// ErrSchemaChanged means that a table may no longer be as it was described.
var ErrSchemaChanged = errors.New("the table's definition changed")

// MaxChanges bounds the restarts for a table that is blamed for an error but does not change.
const MaxChanges = 20

func refusal(code, cause string, columns []*Column) Refusal {
	return Refusal{Fault: record.Fault{Code: code, Column: Names(columns), Cause: cause}, Columns: columns, Row: NoRow}
}

// Refusal is what every store says of a row that clashes in k.
func (k *Key) Refusal() Refusal {
	what := Names(k.Columns)
	if k.Irregular || what == "" {
		what = k.Names[0]
	}
	return refusal(record.Duplicate, "duplicate key ("+what+")", k.Columns)
}

// Refusal is what every store says of a row that fails c.
func (c *Check) Refusal() Refusal {
	return refusal(record.Check, "check "+c.Name+" failed", c.Columns)
}

// Refusal is what every store says of a row whose parent is missing.
func (r *Reference) Refusal() Refusal {
	return refusal(record.ForeignKey, "no row in "+r.Parent.Table+" for ("+Names(r.Columns)+")", r.Columns)
}

// NullRefusal is what is said of a row without a value that a column needs.
func NullRefusal(column string) Refusal {
	return Refusal{Row: NoRow, Fault: record.Fault{
		Code: record.NotNull, Column: column, Cause: column + " has no value", Message: column + ": a value is required",
	}}
}

var particulars = regexp.MustCompile(`"[^"]*"|'[^']*'|\b\d[\w.:-]*`)

// Refused makes a refusal of the database's own words. Its cause is those
// words without the values in them, so that like refusals are counted together.
func Refused(code, column, prefix, words string) Refusal {
	first, _, _ := strings.Cut(words, "\n")
	return Refusal{Row: NoRow, Fault: record.Fault{
		Code: code, Column: column, Cause: prefix + particulars.ReplaceAllString(first, "…"), Message: prefix + words,
	}}
}

// TriggerRefusal is what is said of a row for which a trigger raised an error.
func TriggerRefusal(words string) Refusal {
	return Refused("trigger", "", "refused by a trigger: ", words)
}
