package postgres

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowdock/rowdock/internal/value"
)

// wire is a binary form, numbered as the type whose form it is.
type wire uint32

// PostgreSQL counts from the year 2000.
const (
	epochDays   = 10957
	epochMicros = epochDays * 24 * 60 * 60 * 1_000_000
)

// wireOf returns a type's binary form, or text's if that is the same or it has none here.
func wireOf(t *value.Type) wire {
	switch t.Kind {
	case value.Bool:
		return pgtype.BoolOID
	case value.Int:
		switch t.Bits {
		case 16:
			return pgtype.Int2OID
		case 32:
			return pgtype.Int4OID
		}
		return pgtype.Int8OID
	case value.Float:
		if t.Bits == 32 {
			return pgtype.Float4OID
		}
		return pgtype.Float8OID
	case value.Decimal:
		return pgtype.NumericOID
	case value.Bytes:
		return pgtype.ByteaOID
	case value.Date:
		return pgtype.DateOID
	case value.Time:
		return pgtype.TimeOID
	case value.Timestamp:
		return pgtype.TimestampOID
	case value.Instant:
		return pgtype.TimestamptzOID
	case value.UUID:
		return pgtype.UUIDOID
	case value.JSON:
		if t.Parsed {
			return pgtype.JSONBOID
		}
	}
	return pgtype.TextOID
}

var be = binary.BigEndian

// append appends a value after its length, as COPY and arrays both take it.
func (w wire) append(dst []byte, v value.Value) []byte {
	if !v.Present() {
		return be.AppendUint32(dst, math.MaxUint32)
	}
	n := v.Int()
	switch w {
	case pgtype.BoolOID:
		return append(dst, 0, 0, 0, 1, byte(n))
	case pgtype.Int2OID:
		return append(dst, 0, 0, 0, 2, byte(n>>8), byte(n))
	case pgtype.Float4OID:
		n = int64(math.Float32bits(float32(v.Float())))
		fallthrough
	case pgtype.Int4OID:
		return be.AppendUint64(dst, 4<<32|uint64(uint32(n)))
	case pgtype.DateOID:
		if n != value.Future && n != value.Past {
			n -= epochDays
		}
		return be.AppendUint64(dst, 4<<32|uint64(uint32(min(max(n, math.MinInt32), math.MaxInt32))))
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		if n != value.Future && n != value.Past {
			n -= epochMicros
		}
		fallthrough
	case pgtype.Int8OID, pgtype.Float8OID, pgtype.TimeOID:
		return be.AppendUint64(be.AppendUint32(dst, 8), uint64(n))
	case pgtype.NumericOID:
		return appendNumeric(dst, v.Bytes())
	case pgtype.JSONBOID:
		const version = 1
		return append(append(be.AppendUint32(dst, uint32(len(v.Bytes()))+1), version), v.Bytes()...)
	}
	return append(be.AppendUint32(dst, uint32(len(v.Bytes()))), v.Bytes()...)
}

// appendNumeric turns plain digits into base 10,000. The server strips spare zeros.
func appendNumeric(dst, text []byte) []byte {
	var sign uint64
	if text[0] == '-' {
		sign, text = 0x4000, text[1:]
	}
	switch text[0] {
	case 'N':
		return be.AppendUint64(be.AppendUint32(dst, 8), 0xC000<<16)
	case 'I':
		return be.AppendUint64(be.AppendUint32(dst, 8), (0xD000|sign>>1)<<16)
	}
	whole, fraction := text, text[len(text):]
	if point := bytes.IndexByte(text, '.'); point >= 0 {
		whole, fraction = text[:point], text[point+1:]
	}
	before := (len(whole) + 3) / 4
	groups := before + (len(fraction)+3)/4
	dst = be.AppendUint32(dst, uint32(8+2*groups))
	dst = be.AppendUint64(dst, uint64(groups)<<48|uint64(before-1)<<32|sign<<16|uint64(len(fraction)))

	var group uint16
	for i, digit := range whole {
		if group = group*10 + uint16(digit-'0'); (len(whole)-i)%4 == 1 {
			dst, group = be.AppendUint16(dst, group), 0
		}
	}
	for ; len(fraction) > 0; fraction = fraction[min(4, len(fraction)):] {
		group = 0
		for i := range 4 {
			if group *= 10; i < len(fraction) {
				group += uint16(fraction[i] - '0')
			}
		}
		dst = be.AppendUint16(dst, group)
	}
	return dst
}
