// Package value holds column types and turns text into values, once for all
// formats and stores. A value is converted exactly or refused with a Fault.
package value

// Kind is a family of column types that share one representation.
type Kind uint8

// The kinds, each with the part of a Value that holds it.
const (
	Text      Kind = iota // Bytes
	Bool                  // Int: 0 or 1
	Int                   // Int
	Float                 // Float
	Decimal               // Bytes: plain digits with an optional sign and point, or NaN
	Bytes                 // Bytes
	Date                  // Int: days since 1970
	Time                  // Int: microseconds since midnight
	Timestamp             // Int: microseconds since 1970 on the wall clock
	Instant               // Int: microseconds since 1970 in UTC
	UUID                  // Bytes: sixteen
	JSON                  // Bytes
	Enum                  // Bytes: the label
	Array                 // Bytes: an SQL array literal
	Any                   // Bytes and IsNumber: a column that takes text and numbers alike
	Other                 // Bytes: text that only the database can read
)

var kindNames = [...]string{
	"text", "boolean", "integer", "float", "decimal", "bytes", "date", "time",
	"timestamp", "timestamptz", "uuid", "json", "enum", "array", "any", "other",
}

func (k Kind) String() string { return kindNames[k] }

// Type is what a column accepts. The zero Type is text of any length.
type Type struct {
	Kind Kind

	Bits     int // Int and Float: the width; 0 means 64
	Length   int // Text: most characters; 0 means no limit
	MaxBytes int // Text and Bytes: most bytes; 0 means no limit

	// Decimal: Precision digits in all, Scale of them after the point, unless
	// Precision is 0. Times: Scale digits of a second, up to nine.
	Precision, Scale int

	Labels []string // Enum
	Elem   *Type    // Array

	NonFinite bool // NaN and infinities are values
	ViaFloat  bool // what looks like a number is kept as an int64 or a float64
	Parsed    bool // JSON is kept parsed, so a repeated key or a NUL would not survive
	Truths    bool // Int: true and false stand for 1 and 0
	Vast      bool // a guessed Decimal: some value is not finite, or outgrows 35 digits before the point or 30 after

	// Vet, if set, refuses values of the kind that the database would not store unchanged.
	Vet func(Value) *Fault `json:"-"`
}

// Numeric reports whether values of the type can be added.
func (t Type) Numeric() bool { return t.Kind == Int || t.Kind == Float || t.Kind == Decimal }

// Counted reports whether values of the type are held as integers, in their own order.
func (t Type) Counted() bool {
	return t.Kind == Int || t.Kind == Date || t.Kind == Timestamp || t.Kind == Instant
}

// Form is how a format spelled a field.
type Form uint8

// Bare and Quoted come from formats in which everything is text. The others
// come from formats with types of their own, and are never reinterpreted.
const (
	Bare    Form = iota // unquoted text; empty means NULL
	Quoted              // quoted text; empty means NULL in all but text columns
	Nothing             // the format's own null
	String
	Number  // in JSON's spelling
	Boolean // true or false
	Object  // as JSON text
	List    // as JSON text
	Binary  // raw bytes
)

// Untyped reports whether the field is text that may stand for any type.
func (f Form) Untyped() bool { return f <= Quoted }
