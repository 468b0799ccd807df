package value

import (
	"fmt"
	"slices"
	"strings"
)

// Spelling is how one column's values are written, where there is more than
// one way. It is stored with a load, so that a retry reads alike.
type Spelling struct {
	Dates      DateOrder   `json:"dates,omitempty"`
	ShortYears bool        `json:"short_years,omitempty"` // 69 to 99 are in the 1900s, the others in the 2000s
	Decimal    DecimalMark `json:"decimal,omitempty"`
	Currency   string      `json:"currency,omitempty"` // the one sign that amounts may carry; any if empty
	Nulls      []string    `json:"nulls,omitempty"`    // words for no value, in formats that have no null of their own

	// Semicolons says that they separate the file's fields. 1.234 is then as
	// likely to have a thousands mark as a fraction, and so needs settling.
	Semicolons bool `json:"semicolons,omitempty"`

	// Elements says that the fields are XML elements, of which one may stand for a list.
	Elements bool     `json:"elements,omitempty"`
	Lists    []string `json:"lists,omitempty"` // the sorted paths at which they repeat; "" is the field itself
}

// Describe says how values of a kind are read, as far as that is settled.
func (s Spelling) Describe(k Kind) string {
	switch {
	case only(k)&numberKinds != 0:
		return map[DecimalMark]string{DecimalPoint: "with a decimal point", DecimalComma: "with a decimal comma"}[s.Decimal]
	case only(k)&dateKinds != 0:
		return map[DateOrder]string{DayFirst: "day first", MonthFirst: "month first"}[s.Dates]
	}
	return ""
}

// MeansNull reports whether a field is one of the words for no value.
func (s *Spelling) MeansNull(text []byte, form Form) bool {
	return form.Untyped() && slices.ContainsFunc(s.Nulls, func(word string) bool { return string(trim(text)) == word })
}

func withNulls(convert converter) converter {
	return func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault) {
		if p.reading.MeansNull(text, form) {
			return Null, nil
		}
		return convert(p, s, text, form)
	}
}

// DateOrder is how dates in digits are read. The empty order is not settled.
type DateOrder string

// The orders, and the units of dates that are counts.
const (
	DayFirst    DateOrder = "dmy"
	MonthFirst  DateOrder = "mdy"
	YearFirst   DateOrder = "ymd"
	ExcelDays   DateOrder = "excel"
	UnixSeconds DateOrder = "unix"
	UnixMillis  DateOrder = "unix-ms"
)

func (o DateOrder) counted() bool { return o == ExcelDays || o == UnixSeconds || o == UnixMillis }

// ParseDateOrder reads an order's name, or a pattern such as DD/MM/YYYY or %d.%m.%Y.
func ParseDateOrder(text string) (DateOrder, error) {
	order := DateOrder(strings.ToLower(text))
	if order.counted() {
		return order, nil
	}
	var letters []rune
	for _, r := range strings.NewReplacer("mon", "m", "%b", "m", "%e", "d").Replace(string(order)) {
		if 'a' <= r && r <= 'z' && len(letters) < 3 && !slices.Contains(letters, r) {
			letters = append(letters, r)
		}
	}
	if order = DateOrder(letters); order == DayFirst || order == MonthFirst || order == YearFirst {
		return order, nil
	}
	return "", fmt.Errorf("%q is not dmy, mdy, ymd, a pattern such as DD/MM/YYYY, excel, unix or unix-ms", text)
}

// DecimalMark is what comes before a number's fraction. The empty mark is not
// settled: it reads plain numbers, and those that either mark would read alike.
type DecimalMark string

// The marks.
const (
	DecimalPoint DecimalMark = "."
	DecimalComma DecimalMark = ","
)

// ParseDecimalMark reads a mark or its name.
func ParseDecimalMark(text string) (DecimalMark, error) {
	switch strings.ToLower(text) {
	case ".", "point", "dot":
		return DecimalPoint, nil
	case ",", "comma":
		return DecimalComma, nil
	}
	return "", fmt.Errorf("%q is neither point nor comma", text)
}

// Unsettled is the code of a fault that is not the record's: the value cannot
// be read until its column's spelling is known.
const Unsettled = "unsettled"

var (
	unsettledMark  = &Fault{Unsettled, "may have a decimal point or a decimal comma; say which with --decimal point or --decimal comma"}
	unsettledOrder = &Fault{Unsettled, "may be read in more than one way; give the order with --date-format dmy, mdy or ymd"}

	otherMark     = wrongType("a number with the column's decimal mark, which --decimal sets")
	otherOrder    = wrongType("a date in the column's order, which --date-format sets")
	otherCurrency = wrongType("in the currency of the column's other amounts")
	noCentury     = &Fault{"type", "has a year of two digits, which is read only with --date-format"}
	repeated      = &Fault{"type", "is several elements, and the column takes one value"}
)

// standsForNothing reports whether text is what a program or a person writes for a missing value.
func standsForNothing(text []byte) bool {
	if len(text) > 3 && text[0] == '#' && (text[len(text)-1] == '!' || text[len(text)-1] == '?') {
		return true // a spreadsheet's error
	}
	return slices.ContainsFunc(missingWords, func(word string) bool { return isWord(text, word) })
}

var missingWords = strings.Fields(`nan nat na n/a #n/a <na> null none nil \n - -- ?`)

// orMissing adds the way out to the fault of a word for a missing value.
func orMissing(text []byte, fault *Fault) *Fault {
	if !standsForNothing(text) {
		return fault
	}
	return &Fault{fault.Code, fault.Phrase + "; if it means no value, name it with --null"}
}

// LooksTyped reports whether text is a number, date or time in some spelling, and so no name.
func LooksTyped(text []byte) bool {
	if n, ok := scanNumeral(text); ok {
		if point, comma := n.readings(nil); point != nil || comma != nil {
			return true
		}
	}
	var m moment
	_, dated := scanCalendarDate(text)
	return dated || m.scanTypedClock(text)
}
