package value

import (
	"bytes"
	"math"
	"strconv"
)

// maxExponent keeps a few bytes such as 1e999999 from growing into a megabyte.
const maxExponent = 1000

// number is a decimal number as it was spelled, in parts.
type number struct {
	whole, fraction []byte
	exponent        int
	negative        bool
	plain           bool // no plus sign, exponent, spare zero in front or bare point
}

func countDigits(b []byte) int {
	for i, c := range b {
		if c-'0' > 9 {
			return i
		}
	}
	return len(b)
}

func scanNumber(b []byte) (n number, ok bool) {
	n.plain = true
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		n.negative, n.plain = b[0] == '-', b[0] == '-'
		b = b[1:]
	}
	i := countDigits(b)
	n.whole, b = b[:i], b[i:]
	n.plain = n.plain && (i == 1 || i > 1 && n.whole[0] != '0')
	if len(b) > 0 && b[0] == '.' {
		i = countDigits(b[1:])
		n.fraction, b = b[1:1+i], b[1+i:]
		n.plain = n.plain && i > 0
	}
	if len(n.whole)+len(n.fraction) == 0 {
		return n, false
	}
	if len(b) == 0 {
		return n, true
	}
	if b[0]|0x20 != 'e' || len(b) > 8 {
		return n, false
	}
	exponent, err := strconv.Atoi(string(b[1:]))
	n.exponent, n.plain = exponent, false
	return n, err == nil
}

// digit returns the i-th digit of the whole part and the fraction together.
// Zeros go on without end on both sides.
func (n *number) digit(i int) byte {
	switch {
	case i < 0 || i >= len(n.whole)+len(n.fraction):
		return '0'
	case i < len(n.whole):
		return n.whole[i]
	}
	return n.fraction[i-len(n.whole)]
}

// point is the index of the first digit after the decimal point.
func (n *number) point() int { return len(n.whole) + n.exponent }

// significant returns the range of digits between the outermost nonzero ones.
func (n *number) significant() (from, to int) {
	to = len(n.whole) + len(n.fraction)
	for from < to && n.digit(from) == '0' {
		from++
	}
	for to > from && n.digit(to-1) == '0' {
		to--
	}
	return from, to
}

// appendRounded appends the number in plain spelling, rounded half away from
// zero to scale digits after the point, and returns how many digits of it are
// significant when counted from that last place.
func (n *number) appendRounded(dst []byte, scale int) (out []byte, digits int) {
	from, to := n.significant()
	if from == to {
		from = n.point()
	}
	point, end := n.point(), n.point()+scale
	start := len(dst)
	for i := min(from, point, end) - 1; i < end; i++ { // one spare zero takes a carry
		dst = append(dst, n.digit(i))
	}
	if n.digit(end) >= '5' {
		i := len(dst) - 1
		for ; dst[i] == '9'; i-- {
			dst[i] = '0'
		}
		dst[i]++
	}
	digits = len(bytes.TrimLeft(dst[start:], "0"))
	for ; scale < 0; scale++ {
		dst = append(dst, '0')
	}

	var local [48]byte
	all := append(local[:0], dst[start:]...)
	whole, fraction := bytes.TrimLeft(all[:len(all)-scale], "0"), all[len(all)-scale:]
	dst = dst[:start]
	if n.negative && digits > 0 {
		dst = append(dst, '-')
	}
	if dst = append(dst, whole...); len(whole) == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(append(dst, '.'), fraction...)
	}
	return dst, digits
}

// int64 returns the number if it is whole and fits.
func (n *number) int64() (int64, *Fault) {
	from, to := n.significant()
	switch {
	case from == to:
		return 0, nil
	case to > n.point():
		return 0, notWhole
	case n.point()-from > 19:
		return 0, outOfRange
	}
	var size uint64
	for i := from; i < n.point(); i++ {
		size = size*10 + uint64(n.digit(i)-'0')
	}
	switch {
	case n.negative && size <= 1<<63:
		return -int64(size), nil
	case size < 1<<63:
		return int64(size), nil
	}
	return 0, outOfRange
}

// survivesFloat reports whether the number reads back the same from an int64 or a float64.
func (n *number) survivesFloat() bool {
	if _, fault := n.int64(); fault == nil {
		return true
	}
	return n.fitsFloat()
}

// fitsFloat reports whether the shortest spelling of the nearest float64 is the number itself.
func (n *number) fitsFloat() bool {
	from, to := n.significant()
	if size := n.point() - from; to-from > 17 || from < to && (size > 300 || size < -300) {
		return false
	}
	if to-from <= 15 {
		return true
	}
	var given, shortest [40]byte
	digits := given[:0]
	for i := from; i < to; i++ {
		digits = append(digits, n.digit(i))
	}
	spelled := strconv.AppendInt(append(digits, 'e'), int64(n.point()-to), 10)
	f, _ := strconv.ParseFloat(string(spelled), 64) // valid and in range by construction
	back, _ := scanNumber(strconv.AppendFloat(shortest[:0], f, 'e', -1, 64))
	return bytes.Equal(back.whole, digits[:1]) && bytes.Equal(back.fraction, digits[1:])
}

// changedByFloat reports whether text that looks like a number would read back
// differently from a column that keeps it as one.
func changedByFloat(text []byte) bool {
	trimmed := bytes.TrimSpace(text)
	n, ok := scanNumber(trimmed)
	return ok && (!n.plain || len(trimmed) != len(text) ||
		bytes.HasSuffix(n.fraction, []byte("0")) || !n.survivesFloat())
}

func (p *Parser) integer(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	n, ok := smallInt(text)
	if !ok {
		spelled, ok := scanNumber(text)
		if !ok {
			return p.numeral((*Parser).integer, s, text)
		}
		var fault *Fault
		if n, fault = spelled.int64(); fault != nil {
			return Value{}, fault
		}
	}
	if n < p.min || n > p.max {
		return Value{}, outOfRange
	}
	return OfInt(n), nil
}

// smallInt reads the common case: digits too few to overflow.
func smallInt(b []byte) (n int64, ok bool) {
	negative := len(b) > 0 && b[0] == '-'
	if negative {
		b = b[1:]
	}
	if len(b) == 0 || len(b) > 18 {
		return 0, false
	}
	for _, c := range b {
		if c -= '0'; c > 9 {
			return 0, false
		}
		n = n*10 + int64(c)
	}
	if negative {
		n = -n
	}
	return n, true
}

func (p *Parser) float(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	n, ok := scanNumber(text)
	if !ok {
		if f, ok := nonFinite(text); ok && p.typ.NonFinite {
			return OfFloat(f), nil
		}
		return p.numeral((*Parser).float, s, text)
	}
	bits := 64
	if p.typ.Bits == 32 {
		bits = 32
	}
	f, err := strconv.ParseFloat(string(text), bits)
	if err != nil {
		return Value{}, outOfRange
	}
	if f == 0 {
		if from, to := n.significant(); from < to {
			return Value{}, outOfRange
		}
	}
	return OfFloat(f), nil
}

func nonFinite(text []byte) (float64, bool) {
	sign := 1
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			sign = -1
		}
		text = text[1:]
	}
	if isWord(text, "nan") {
		return math.NaN(), true
	}
	return math.Inf(sign), isWord(text, "inf") || isWord(text, "infinity")
}

// The most digits that a decimal without a declared precision holds.
const maxWholeDigits, maxFractionDigits = 131072, 16383

func (p *Parser) decimal(s *Scratch, text []byte, _ Form) (Value, *Fault) {
	t := &p.typ
	n, ok := scanNumber(text)
	if !ok {
		if f, ok := nonFinite(text); ok && t.NonFinite && (math.IsNaN(f) || t.Precision == 0) {
			return s.keep(appendFloat(s.buf, f, 64)), nil
		}
		return p.numeral((*Parser).decimal, s, text)
	}
	scale := t.Scale
	if t.Precision == 0 {
		scale = max(0, len(n.fraction)-n.exponent)
	}
	if n.exponent > maxExponent || n.exponent < -maxExponent ||
		n.point() > maxWholeDigits || scale > maxFractionDigits {
		return Value{}, outOfRange
	}

	v := OfBytes(text)
	if !n.plain || len(n.fraction) > scale || t.Precision > 0 && len(n.whole)+scale > t.Precision {
		buf, digits := n.appendRounded(s.buf, scale)
		if t.Precision > 0 && digits > t.Precision {
			return Value{}, outOfRange
		}
		v = s.keep(buf)
		n, _ = scanNumber(v.Bytes())
	}
	if t.ViaFloat && !n.survivesFloat() {
		return Value{}, losesDigits
	}
	return v, nil
}
