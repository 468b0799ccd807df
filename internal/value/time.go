package value

import (
	"math"
	"time"
)

const (
	secondsPerDay   = 24 * 60 * 60
	microsPerSecond = 1_000_000
)

// moment is a date, a time of day or both, as they were spelled.
type moment struct {
	days    int64 // since 1970
	seconds int64 // since midnight
	nanos   int64
	offset  int64 // seconds east of UTC
	timed   bool
	zoned   bool
}

// pair reads the two digits at b[i:], or returns a number too large for any field.
func pair(b []byte, i int) int64 {
	high, low := b[i]-'0', b[i+1]-'0'
	if high > 9 || low > 9 {
		return math.MaxInt32
	}
	return int64(high)*10 + int64(low)
}

// daysBefore holds the days before each month, and after the last, in a common year and in a leap year.
var daysBefore = [2][13]int64{
	{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365},
	{0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366},
}

// dayNumber counts from 1970.
func dayNumber(year, month, day int64) (days int64, exists bool) {
	if year < 1 || year > 9999 || month < 1 || month > 12 {
		return 0, false
	}
	const from1To1970 = 719162
	leapDays := func(years uint32) uint32 { return years/4 - years/100 + years/400 }
	past := leapDays(uint32(year - 1))
	before := &daysBefore[(leapDays(uint32(year))-past)&1]
	day += before[month-1]
	return (year-1)*365 + int64(past) + day - 1 - from1To1970, before[month-1] < day && day <= before[month]
}

// setDate reports whether the day exists.
func (m *moment) setDate(year, month, day int64) (exists bool) {
	m.days, exists = dayNumber(year, month, day)
	return exists
}

// scan reads an ISO 8601 date with an optional time and offset.
func (m *moment) scan(b []byte) bool {
	if len(b) < 10 || b[4] != '-' || b[7] != '-' || !m.setDate(pair(b, 0)*100+pair(b, 2), pair(b, 5), pair(b, 8)) {
		return false
	}
	if len(b) == 10 {
		return true
	}
	return (b[10] == ' ' || b[10]|0x20 == 't') && m.scanClock(b[11:])
}

func (m *moment) scanClock(b []byte) bool {
	if len(b) < 5 || b[2] != ':' {
		return false
	}
	hour, minute, second := pair(b, 0), pair(b, 3), int64(0)
	if b = b[5:]; len(b) >= 3 && b[0] == ':' {
		second, b = pair(b, 1), b[3:]
		if len(b) > 1 && (b[0] == '.' || b[0] == ',') {
			n := countDigits(b[1:])
			for i := range 9 {
				if m.nanos *= 10; i < n {
					m.nanos += int64(b[1+i] - '0')
				}
			}
			b = b[1+n:]
		}
	}
	m.seconds, m.timed = hour*3600+minute*60+second, true
	return hour < 24 && minute < 60 && second < 60 && (len(b) == 0 || m.scanOffset(b))
}

func (m *moment) scanOffset(b []byte) bool {
	m.zoned = true
	if b = trim(b); isWord(b, "z") || isWord(b, "utc") || isWord(b, "gmt") {
		return true
	}
	if len(b) < 3 || b[0] != '+' && b[0] != '-' {
		return false
	}
	var minute, second int64
	switch {
	case len(b) == 3:
	case len(b) == 5:
		minute = pair(b, 3)
	case len(b) == 6 && b[3] == ':':
		minute = pair(b, 4)
	case len(b) == 9 && b[3] == ':' && b[6] == ':':
		minute, second = pair(b, 4), pair(b, 7)
	default:
		return false
	}
	if m.offset = pair(b, 1)*3600 + minute*60 + second; b[0] == '-' {
		m.offset = -m.offset
	}
	return pair(b, 1) < 24 && minute < 60 && second < 60
}

var nanosPerDigit = [...]int64{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// at makes a value of seconds and nanos, rounded to the column's digits.
func (p *Parser) at(seconds, nanos int64) Value {
	if nanos != 0 {
		unit := nanosPerDigit[p.typ.Scale]
		nanos = (nanos + unit/2) / unit * unit
	}
	return Value{&marks[nanos%1000], seconds*microsPerSecond + nanos/1000}
}

// OfTime makes an Instant.
func OfTime(t time.Time) Value { return OfInt(t.UnixMicro()) }

// Time returns a Timestamp or an Instant, in UTC.
func (v Value) Time() time.Time {
	return time.UnixMicro(v.num).Add(time.Duration(v.nanos())).UTC()
}

func (p *Parser) infinite(text []byte, otherwise *Fault) (Value, *Fault) {
	f, ok := nonFinite(text)
	switch {
	case !ok || !p.typ.NonFinite || math.IsNaN(f):
		return Value{}, otherwise
	case f > 0:
		return OfInt(Future), nil
	}
	return OfInt(Past), nil
}

func (p *Parser) date(_ *Scratch, text []byte, _ Form) (Value, *Fault) {
	var m moment
	if !m.scan(text) {
		if v, fault := p.scanTyped(&m, text, notDate); fault != nil || v.Present() {
			return v, fault
		}
	}
	if m.seconds != 0 || m.nanos != 0 || m.offset != 0 {
		return Value{}, hasTime
	}
	return OfInt(m.days), nil
}

func (p *Parser) timeOfDay(_ *Scratch, text []byte, _ Form) (Value, *Fault) {
	var m moment
	if string(text) == "24:00:00" {
		return p.at(secondsPerDay, 0), nil
	}
	if !m.scanClock(text) {
		if m = (moment{}); !m.scanTypedClock(text) {
			return Value{}, orMissing(text, notTime)
		}
	}
	return p.at((m.seconds-m.offset+secondsPerDay)%secondsPerDay, m.nanos), nil
}

func (p *Parser) timestamp(_ *Scratch, text []byte, _ Form) (Value, *Fault) {
	var m moment
	if !m.scan(text) {
		if v, fault := p.scanTyped(&m, text, notTimestamp); fault != nil || v.Present() {
			return v, fault
		}
	}
	seconds := m.days*secondsPerDay + m.seconds - m.offset
	if !m.zoned && p.local {
		var exists bool
		if seconds, exists = instant(seconds, p.reading.Zone); !exists {
			return Value{}, skippedTime
		}
	}
	return p.at(seconds, m.nanos), nil
}

// instant finds the first moment at which the zone's clocks showed wall.
// time.Date would pick either of two, and invent one for a skipped time.
func instant(wall int64, zone *time.Location) (seconds int64, exists bool) {
	offsetAt := func(seconds int64) int64 {
		_, offset := time.Unix(seconds, 0).In(zone).Zone()
		return int64(offset)
	}
	for _, near := range [...]int64{wall - secondsPerDay, wall + secondsPerDay} {
		if offset := offsetAt(near); offsetAt(wall-offset) == offset {
			return wall - offset, true
		}
	}
	return 0, false
}
