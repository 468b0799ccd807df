package record

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// Fault says why a record is rejected or skipped.
type Fault struct {
	Code    string // stable, for programs
	Column  string // at fault, if there is one
	Cause   string // the same for all records that fail alike: "qty is not a whole number"
	Message string // about this record: `qty: "many" is not a whole number`
}

// Codes that more than one package gives or looks for.
const (
	Malformed  = "malformed"
	NotNull    = "not_null"
	Duplicate  = "duplicate_key"
	MissingKey = "missing_key"
	ForeignKey = "foreign_key"
	Check      = "check"
)

// Unreadable makes the fault of a record that does not parse.
func Unreadable(cause, detail string, args ...any) *Fault {
	return &Fault{Code: Malformed, Cause: cause, Message: cause + ": " + fmt.Sprintf(detail, args...)}
}

// Quote shows users' text in a message: quoted, escaped and cut short.
func Quote(text []byte) string {
	end := min(len(text), 60)
	if end == len(text) {
		return strconv.Quote(string(text))
	}
	for end > 56 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + "…"
}
