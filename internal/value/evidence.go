package value

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

// Evidence gathers what a column's fields show of its type and its spelling.
// It follows two readings at once: point and day-first, comma and month-first.
type Evidence struct {
	Spelling Spelling // as far as it was given; Settle completes it
	Target   *Type    // of the column, if that is not to be guessed
	Dated    bool     // a date format was given for this very column, so its numbers are dates

	guess         guess
	ruledOut      [2]kinds
	marks, orders votes
	unplain       bool     // a number that only a settled mark reads
	shortYear     sighting // the first of each
	missing       sighting
	amount        sighting // with a currency sign
	word          sighting // that is no number or date in any spelling
	typed, others int      // how many values some type but text holds, and how many none
	booked        int      // negatives such as (5) and 5-, which are more likely codes if there is nothing else
	groupedOnly   int      // the length of all values, while all are like 192.168.100.200; else -1
	doubt         *Doubt
}

// votes counts the values that only the first reading fits, only the second, and both with different results.
type votes [3]sighting

const either = 2

type sighting struct {
	count int
	line  int64 // and text, of the first
	text  string
}

func (s *sighting) add(text []byte, line int64) {
	if s.count++; s.count == 1 {
		s.line, s.text = line, string(text[:min(len(text), 60)])
	}
}

// Doubt says why a column's values cannot be read as numbers or dates.
type Doubt struct {
	Line   int64
	Reason string
}

func (s sighting) doubt(phrase string) *Doubt {
	return &Doubt{s.line, strconv.Quote(s.text) + " " + phrase}
}

const mixedMarks, mixedOrders = "decimal marks; choose one with --decimal", "orders of day and month; choose one with --date-format"

func (s sighting) against(other sighting, conflict string) *Doubt {
	return s.doubt(fmt.Sprintf("and %q on line %d have different %s", other.text, other.line, conflict))
}

var (
	numberKinds = only(Int, Float, Decimal, modest)
	dateKinds   = only(Date, Timestamp, Instant)
)

// plainlyText is by how many a column's texts must outnumber its other values for the rest not to be looked at.
const plainlyText = 100

// See takes one more field of the column.
func (e *Evidence) See(text []byte, form Form, line int64) {
	if form.Untyped() {
		text = trim(text)
	}
	if e.Spelling.Elements {
		e.Spelling.seeLists(text, form)
	}
	if e.Spelling.MeansNull(text, form) || !e.guess.note(text, form) || e.Target == nil && e.others > e.typed+plainlyText {
		return
	}
	var m moment
	plain := holders(text, form)
	ways := [2]kinds{plain, plain}
	switch point := bytes.IndexByte(text, '.'); {
	case e.Dated && m.scanTyped(text, e.Spelling, otherOrder) == nil:
		ways = [2]kinds{m.holders(), m.holders()}
	case form > String || plain&^numberKinds != 0 || plain != 0 && point < 0:
		e.groupedOnly = -1
	case plain != 0 && !mayGroup(text, point):
		e.marks[0].add(text, line)
		ways[1], e.groupedOnly = 0, -1
	case standsForNothing(text):
		e.missing.add(text, line)
		return
	default:
		if ways = e.seeDate(text, line); ways == [2]kinds{} {
			if ways = e.seeNumber(text, line); form == String {
				ways = [2]kinds{}
			}
		}
	}
	e.ruledOut[0] |= ^ways[0]
	e.ruledOut[1] |= ^ways[1]
	if ways != [2]kinds{} {
		e.typed++
	} else if e.others++; e.Target == nil && !LooksTyped(text) {
		e.word.add(text, line)
	}
}

func (v *votes) add(fits [2]bool, same bool, text []byte, line int64) {
	switch {
	case fits[0] && fits[1] && !same:
		v[either].add(text, line)
	case fits[0] && !fits[1]:
		v[0].add(text, line)
	case fits[1] && !fits[0]:
		v[1].add(text, line)
	}
}

func (e *Evidence) seeNumber(text []byte, line int64) (ways [2]kinds) {
	n, ok := scanNumeral(text)
	if !ok {
		return ways
	}
	var space [96]byte
	point, comma := n.readings(space[:0])
	if point == nil && comma == nil {
		return ways
	}
	e.marks.add([2]bool{point != nil, comma != nil}, bytes.Equal(point, comma), text, line)
	_, plain := scanNumber(text)
	e.unplain = e.unplain || !plain

	if (bytes.Count(text, []byte(".")) > 1 || bytes.Contains(text, []byte(" "))) && bytes.IndexByte(comma, '.') < 0 && comma != nil &&
		(e.groupedOnly == 0 || e.groupedOnly == len(text)) {
		e.groupedOnly = len(text)
	} else {
		e.groupedOnly = -1
	}
	if last := text[len(text)-1]; last == ')' || last == '-' {
		e.booked++
	}
	if n.currency != 0 {
		e.amount.add(text, line)
		e.Spelling.Currency = cmp.Or(e.Spelling.Currency, string(n.currency))
	}
	if n.currency != 0 || text[0] == '+' { // a new column would lose the sign
		return ways
	}
	for i, spelled := range [...][]byte{point, comma} {
		if spelled != nil {
			ways[i] = holders(spelled, Bare)
		}
	}
	return ways
}

func (e *Evidence) seeDate(text []byte, line int64) (ways [2]kinds) {
	var moments [2]moment
	if m := &moments[0]; len(text) >= len("00:00:00") && text[5] == ':' && m.scanClock(text) && !m.zoned && m.nanos%1000 == 0 {
		return [2]kinds{only(Time), only(Time)}
	}
	d, ok := scanCalendarDate(text)
	if !ok {
		return ways
	}
	orders := [2]DateOrder{DayFirst, MonthFirst}
	if e.Spelling.Dates == YearFirst {
		orders = [2]DateOrder{YearFirst, YearFirst}
	}
	var fits [2]bool
	for i, order := range orders {
		if moments[i], fits[i] = d.in(order); fits[i] {
			ways[i] = moments[i].holders()
		}
	}
	if !d.shortYear() {
		e.orders.add(fits, moments[0] == moments[1], text, line)
	} else if _, yearFirst := d.in(YearFirst); !e.Spelling.ShortYears && (fits[0] || fits[1] || yearFirst) {
		e.shortYear.add(text, line)
		return [2]kinds{dateKinds, dateKinds}
	}
	return ways
}

// Needed reports whether the column's values cannot be read without the spelling that Settle found.
func (e *Evidence) Needed() bool {
	s := &e.Spelling
	return s.Lists != nil || s.Dates != "" && e.may(dateKinds) && e.orders != votes{} ||
		s.Decimal != "" && e.may(numberKinds) && (e.unplain || e.marks[either].count > 0 && (s.Semicolons || s.Decimal == DecimalComma))
}

// Misread returns a doubt if a value before the line, taken as it looked, is not what Settle makes of it.
func (e *Evidence) Misread(before int64) *Doubt {
	if first := e.marks[either]; e.Spelling.Decimal == DecimalComma && first.count > 0 && first.line < before {
		return first.doubt("was loaded with a decimal point, but later values have a decimal comma; " +
			"go on with --decimal point, or remove the rows and load the file with --decimal comma and a --run-key")
	}
	return nil
}

// may reports whether the column is, or may become, of one of the kinds.
func (e *Evidence) may(set kinds) bool {
	if e.Target != nil {
		return only(e.Target.Kind)&set != 0
	}
	return set&^(e.ruledOut[0]&e.ruledOut[1]) != 0 && e.groupedOnly <= 0
}

// Settle completes the spelling of each column of a file: from its own values,
// or failing that from the columns beside it, if they agree.
func Settle(columns []*Evidence) {
	var marks, orders [2]int
	for _, e := range columns {
		for i := range 2 {
			if e.may(numberKinds) {
				marks[i] += e.marks[i].count
			}
			if e.may(dateKinds) {
				orders[i] += e.orders[i].count
			}
		}
	}
	for _, e := range columns {
		if s := &e.Spelling; s.Decimal == "" && e.may(numberKinds) {
			beside := marks
			if !e.unplain && !s.Semicolons { // 1.234 has its usual meaning, unless other columns cast doubt on it
				beside[0]++
			}
			var side int
			if side, e.doubt = e.marks.decide(beside, unsettledMark, mixedMarks); e.doubt == nil {
				s.Decimal = [...]DecimalMark{DecimalPoint, DecimalComma}[max(side, 0)]
			}
		}
		if s := &e.Spelling; s.Dates == "" && e.may(dateKinds) && e.guess.seen && e.doubt == nil {
			var side int
			if side, e.doubt = e.orders.decide(orders, unsettledOrder, mixedOrders); side >= 0 {
				s.Dates = [...]DateOrder{DayFirst, MonthFirst}[side]
			}
			if e.doubt == nil && e.shortYear.count > 0 && (side < 0 || e.Target == nil) {
				e.doubt = e.shortYear.doubt(noCentury.Phrase + " dmy, mdy or ymd")
			}
		}
	}
}

// decide returns the reading that the votes show, or -1 if none matters or there is doubt.
func (v *votes) decide(beside [2]int, open *Fault, conflict string) (side int, doubt *Doubt) {
	if v[1].count > v[0].count {
		side = 1
	}
	most, least := v[side], v[1-side]
	switch {
	case least.count > 0 && (v[either].count > 0 || least.count == most.count):
		return -1, least.against(most, conflict)
	case most.count > 0: // values of the other reading are rejects, and none can be misread
		return side, nil
	case v[either].count == 0:
		return -1, nil
	case beside[0] > 0 && beside[1] == 0:
		return 0, nil
	case beside[1] > 0 && beside[0] == 0:
		return 1, nil
	}
	return -1, v[either].doubt(open.Phrase)
}

// Type returns the column's type once Settle has run. With a doubt, a new
// column is text, and one that has a Target cannot be read.
func (e *Evidence) Type() (Type, *Doubt) {
	if e.Target != nil {
		return *e.Target, e.doubt
	}
	if e.Spelling.Elements && e.guess.nested {
		return Type{Kind: JSON}, nil
	}
	marks, orders := e.ruledOut[0], e.ruledOut[0]
	if e.Spelling.Decimal == DecimalComma {
		marks = e.ruledOut[1]
	}
	if e.Spelling.Dates == MonthFirst {
		orders = e.ruledOut[1]
	}
	if e.groupedOnly > 0 && e.Spelling.Decimal == "" || e.booked == e.typed {
		marks = numberKinds
	}
	g := e.guess
	g.ruledOut = marks&numberKinds | orders&^numberKinds
	switch t := g.Type(); {
	case e.doubt != nil:
		return Type{}, e.doubt
	case t.Kind == Text:
		return t, e.whyText()
	case e.missing.count == 0 || t.Kind == JSON:
		return t, nil
	case e.ruledOut == [2]kinds{}:
		return Type{}, nil
	}
	return Type{}, e.missing.doubt("is not a value like the others; if it means no value, name it with --null")
}

// whyText explains a column of text that a person would take for one of numbers or dates.
func (e *Evidence) whyText() *Doubt {
	switch {
	case e.word.count > 0 && e.typed > 2*e.others:
		return e.word.doubt("is not a value like the others; to have such records rejected, give the column a --type")
	case e.word.count > 0:
		return nil
	case e.amount.count > 0:
		return e.amount.doubt("has a currency sign; to store the number alone, give the column a --type")
	case e.marks[0].count > 0 && e.marks[1].count > 0 && e.others == 0:
		return e.marks[1].against(e.marks[0], mixedMarks+" and give the column a --type")
	case e.orders[0].count > 0 && e.orders[1].count > 0:
		return e.orders[1].against(e.orders[0], mixedOrders+" and give the column a --type")
	}
	return nil
}
