package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/value"
)

// speller appends a value that is not null as JSON.
type speller func(dst []byte, v *parquet.Value) []byte

// spellerOf returns too the form of a field that is the value's own bytes, or Nothing.
func spellerOf(t parquet.Type, element *format.SchemaElement) (speller, value.Form) {
	logical := element.LogicalType.Value
	if known := t.LogicalType(); logical == nil && known != nil { // from an old writer's converted type
		logical = known.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType:
		return appendString, value.String
	case *format.JsonType:
		return appendDocument, value.Nothing
	case *format.UUIDType:
		return appendUUID, value.Nothing
	case *format.DateType:
		return appendDate, value.Nothing
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(dst []byte, v *parquet.Value) []byte {
			return time.Time{}.Add(time.Duration(integer(v))*unit).AppendFormat(dst, `"15:04:05.999999999"`)
		}, value.Nothing
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return func(dst []byte, v *parquet.Value) []byte {
			return appendTimestamp(dst, time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)), logical.IsAdjustedToUTC)
		}, value.Nothing
	case *format.DecimalType:
		return func(dst []byte, v *parquet.Value) []byte { return appendDecimal(dst, v, int(logical.Scale)) }, value.Nothing
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned, value.Nothing
		}
	case *format.Float16Type:
		return appendHalf, value.Nothing
	}
	if element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval {
		return appendInterval, value.Nothing
	}
	if element.Type.V == format.ByteArray || element.Type.V == format.FixedLenByteArray {
		return appendBinary, value.Binary
	}
	return appendPhysical, value.Nothing
}

func integer(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendPhysical(dst []byte, v *parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Float:
		return appendFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(dst, v.Double(), 64)
	case parquet.Int96: // nanoseconds, and a Julian day
		const julian1970 = 2440588
		parts := v.Int96()
		return appendTimestamp(dst, time.Unix((int64(int32(parts[2]))-julian1970)*86400, int64(parts[1])<<32|int64(parts[0])), true)
	}
	return strconv.AppendInt(dst, integer(v), 10)
}

func appendUnsigned(dst []byte, v *parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

// appendFloat keeps a point in whole numbers, so that a new column is not taken for one of integers.
func appendFloat(dst []byte, f float64, bits int) []byte {
	if size := math.Abs(f); size == 0 || size >= 1e-6 && size < 1e21 {
		if dst = strconv.AppendFloat(dst, f, 'f', -1, bits); f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	return (&value.Type{Kind: value.Float, Bits: bits}).AppendText(dst, value.OfFloat(f))
}

func appendHalf(dst []byte, v *parquet.Value) []byte {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	return appendFloat(dst, math.Copysign(f, float64(int16(bits))), 64)
}

func appendDecimal(dst []byte, v *parquet.Value, scale int) []byte {
	var space [48]byte
	var digits []byte
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		digits = strconv.AppendInt(space[:0], integer(v), 10)
	} else {
		b := v.ByteArray() // two's complement
		n := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		digits = n.Append(space[:0], 10)
	}
	if scale < 0 || scale > 100 {
		return strconv.AppendInt(append(append(dst, digits...), 'e'), -int64(scale), 10)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := max(0, len(digits)-scale)
	if dst = append(dst, digits[:whole]...); whole == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
	}
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

func appendDate(dst []byte, v *parquet.Value) []byte {
	dst = appendTimestamp(dst, time.Unix(int64(v.Int32())*86400, 0), false) // the one layout that time formats quickly
	return append(dst[:len(dst)-len(`T00:00:00"`)], '"')
}

func appendTimestamp(dst []byte, t time.Time, instant bool) []byte {
	dst = t.UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano)
	if !instant {
		dst = dst[:len(dst)-len("Z")]
	}
	return append(dst, '"')
}

var uuid = value.Type{Kind: value.UUID}

func appendUUID(dst []byte, v *parquet.Value) []byte {
	return append(uuid.AppendText(append(dst, '"'), value.OfBytes(v.ByteArray())), '"')
}

func appendInterval(dst []byte, v *parquet.Value) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
	return fmt.Appendf(dst, `"P%dM%dDT%d.%03dS"`, part(0), part(1), part(2)/1000, part(2)%1000)
}

func appendString(dst []byte, v *parquet.Value) []byte { return json.AppendString(dst, v.ByteArray()) }

// appendDocument embeds JSON on one line; text that is none stays text.
func appendDocument(dst []byte, v *parquet.Value) []byte {
	doc := jsontext.Value(bytes.Clone(v.ByteArray()))
	if doc.Compact() != nil {
		return appendString(dst, v)
	}
	return append(dst, doc...)
}

// appendBinary spells bytes so that a retry gives them back: old writers store text this way too.
func appendBinary(dst []byte, v *parquet.Value) []byte {
	if b := v.ByteArray(); !value.Clean(b) || bytes.HasPrefix(b, []byte(`\x`)) {
		return append(hex.AppendEncode(append(dst, `"\\x`...), b), '"')
	}
	return appendString(dst, v)
}
