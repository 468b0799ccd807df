package value

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"
)

// This file reads each kind's usual spelling, several bytes at a time and with few branches.

// usual converts a column's cells that are so spelled, and reports whether that was all of them.
type usual func(p *Parser, s *Scratch, c *Column) (all bool)

func usualOf(t *Type, r *Reading) usual {
	switch {
	case r.Nulls != nil || r.Elements:
	case t.Kind == Text && !t.ViaFloat:
		return usualTexts
	case t.Kind == Bool || t.Truths:
		return usualTruths
	case t.Kind == Int:
		return usualInts
	case t.Kind == Decimal && !r.doubtsPoints():
		return usualDecimals
	case t.Kind == Float && t.Bits != 32 && !r.doubtsPoints():
		return usualFloats
	case t.Kind == Date:
		return usualDates
	case t.Kind == Timestamp || t.Kind == Instant:
		return usualTimestamps
	case t.Kind == UUID:
		return usualUUIDs
	}
	return nil
}

func usualTexts(p *Parser, s *Scratch, c *Column) (all bool) {
	if !s.Verified {
		return false
	}
	all, most := true, min(cmp.Or(p.typ.Length, math.MaxInt), cmp.Or(p.typ.MaxBytes, math.MaxInt))
	for cell, text := range c.unparsed() {
		if len(text) > 0 && len(text) <= most {
			*cell = OfBytes(text)
		} else {
			all = false
		}
	}
	return all
}

const ones, highBits = 0x0101010101010101, 0x8080808080808080

var le = binary.LittleEndian

// word returns one to eight bytes, each XORed with less: the last highest, and zeros below the first.
func word(text []byte, less uint64) (w uint64, ok bool) {
	if uint(len(text)-1) >= 8 || cap(text) < 8 {
		return 0, false
	}
	return (le.Uint64(text[:8]) ^ less*ones) << (uint(-8*len(text)) & 63), true
}

// within reports whether no byte of w exceeds that of most, all of which are below 128.
func within(w, most uint64) bool { return (w+(0x7f*ones-most)|w)&highBits == 0 }

func usualTruths(_ *Parser, _ *Scratch, c *Column) (all bool) {
	spelled := [2]uint64{0x65736c6166 << 24, 0x65757274 << 32} // false, true
	all = true
	for cell, text := range c.unparsed() {
		truth := len("false") - len(text)
		if w, _ := word(text, 0); uint(truth) < 2 && w == spelled[truth] {
			*cell = OfInt(int64(truth))
		} else {
			all = false
		}
	}
	return all
}

func usualInts(p *Parser, _ *Scratch, c *Column) (all bool) {
	all, most := true, p.max
	for cell, text := range c.unparsed() {
		w, ok := word(text, '0')
		const alternate = 0xff000000ff
		twos := w*10 + w>>8
		if n := int64((twos&alternate*(100+1e6<<32) + twos>>16&alternate*(1+1e4<<32)) >> 32); ok && within(w, 9*ones) && n <= most {
			*cell = OfInt(n)
		} else if n, ok = smallInt(text); ok && n <= most && n >= -most {
			*cell = OfInt(n)
		} else {
			all = false
		}
	}
	return all
}

// shortDigits is how many digits every float64 keeps.
const shortDigits = 15

// scanShort reads a plain number of no more digits than that. It returns them as one
// number without a sign, and how many come before and after the point.
func scanShort(text []byte) (digits int64, whole, fraction int, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	whole = len(text)
	for i, c := range text {
		if c-'0' <= 9 {
			digits = digits*10 + int64(c-'0')
		} else if c == '.' && whole == len(text) {
			whole, fraction = i, len(text)-i-1
		} else {
			return 0, 0, 0, false
		}
	}
	return digits, whole, fraction, (whole == 1 || whole > 1 && text[0] != '0') && whole != len(text)-1 && len(text) <= shortDigits
}

// ShortFloat returns the float nearest to such a number, which one division gives.
func ShortFloat(text []byte) (f float64, ok bool) {
	digits, _, fraction, ok := scanShort(text)
	if f = float64(digits) / math.Pow10(fraction); ok && text[0] == '-' {
		f = -f
	}
	return f, ok
}

func usualFloats(_ *Parser, _ *Scratch, c *Column) (all bool) {
	all = true
	for cell, text := range c.unparsed() {
		if f, ok := ShortFloat(text); ok {
			*cell = OfFloat(f)
		} else {
			all = false
		}
	}
	return all
}

// usualDecimals takes those that need no rounding.
func usualDecimals(p *Parser, _ *Scratch, c *Column) (all bool) {
	all, mostWhole, mostFraction := true, shortDigits, shortDigits
	if t := &p.typ; t.Precision > 0 {
		mostWhole, mostFraction = t.Precision-t.Scale, t.Scale
	}
	for cell, text := range c.unparsed() {
		if _, whole, fraction, ok := scanShort(text); ok && whole <= mostWhole && fraction <= mostFraction {
			*cell = OfBytes(text)
		} else {
			all = false
		}
	}
	return all
}

const pairDigits = 0x0101000101000101

// pairsFrame is 00:00:00, with mark in place of the colons.
func pairsFrame(mark uint64) uint64 { return '0'*pairDigits + mark*(ones-pairDigits) }

// pairs reads eight bytes such as 12:34:56.
func pairs(text []byte, mark uint64) (first, second, third int64, ok bool) {
	w := le.Uint64(text) ^ pairsFrame(mark)
	twos := w*10 + w>>8
	return int64(twos & 0xff), int64(twos >> 24 & 0xff), int64(twos >> 48 & 0xff), within(w, 9*pairDigits)
}

// isoDay reads the ten bytes of an ISO 8601 date.
func isoDay(text []byte) (days int64, ok bool) {
	year, month, day, ok := pairs(text[2:10], '-')
	days, exists := dayNumber(pair(text, 0)*100+year, month, day)
	return days, ok && exists
}

func usualDates(_ *Parser, _ *Scratch, c *Column) (all bool) {
	all = true
	for cell, text := range c.unparsed() {
		if len(text) == len(time.DateOnly) {
			if days, ok := isoDay(text); ok {
				*cell = OfInt(days)
				continue
			}
		}
		all = false
	}
	return all
}

// usualTimestamps takes whole seconds in UTC.
func usualTimestamps(p *Parser, _ *Scratch, c *Column) (all bool) {
	const date, length = len(time.DateOnly), len(time.DateTime)
	all = true
	for cell, text := range c.unparsed() {
		if (len(text) == length && !p.local || len(text) == length+1 && text[length] == 'Z') && (text[date] == ' ' || text[date] == 'T') {
			hour, minute, second, ok := pairs(text[date+1:], ':')
			if days, exists := isoDay(text); exists && ok && hour < 24 && minute < 60 && second < 60 {
				*cell = OfInt((days*secondsPerDay + hour*3600 + minute*60 + second) * microsPerSecond)
				continue
			}
		}
		all = false
	}
	return all
}

func usualUUIDs(_ *Parser, s *Scratch, c *Column) (all bool) {
	s.reserve(16 * (1 + len(c.Cells)/c.Stride))
	all = true
	for cell, text := range c.unparsed() {
		if first, second, ok := scanUUID(text); ok {
			*cell = s.keepWords(first, second)
		} else {
			all = false
		}
	}
	return all
}

func (s *Scratch) keepWords(first, second uint64) Value {
	return s.keep(le.AppendUint64(le.AppendUint64(s.buf, first), second))
}

// scanUUID reads the dashed spelling, and returns its bytes as two little-endian words.
func scanUUID(text []byte) (first, second uint64, ok bool) {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return 0, 0, false
	}
	a, badA := hexWord(le.Uint64(text))
	b, badB := hexWord(uint64(le.Uint32(text[9:])) | uint64(le.Uint32(text[14:]))<<32)
	c, badC := hexWord(uint64(le.Uint32(text[19:])) | uint64(le.Uint32(text[24:]))<<32)
	d, badD := hexWord(le.Uint64(text[28:]))
	return a | b<<32, c | d<<32, badA|badB|badC|badD == 0
}

// hexWord turns eight hexadecimal digits into four bytes. bad is not zero if there is anything else.
func hexWord(w uint64) (bytes, bad uint64) {
	letters := w >> 6 & ones
	n := w&(0x0f*ones) + 9*letters
	// Only a digit is spelled again as it was, but for its case.
	bad = n&(0x10*ones) | (n + '0'*ones + ('a'-'0'-10)*((n+6*ones)>>4&ones) ^ (w | letters<<5))
	n = (n<<4 | n>>8) & 0x00ff00ff00ff00ff
	n = (n | n>>8) & 0x0000ffff0000ffff
	return uint64(uint32(n | n>>16)), bad
}
