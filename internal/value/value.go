package value

import (
	"cmp"
	"math"
	"strconv"
	"unsafe"
)

// Value is one cell; its column's Kind says how to read it. It borrows its
// bytes from a batch. The zero Value is absent, which is not the same as NULL.
//
// A batch holds hundreds of thousands of these, so each is only two words: a
// pointer to its bytes and their length, or a pointer into marks and a number.
type Value struct {
	data *byte
	num  int64
}

// marks has a place for each count of nanoseconds beyond a number's microseconds, and then for each Form of an Unparsed value.
var marks [firstForm + int(Binary) + 1]byte

const firstForm = 1000

// mark is where in marks the value points, if it does.
func (v Value) mark() uintptr {
	return uintptr(unsafe.Pointer(v.data)) - uintptr(unsafe.Pointer(&marks))
}

// numberFlag is a bit of num that no length has.
const numberFlag = 1 << 32

// Null is SQL's NULL. Its num only tells it from an absent value, and gives it no length.
var Null = Value{num: 1 << 33}

// The infinite dates and timestamps.
const (
	Future = math.MaxInt64
	Past   = math.MinInt64
)

// OfInt makes a value of a kind that is held as an integer.
func OfInt(n int64) Value { return Value{&marks[0], n} }

// OfFloat makes a Float.
func OfFloat(f float64) Value { return OfInt(int64(math.Float64bits(f))) }

// OfBytes makes a value that borrows b.
func OfBytes(b []byte) Value {
	if len(b) == 0 {
		return OfInt(0)
	}
	return Value{&b[0], int64(len(b))}
}

// OfString makes a value that borrows s.
func OfString(s string) Value { return OfBytes(unsafe.Slice(unsafe.StringData(s), len(s))) }

// Absent reports whether the record did not give the field.
func (v Value) Absent() bool { return v == Value{} }

// Present reports whether the value is neither absent nor NULL.
func (v Value) Present() bool { return v.data != nil }

// Int returns a present value that is held as an integer.
func (v Value) Int() int64 { return v.num }

// Float returns a Float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.num)) }

// Compare orders two present values of a Counted type.
func (v Value) Compare(other Value) int {
	return cmp.Or(cmp.Compare(v.num, other.num), cmp.Compare(v.nanos(), other.nanos()))
}

// IsNumber reports whether the bytes of a present value of the kind Any spell a number.
func (v Value) IsNumber() bool { return v.num&numberFlag != 0 }

// nanos returns what a time has beyond its microseconds.
func (v Value) nanos() uint16 { return uint16(v.mark()) }

// Bytes returns the borrowed bytes, which must not be changed.
func (v Value) Bytes() []byte {
	size := uint32(v.num)
	if v.mark() < uintptr(len(marks)) {
		size = 0
	}
	return unsafe.Slice(v.data, size)
}

// Scratch holds the bytes of values that differ from their input, so that a
// batch needs no allocation for each value.
type Scratch struct {
	buf []byte

	// Verified says that all input is already known to be UTF-8 without NUL.
	Verified bool
}

// Reset frees the space of every value made so far.
func (s *Scratch) Reset() { s.buf = s.buf[:0] }

// reserve makes room for n bytes. Unlike append, it leaves those so far where their values have them.
func (s *Scratch) reserve(n int) {
	if cap(s.buf)-len(s.buf) < n {
		s.buf = make([]byte, 0, max(n, 2*cap(s.buf)))
	}
}

// keep adopts buf, which is s.buf with one value's bytes appended.
func (s *Scratch) keep(buf []byte) Value {
	v := OfBytes(buf[len(s.buf):])
	s.buf = buf
	return v
}

// Digits spells n in s.
func (s *Scratch) Digits(n int64) []byte { return s.keep(strconv.AppendInt(s.buf, n, 10)).Bytes() }
