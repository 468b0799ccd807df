package record

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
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
	Truncated  = "oversized" // only the start of the record is kept
	NotNull    = "not_null"
	Duplicate  = "duplicate_key"
	MissingKey = "missing_key"
	ForeignKey = "foreign_key"
	Check      = "check"
	ExtraField = "extra_field"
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

// AddOversized adds the reject of a record at Data[at:] that is longer than
// limit. Only its start is kept.
func (b *Batch) AddOversized(line int64, at, limit int) {
	kept := min(limit, 64<<10)
	b.DropFields()
	b.Add(line, at, at+kept, &Fault{
		Code:  Truncated,
		Cause: "the record is too large",
		Message: "the record is longer than " + Size(limit) + ", and only its first " + Size(kept) +
			" are kept here; load it by itself with a higher --max-record-size",
	})
}

// TooManyFields makes the fault of a record with more than MaxNames fields.
func TooManyFields() *Fault { return Unreadable("too many fields", "the limit is %d", MaxNames) }

// Size shows a number of bytes in a message.
func Size(bytes int) string { return humanize.IBytes(uint64(bytes)) }
