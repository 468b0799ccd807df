package value

// Fault says why text is not a value of a type.
type Fault struct {
	Code   string // stable, for programs
	Phrase string // completes a sentence about the value: "is not a whole number"
}

// OutOfRange is the fault of a value that is too large or too small for its column.
func OutOfRange() *Fault { return outOfRange }

func wrongType(what string) *Fault { return &Fault{"type", "is not " + what} }

var (
	notBool      = wrongType("true or false")
	notWhole     = wrongType("a whole number")
	notNumber    = wrongType("a number")
	notDate      = wrongType("a date")
	notTime      = wrongType("a time of day")
	uncounted    = &Fault{notDate.Code, "is a number, not a date; if it counts days or seconds, give --date-format excel or unix"}
	notTimestamp = wrongType("a date and time")
	notUUID      = wrongType("a UUID")
	notJSON      = wrongType("valid JSON")
	notArray     = wrongType("an array")
	notHex       = wrongType("valid hexadecimal")
	notLabel     = wrongType("one of the column's allowed values")

	hasTime     = &Fault{"type", "has a time of day, which a date column would lose"}
	skippedTime = &Fault{"type", "is a time that the clocks skipped in the given --timezone"}
	repeatsKey  = &Fault{"type", "repeats a key, of which the column would keep only one"}
	outOfRange  = &Fault{"range", "is out of the column's range"}
	losesDigits = &Fault{"range", "would be changed by the column, which keeps numbers as floats; make it TEXT"}
	hasNUL      = &Fault{"encoding", "contains a NUL character"}
	notUTF8     = &Fault{"encoding", "is not valid UTF-8; name the file's encoding with --encoding"}
)
