package value

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"time"
)

// AppendText appends the one spelling of a present value that SQL databases
// and Parse all read back as that value.
func (t *Type) AppendText(dst []byte, v Value) []byte {
	switch t.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.num != 0)
	case Int:
		return strconv.AppendInt(dst, v.num, 10)
	case Float:
		if t.Bits == 32 {
			return appendFloat(dst, v.Float(), 32)
		}
		return appendFloat(dst, v.Float(), 64)
	case Bytes:
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes())
	case UUID:
		id := v.Bytes()
		dst = hex.AppendEncode(dst, id[:4])
		for _, part := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
			dst = hex.AppendEncode(append(dst, '-'), part)
		}
		return dst
	case Time:
		return appendClock(dst, v.num, v.nanos())
	case Date, Timestamp, Instant:
		return t.appendMoment(dst, v)
	default:
		return append(dst, v.Bytes()...)
	}
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	return strconv.AppendFloat(dst, f, 'g', -1, bits)
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+uint8(n)/10, '0'+uint8(n)%10) }

// appendPairs is the reverse of pairs.
func appendPairs(dst []byte, first, second, third int, mark uint64) []byte {
	w := uint64(first) | uint64(second)<<24 | uint64(third)<<48
	tens := w * 103 >> 10 & 0x000f00000f00000f
	return le.AppendUint64(dst, tens|(w-10*tens)<<8|pairsFrame(mark))
}

func (t *Type) appendMoment(dst []byte, v Value) []byte {
	switch v.num {
	case Future:
		return append(dst, "infinity"...)
	case Past:
		return append(dst, "-infinity"...)
	}
	const microsPerDay = secondsPerDay * microsPerSecond
	days, micros := v.num, int64(0)
	if t.Kind != Date {
		if days, micros = v.num/microsPerDay, v.num%microsPerDay; micros < 0 {
			days, micros = days-1, micros+microsPerDay
		}
	}
	year, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	if year > 9999 { // by an offset or by rounding
		dst = append(dst, '1')
	}
	dst = appendPairs(appendPair(dst, year/100%100), year%100, int(month), day, '-')
	if t.Kind != Date {
		dst = appendClock(append(dst, ' '), micros, v.nanos())
	}
	if t.Kind == Instant {
		dst = append(dst, 'Z')
	}
	return dst
}

func appendClock(dst []byte, micros int64, nanos uint16) []byte {
	seconds := int(micros / microsPerSecond)
	dst = appendPairs(dst, seconds/3600, seconds/60%60, seconds%60, ':')
	if fraction := micros%microsPerSecond*1000 + int64(nanos); fraction != 0 {
		point := len(dst)
		dst = strconv.AppendInt(dst, 1e9+fraction, 10) // the leading 1 keeps the zeros
		dst[point] = '.'
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

// AppendKey appends bytes that are equal for two present values just when the
// values are, with text compared byte by byte.
func (t *Type) AppendKey(dst []byte, v Value) []byte {
	b := v.Bytes()
	switch {
	case t.Kind == Time || t.Kind == Timestamp || t.Kind == Instant:
		dst = binary.LittleEndian.AppendUint16(dst, v.nanos())
	case t.Kind == Float && v.Float() == 0:
		v.num = 0
	case t.Kind == Decimal:
		if bytes.IndexByte(b, '.') >= 0 {
			b = bytes.TrimSuffix(bytes.TrimRight(b, "0"), []byte("."))
		}
		if string(b) == "-0" {
			b = b[1:]
		}
		v = OfBytes(b)
	}
	return append(binary.LittleEndian.AppendUint64(dst, uint64(v.num)), b...)
}
