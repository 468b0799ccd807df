package value

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// calendarDate is a date as people write it, before its order is known.
type calendarDate struct {
	parts  [3]int64
	digits [3]int // 0 for a month's name
	clock  []byte // what follows it
}

func countLetters(b []byte) int {
	for i, c := range b {
		if (c|0x20)-'a' > 25 {
			return i
		}
	}
	return len(b)
}

func digitsValue(b []byte) int64 {
	n, _ := smallInt(b)
	return n
}

var monthNames, dayNames = strings.Fields("january february march april may june july august september october november december"),
	strings.Fields("monday tuesday wednesday thursday friday saturday sunday")

// named returns the place, from 1, of the name that word is or abbreviates, or 0.
func named(word []byte, names []string) int64 {
	return int64(1 + slices.IndexFunc(names, func(name string) bool {
		return len(word) >= 3 && len(word) <= len(name) && isWord(word, name[:len(word)])
	}))
}

func scanCalendarDate(b []byte) (d calendarDate, ok bool) {
	if n := countLetters(b); named(b[:n], dayNames) > 0 {
		b = bytes.TrimLeft(b[n:], "., ")
	}
	var marks [2][]byte
	months := 0
	for i := range d.parts {
		if i > 0 {
			rest := bytes.TrimLeft(b, "/.-, ")
			marks[i-1], b = b[:len(b)-len(rest)], rest
		}
		n := countDigits(b)
		if n == 0 {
			n = countLetters(b)
			if d.parts[i] = named(b[:n], monthNames); d.parts[i] == 0 || i == 2 {
				return d, false
			}
			months++
		} else if d.parts[i], d.digits[i] = digitsValue(b[:n]), n; n == 3 || n > 4 {
			return d, false
		} else if suffix := b[n:min(n+2, len(b))]; isWord(suffix, "st") || isWord(suffix, "nd") || isWord(suffix, "rd") || isWord(suffix, "th") {
			n += 2
		}
		b = b[n:]
	}
	d.clock = b
	if months == 0 {
		mark := bytes.TrimSpace(marks[0])
		return d, len(mark) == 1 && mark[0] != ',' && bytes.Equal(marks[0], marks[1])
	}
	return d, months == 1
}

// scanCompactDate reads 20250704, and with an order that was given 04072025 too.
func scanCompactDate(b []byte, order DateOrder) (d calendarDate, ok bool) {
	switch n := countDigits(b); {
	case n == 8 && (order == DayFirst || order == MonthFirst) && (pair(b, 4) == 19 || pair(b, 4) == 20):
		d.digits = [3]int{2, 2, 4}
	case (n == 8 || n == 14) && (pair(b, 0) == 19 || pair(b, 0) == 20):
		d.digits = [3]int{4, 2, 2}
	default:
		return d, false
	}
	for i, n := range d.digits {
		d.parts[i], b = digitsValue(b[:n]), b[n:]
	}
	if t := bytes.TrimPrefix(b, []byte("T")); countDigits(t) == 6 {
		b = append([]byte{' ', t[0], t[1], ':', t[2], t[3], ':'}, t[4:]...)
	}
	d.clock = b
	return d, true
}

// shortYear reports whether the date leaves out its century.
func (d *calendarDate) shortYear() bool { return d.digits[0] != 4 && d.digits[2] != 4 }

// in reads the date in an order, unless its own spelling shows one.
func (d *calendarDate) in(order DateOrder) (m moment, ok bool) {
	year, month, day := 2, 1, 0
	switch {
	case d.digits[0] == 4, order == YearFirst && d.shortYear():
		year, day = 0, 2
	case d.digits[0] == 0, d.digits[1] != 0 && order == MonthFirst:
		month, day = 0, 1
	case d.digits[1] != 0 && order != DayFirst:
		return m, false
	}
	y := d.parts[year]
	if d.digits[year] == 2 {
		if y += 1900; y < 1969 { // as POSIX has it
			y += 100
		}
	} else if d.digits[year] != 4 {
		return m, false
	}
	if d.digits[day] == 0 || d.digits[day] > 2 || d.digits[month] > 2 || !m.setDate(y, d.parts[month], d.parts[day]) {
		return m, false
	}
	clock := bytes.TrimPrefix(bytes.TrimLeft(d.clock, " ,T"), []byte("at "))
	return m, len(d.clock) == 0 || len(clock) < len(d.clock) && m.scanTypedClock(clock)
}

// scanTypedClock reads 9:05, 9:05:30 pm and 9 AM, each with an optional offset.
func (m *moment) scanTypedClock(b []byte) bool {
	hourDigits := countDigits(b)
	if hourDigits == 0 || hourDigits > 2 {
		return false
	}
	hour, rest := digitsValue(b[:hourDigits]), bytes.TrimLeft(b[hourDigits:], "0123456789:.,")
	minutes := b[hourDigits : len(b)-len(rest)]
	rest = bytes.TrimLeft(rest, " \u00a0\u202f")
	for i, half := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if len(rest) >= len(half) && isWord(rest[:len(half)], half) {
			if hour < 1 || hour > 12 {
				return false
			}
			if hour, rest = hour%12+int64(i%2)*12, rest[len(half):]; len(minutes) == 0 {
				minutes = []byte(":00")
			}
			break
		}
	}
	if rest = trim(rest); len(rest) > 3 && (isWord(rest[:3], "utc") || isWord(rest[:3], "gmt")) {
		rest = rest[3:]
	}
	var space [48]byte
	return m.scanClock(append(append(appendPair(space[:0], int(hour)), minutes...), rest...))
}

// scanTyped reads a date that is not in ISO 8601's usual spelling.
func (m *moment) scanTyped(text []byte, s Spelling, otherwise *Fault) *Fault {
	if n, ok := scanNumber(text); ok && s.Dates.counted() {
		if !m.setCount(n, s.Dates) {
			return outOfRange
		}
		return nil
	}
	d, ok := scanCalendarDate(text)
	if !ok {
		if d, ok = scanCompactDate(text, s.Dates); !ok {
			return orMissing(text, otherwise)
		}
	}
	if !d.shortYear() || s.ShortYears {
		if *m, ok = d.in(s.Dates); ok {
			return nil
		}
	}
	one, dayFirst := d.in(DayFirst)
	other, monthFirst := d.in(MonthFirst)
	_, yearFirst := d.in(YearFirst)
	switch {
	case !dayFirst && !monthFirst && !yearFirst:
		return otherwise
	case dayFirst && one == other && !d.shortYear():
		*m = one
		return nil
	case s.Dates == "":
		return unsettledOrder
	case d.shortYear() && !s.ShortYears:
		return noCentury
	}
	return otherOrder
}

// setCount reads a number of days, seconds or milliseconds.
func (m *moment) setCount(n number, unit DateOrder) bool {
	n.exponent += map[DateOrder]int{ExcelDays: 11, UnixSeconds: 6, UnixMillis: 3}[unit]
	if n.point() > 20 || n.point() < -maxExponent {
		return false
	}
	digits, _ := n.appendRounded(nil, 0)
	count, ok := smallInt(digits)
	t := time.UnixMicro(count)
	if m.zoned = unit != ExcelDays; !m.zoned {
		t = ExcelTime(float64(count)/1e11, false)
	}
	t = t.UTC()
	m.seconds, m.nanos = int64(t.Hour()*3600+t.Minute()*60+t.Second()), int64(t.Nanosecond())
	m.timed = m.zoned || m.seconds+m.nanos > 0
	return ok && m.setDate(int64(t.Year()), int64(t.Month()), int64(t.Day()))
}

// ExcelTime converts a spreadsheet's count of days, to the millisecond.
func ExcelTime(days float64, from1904 bool) time.Time {
	const from1900To1970, from1904To1970 = 25569, 24107
	switch {
	case from1904:
		days -= from1904To1970
	case days < 60: // before the 29 February 1900 that Excel believes in
		days -= from1900To1970 - 1
	default:
		days -= from1900To1970
	}
	return time.UnixMicro(int64(days * secondsPerDay * microsPerSecond)).Round(time.Millisecond).UTC()
}

// scanTyped completes what moment.scan could not read, or gives an infinite value.
func (p *Parser) scanTyped(m *moment, text []byte, otherwise *Fault) (v Value, fault *Fault) {
	if v, fault = p.infinite(text, otherwise); fault == nil {
		return v, nil
	}
	*m = moment{}
	if fault = m.scanTyped(text, p.reading.Spelling, otherwise); fault == otherwise && p.reading.Dates == "" {
		if _, isNumber := scanNumber(text); isNumber {
			fault = uncounted
		}
	}
	return Value{}, fault
}
