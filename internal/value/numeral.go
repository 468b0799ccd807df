package value

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// numeral is a number as people type it, taken apart as far as is possible
// without knowing which mark is the decimal one.
type numeral struct {
	body     []byte // digits and marks
	exponent []byte // with its letter
	currency rune
	negative bool
}

func scanNumeral(text []byte) (n numeral, ok bool) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		n.negative, text = true, text[1:len(text)-1]
	}
	from := bytes.IndexAny(text, "0123456789.,")
	to := bytes.LastIndexAny(text, "0123456789") + 1
	if from < 0 || to <= from {
		return n, false
	}
	for _, affix := range [...][]byte{text[:from], text[to:]} {
		for _, r := range string(affix) {
			switch {
			case (r == '-' || r == '−') && !n.negative:
				n.negative = true
			case unicode.Is(unicode.Sc, r) && n.currency == 0:
				n.currency = r
			case !unicode.Is(unicode.Zs, r) && (r != '+' || text[0] != '+' || n.negative):
				return n, false
			}
		}
	}
	n.body = text[from:to]
	if i := bytes.IndexAny(n.body, "eE"); i > 0 {
		n.body, n.exponent = n.body[:i], n.body[i:]
	}
	return n, true
}

// appendPlain appends the number in plain spelling, if it is one with that decimal mark.
func (n *numeral) appendPlain(dst []byte, decimal byte) (out []byte, ok bool) {
	start := len(dst)
	if n.negative {
		dst = append(dst, '-')
	}
	whole, fraction, pointed := bytes.Cut(n.body, []byte{decimal})
	if dst, ok = appendUngrouped(dst, whole); !ok {
		return dst, false
	}
	if pointed {
		dst = append(append(dst, '.'), fraction...)
	}
	dst = append(dst, n.exponent...)
	_, ok = scanNumber(dst[start:])
	return dst, ok
}

// appendUngrouped drops the marks between thousands, or between lakhs.
func appendUngrouped(dst, whole []byte) (out []byte, ok bool) {
	first := countDigits(whole)
	if dst = append(dst, whole[:first]...); first == len(whole) {
		return dst, true
	}
	mark, size := utf8.DecodeRune(whole[first:])
	if first == 0 || first > 3 || whole[0] == '0' || !bytes.ContainsRune([]byte(",.'’ \u00a0\u202f\u2009"), mark) {
		return dst, false
	}
	separator, inner := whole[first:first+size], 0
	for rest := whole[first:]; bytes.HasPrefix(rest, separator); {
		rest = rest[size:]
		digits := countDigits(rest)
		if dst, rest = append(dst, rest[:digits]...), rest[digits:]; len(rest) == 0 {
			return dst, digits == 3
		}
		if inner == 0 && (digits == 3 || digits == 2 && mark == ',' && first < 3) {
			inner = digits
		}
		if digits != inner || digits == 0 {
			break
		}
	}
	return dst, false
}

// readings spells the number with a decimal point and with a decimal comma, in
// the space of buf. Each is nil if the text is no number that way.
func (n *numeral) readings(buf []byte) (point, comma []byte) {
	point, ok := n.appendPlain(buf, '.')
	if !ok {
		point = nil
	} else {
		buf = point[len(point):]
	}
	if comma, ok = n.appendPlain(buf, ','); !ok {
		comma = nil
	}
	return point, comma
}

func (s *Spelling) doubtsPoints() bool {
	return s.Decimal == DecimalComma || s.Decimal == "" && s.Semicolons
}

// doubtingPoints keeps a converter of plain numbers from taking a thousands point for a decimal one.
func doubtingPoints(plain converter) converter {
	return func(p *Parser, s *Scratch, text []byte, form Form) (Value, *Fault) {
		point := bytes.IndexByte(text, '.')
		if form == Number || point < 0 || p.reading.Decimal == "" && !mayGroup(text, point) {
			return plain(p, s, text, form)
		}
		return p.numeral(plain, s, text)
	}
}

// mayGroup reports whether the point of a plain number could be a thousands mark.
func mayGroup(text []byte, point int) bool {
	whole := bytes.TrimLeft(text[:point], "+-")
	return countDigits(text[point+1:]) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
}

// numeral converts text that is not a plain number.
func (p *Parser) numeral(plain converter, s *Scratch, text []byte) (Value, *Fault) {
	n, ok := scanNumeral(text)
	if !ok {
		return Value{}, p.notNumeric(text)
	}
	var space [96]byte
	spelled, other := n.readings(space[:0])
	if p.reading.Decimal == DecimalComma {
		spelled, other = other, spelled
	}
	switch {
	case spelled == nil && other == nil:
		return Value{}, p.notNumeric(text)
	case p.reading.Decimal == "" && (!bytes.Equal(spelled, other) || n.currency != 0):
		return Value{}, unsettledMark
	case spelled == nil:
		return Value{}, otherMark
	case n.currency != 0 && p.reading.Currency != "" && string(n.currency) != p.reading.Currency:
		return Value{}, otherCurrency
	}
	return plain(p, s, s.keep(append(s.buf, spelled...)).Bytes(), Number)
}

func (p *Parser) notNumeric(text []byte) *Fault {
	if p.typ.Kind == Int {
		return orMissing(text, notWhole)
	}
	return orMissing(text, notNumber)
}
