package postgres

import (
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowdock/rowdock/internal/value"
)

// wire is the binary form of a row's value at a position.
type wire struct {
	oid   uint32 // of the type whose form it is
	at    int
	size  int // if it is a whole number of so many bytes
	epoch int64
}

// PostgreSQL counts from the year 2000.
const (
	epochDays   = 10957
	epochMicros = epochDays * 24 * 60 * 60 * 1_000_000
)

// wireOf returns a type's binary form, or text's if that is the same or it has none here.
func wireOf(t *value.Type, at int) wire {
	w := wire{oid: pgtype.TextOID}
	if known, ok := wires[sized{t.Kind, t.Bits % 64}]; ok && (t.Kind != value.JSON || t.Parsed) {
		w = known
	}
	w.at = at
	return w
}

// sized is a kind of some width, which is 0 for 64 bits and for kinds that have none.
type sized struct {
	value.Kind
	bits int
}

var wires = map[sized]wire{
	{value.Bool, 0}:      {oid: pgtype.BoolOID, size: 1},
	{value.Int, 16}:      {oid: pgtype.Int2OID, size: 2},
	{value.Int, 32}:      {oid: pgtype.Int4OID, size: 4},
	{value.Int, 0}:       {oid: pgtype.Int8OID, size: 8},
	{value.Float, 32}:    {oid: pgtype.Float4OID},
	{value.Float, 0}:     {oid: pgtype.Float8OID, size: 8},
	{value.Decimal, 0}:   {oid: pgtype.NumericOID},
	{value.Bytes, 0}:     {oid: pgtype.ByteaOID},
	{value.Date, 0}:      {oid: pgtype.DateOID, size: 4, epoch: epochDays},
	{value.Time, 0}:      {oid: pgtype.TimeOID, size: 8},
	{value.Timestamp, 0}: {oid: pgtype.TimestampOID, size: 8, epoch: epochMicros},
	{value.Instant, 0}:   {oid: pgtype.TimestamptzOID, size: 8, epoch: epochMicros},
	{value.UUID, 0}:      {oid: pgtype.UUIDOID},
	{value.JSON, 0}:      {oid: pgtype.JSONBOID},
}

var be = binary.BigEndian

// appendValues appends some of a row's values, each after its length, as COPY and arrays both take them.
func appendValues(dst []byte, wires []wire, row []value.Value) []byte {
	for i := range wires {
		switch w, v := &wires[i], row[wires[i].at]; {
		case !v.Present():
			dst = be.AppendUint32(dst, math.MaxUint32)
		case w.size > 0:
			n := v.Int() // the infinities are the greatest and the least number of any size
			if n != value.Future && n != value.Past || w.epoch == 0 {
				n = (n - w.epoch) << (uint(-8*w.size) & 63)
			}
			end := len(dst) + 4 + w.size
			dst = be.AppendUint64(be.AppendUint32(dst, uint32(w.size)), uint64(n))[:end]
		case w.oid == pgtype.NumericOID:
			dst = appendNumeric(dst, v.Bytes())
		case w.oid == pgtype.Float4OID:
			dst = be.AppendUint64(dst, 4<<32|uint64(math.Float32bits(float32(v.Float()))))
		case w.oid == pgtype.JSONBOID:
			const version = 1
			dst = append(append(be.AppendUint32(dst, uint32(len(v.Bytes()))+1), version), v.Bytes()...)
		default:
			b := v.Bytes()
			dst = append(be.AppendUint32(dst, uint32(len(b))), b...)
		}
	}
	return dst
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
	whole, scale := uint(len(text)), uint(0)
	for i := len(text) - 1; i > 0; i-- { // from the end, where a column's points are in line
		if text[i] == '.' {
			whole, scale = uint(i), uint(len(text)-i-1)
			break
		}
	}
	before := (whole + 3) / 4
	groups := before + (scale+3)/4
	dst = be.AppendUint32(dst, uint32(8+2*groups))
	dst = be.AppendUint64(dst, uint64(groups)<<48|uint64(before-1)<<32|sign<<16|uint64(scale))
	digit := func(i uint) uint16 { // there are zeros on both sides
		if i < uint(len(text)) {
			return uint16(text[i] - '0')
		}
		return 0
	}
	for at := whole - 4*before; groups > 0; at, groups = at+4, groups-1 {
		if at == whole {
			at++
		}
		dst = be.AppendUint16(dst, digit(at)*1000+digit(at+1)*100+digit(at+2)*10+digit(at+3))
	}
	return dst
}
