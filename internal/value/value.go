package value

import (
	"math"
	"strconv"
	"unsafe"
)

// Value is one cell; its column's Kind says how to read it. It borrows its
// bytes from a batch. The zero Value is absent, which is not the same as NULL.
//
// A batch holds hundreds of thousands of these, so the bytes are kept as a
// pointer and a length: 24 bytes a cell instead of 40.
type Value struct {
	data *byte
	num  int64
	size uint32
	tail
}

// tail keeps Value at four fields, the most that the compiler holds in registers.
type tail struct {
	nanos uint16
	state state
}

type state uint8

const (
	absent state = iota
	null
	present
)

// Null is SQL's NULL.
var Null = Value{tail: tail{state: null}}

// The infinite dates and timestamps.
const (
	Future = math.MaxInt64
	Past   = math.MinInt64
)

// OfInt makes a value of a kind that is held as an integer.
func OfInt(n int64) Value { return Value{num: n, tail: tail{state: present}} }

// OfFloat makes a Float.
func OfFloat(f float64) Value { return OfInt(int64(math.Float64bits(f))) }

// OfBytes makes a value that borrows b.
func OfBytes(b []byte) Value {
	return Value{data: unsafe.SliceData(b), size: uint32(len(b)), tail: tail{state: present}}
}

// OfString makes a value that borrows s.
func OfString(s string) Value {
	return Value{data: unsafe.StringData(s), size: uint32(len(s)), tail: tail{state: present}}
}

// Absent reports whether the record did not give the field.
func (v Value) Absent() bool { return v.state == absent }

// Present reports whether the value is neither absent nor NULL.
func (v Value) Present() bool { return v.state == present }

// Int returns a value that is held as an integer.
func (v Value) Int() int64 { return v.num }

// Float returns a Float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.num)) }

// Bytes returns the borrowed bytes, which must not be changed.
func (v Value) Bytes() []byte { return unsafe.Slice(v.data, v.size) }

// Scratch holds the bytes of values that differ from their input, so that a
// batch needs no allocation for each value.
type Scratch struct {
	buf []byte

	// Verified says that all input is already known to be UTF-8 without NUL.
	Verified bool
}

// Reset frees the space of every value made so far.
func (s *Scratch) Reset() { s.buf = s.buf[:0] }

// keep adopts buf, which is s.buf with one value's bytes appended.
func (s *Scratch) keep(buf []byte) Value {
	v := OfBytes(buf[len(s.buf):])
	s.buf = buf
	return v
}

// Digits spells n in s.
func (s *Scratch) Digits(n int64) []byte { return s.keep(strconv.AppendInt(s.buf, n, 10)).Bytes() }
