package sqlite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/value"
)

var (
	modifiers = regexp.MustCompile(`\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)`)
	integers  = regexp.MustCompile(`\b(TINY|SMALL|MEDIUM|BIG)?INT(EGER|\d+)?\b`)
)

// declaredType says what a column means by its declared type. SQLite itself
// takes almost anything, and converts it by the column's affinity, so all
// checking is done before a value gets there.
func declaredType(declared string, strict bool) value.Type {
	declared = strings.ToUpper(declared)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	var size, scale int
	digits := 9 // of a second
	if m := modifiers.FindStringSubmatch(declared); m != nil {
		size, _ = strconv.Atoi(m[1])
		scale, _ = strconv.Atoi(m[2])
		digits = min(size, digits)
	}
	text := has("CHAR", "CLOB", "TEXT") && !has("INT")

	switch {
	case integers.MatchString(declared):
		return value.Type{Kind: value.Int}
	case has("JSON"):
		return value.Type{Kind: value.JSON, ViaFloat: !text}
	case text:
		return value.Type{Kind: value.Text, Length: size}
	case declared == "" || strict && declared == "ANY":
		return value.Type{Kind: value.Any}
	case has("BLOB"):
		return value.Type{Kind: value.Bytes}
	case has("REAL", "FLOA", "DOUB"):
		return value.Type{Kind: value.Float}
	case has("BOOL"):
		return value.Type{Kind: value.Bool}
	case has("TIMESTAMPTZ", "WITH TIME ZONE") && has("TIMESTAMP"):
		return value.Type{Kind: value.Instant, Scale: digits}
	case has("TIMESTAMP", "DATETIME"):
		return value.Type{Kind: value.Timestamp, Scale: digits}
	case has("DATE"):
		return value.Type{Kind: value.Date}
	case has("TIME"):
		return value.Type{Kind: value.Time, Scale: digits}
	case has("UUID", "GUID"):
		return value.Type{Kind: value.UUID}
	case has("DEC", "NUM", "MONEY"):
		return value.Type{Kind: value.Decimal, Precision: size, Scale: scale, ViaFloat: true}
	}
	return value.Type{Kind: value.Text, ViaFloat: true}
}
