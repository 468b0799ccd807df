package mysql

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

var typeNames = map[value.Kind]string{
	value.Bool: "boolean", value.Int: "bigint", value.Float: "double", value.Decimal: "decimal(65,30)", value.Bytes: "longblob",
	value.Date: "date", value.Time: "time(6)", value.Timestamp: "datetime(6)", value.UUID: "char(36)",
	value.Instant: "datetime(6)",                  // timestamp ends in 2038
	value.JSON:    "longtext COMMENT " + jsonMark, // MySQL's json would round long numbers
}

// jsonMark is the comment by which a text column is known to hold JSON.
const jsonMark = "'JSON'"

func typeName(t value.Type) string {
	name, ok := typeNames[t.Kind]
	switch {
	case t.Kind == value.Bytes && t.Length > 0:
		return fmt.Sprintf("varbinary(%d)", t.Length)
	case t.Vast && t.ViaFloat:
		return "double"
	case ok && !t.Vast && (t.Kind != value.JSON || t.Length == 0):
		return name
	case t.Length > 0:
		return fmt.Sprintf("varchar(%d)", t.Length)
	}
	return "longtext"
}

// plainTypes are the types as they are without arguments.
var plainTypes = map[string]value.Type{
	"tinyint": {Kind: value.Int, Bits: 8}, "smallint": {Kind: value.Int, Bits: 16}, "mediumint": {Kind: value.Int, Bits: 24},
	"int": {Kind: value.Int, Bits: 32}, "bigint": {Kind: value.Int, Bits: 64}, "bit": {Kind: value.Int},
	"year":    {Kind: value.Int, Vet: between(1901, 2155)}, // the server would read 25 as 2025
	"decimal": {Kind: value.Decimal}, "float": {Kind: value.Float, Bits: 32}, "double": {Kind: value.Float},
	"char": {}, "varchar": {}, "set": {}, "enum": {},
	"tinytext": {MaxBytes: 1<<8 - 1}, "text": {MaxBytes: 1<<16 - 1}, "mediumtext": {MaxBytes: 1<<24 - 1}, "longtext": {},
	"binary": {Kind: value.Bytes}, "varbinary": {Kind: value.Bytes}, "longblob": {Kind: value.Bytes}, "geometry": {Kind: value.Bytes},
	"tinyblob": {Kind: value.Bytes, MaxBytes: 1<<8 - 1}, "blob": {Kind: value.Bytes, MaxBytes: 1<<16 - 1}, "mediumblob": {Kind: value.Bytes, MaxBytes: 1<<24 - 1},
	"date": {Kind: value.Date}, "time": {Kind: value.Time},
	"datetime":  {Kind: value.Timestamp, Vet: between(math.MinInt64, time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()-1)},
	"timestamp": {Kind: value.Instant, Vet: between(time.Second.Microseconds(), math.MaxUint32*time.Second.Microseconds())},
	"uuid":      {Kind: value.UUID},
	"json":      {Kind: value.JSON, Parsed: true, Vet: vetNumbers},
}

// valueType says what a column takes. args are the numbers or labels after the type's name.
func valueType(base string, args []string, unsigned bool, collation string) value.Type {
	t, known := plainTypes[base]
	var size, scale int
	if len(args) > 0 {
		size, _ = strconv.Atoi(args[0]) // those of an enum are no numbers, and not needed
		scale, _ = strconv.Atoi(args[len(args)-1])
	}
	switch base {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		if t.Truths = base == "tinyint" && size == 1; unsigned {
			return unsignedType(t.Bits, t.Truths)
		}
	case "bit":
		return unsignedType(size, size == 1)
	case "decimal":
		t.Precision, t.Scale = size, scale
	case "char", "varchar":
		t.Length = size
	case "binary":
		t.Vet = exactly(size)
	case "varbinary":
		t.MaxBytes = size
	case "time", "datetime", "timestamp":
		t.Scale = size
	case "tinytext", "text", "mediumtext":
		if !strings.HasPrefix(collation, "utf8") { // then only the server can count the bytes
			t.MaxBytes = 0
		}
	case "enum":
		t = value.Type{Kind: value.Enum, Labels: args}
	case "set":
		t.Vet = members(args)
	}
	// The catalog shows an emoji in a label as a question mark.
	if !known || slices.ContainsFunc(args, func(label string) bool { return strings.Contains(label, "?") }) {
		return value.Type{Kind: value.Other}
	}
	return t
}

func unsignedType(bits int, truths bool) value.Type {
	if bits < 64 {
		return value.Type{Kind: value.Int, Truths: truths, Vet: between(0, 1<<bits-1)}
	}
	notWhole := &value.Fault{Code: "type", Phrase: "is not a whole number"}
	return value.Type{Kind: value.Decimal, Vet: func(v value.Value) *value.Fault {
		whole, fraction, _ := bytes.Cut(v.Bytes(), []byte("."))
		if len(bytes.Trim(fraction, "0")) > 0 {
			return notWhole
		} else if _, err := strconv.ParseUint(string(whole), 10, 64); err != nil {
			return value.OutOfRange()
		}
		return nil
	}}
}

func between(least, most int64) func(value.Value) *value.Fault {
	return func(v value.Value) *value.Fault {
		return unless(least <= v.Int() && v.Int() <= most, value.OutOfRange())
	}
}

// exactly refuses what the server would pad with zeros.
func exactly(size int) func(value.Value) *value.Fault {
	fault := &value.Fault{Code: "length", Phrase: fmt.Sprintf(`is not %d bytes long; write bytes as \x and hexadecimal`, size)}
	return func(v value.Value) *value.Fault { return unless(len(v.Bytes()) == size, fault) }
}

// members refuses, among other things, a number, which the server would take for a set of bits.
func members(labels []string) func(value.Value) *value.Fault {
	fault := &value.Fault{Code: "type", Phrase: "is not a list of the column's allowed values"}
	stranger := func(member string) bool { return !slices.Contains(labels, member) }
	return func(v value.Value) *value.Fault {
		return unless(len(v.Bytes()) == 0 || !slices.ContainsFunc(strings.Split(string(v.Bytes()), ","), stranger), fault)
	}
}

var roundsNumber = &value.Fault{Code: "range", Phrase: "holds a number that a JSON column would round; make the column LONGTEXT"}

func vetNumbers(v value.Value) *value.Fault {
	return unless(value.NumbersSurviveFloat(v.Bytes()), roundsNumber)
}

func unless(ok bool, fault *value.Fault) *value.Fault {
	if ok {
		return nil
	}
	return fault
}

func charsetOf(collation string) string {
	charset, _, _ := strings.Cut(collation, "_")
	return charset
}

// carrier is the type in which JSON_TABLE holds a column's values. It must
// hold whatever Rowdock lets through, so that the column itself decides.
func carrier(c *store.Column) string {
	t, text := &c.Type, " CHARACTER SET utf8mb4"
	if charsetOf(c.Collation) == "utf8mb4" {
		text += " COLLATE " + c.Collation
	}
	switch {
	case c.BaseType == "bit" || c.BaseType == "bigint" && t.Kind == value.Decimal: // which may end in .0
		return "decimal(20,0)"
	case t.Kind == value.Float && t.Bits == 32 || c.BaseType == "double" && c.FullType != "double": // the latter has a range of its own
		return "double"
	case t.Kind == value.Decimal && t.Precision > 0: // it may be unsigned
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == value.Instant:
		return "datetime(6)"
	case t.Kind == value.Text && t.Length > 0 && t.Length <= dialect.MaxKey && c.FullType != "":
		return c.FullType + text
	case t.Kind == value.UUID && c.FullType != "":
		return "char(36)" + text
	case t.Numeric() || t.Kind == value.Bool || t.Kind == value.Date || t.Kind == value.Time || t.Kind == value.Timestamp:
		if c.FullType == "" {
			return typeName(*t)
		}
		return c.FullType
	}
	return "longtext" + text
}
