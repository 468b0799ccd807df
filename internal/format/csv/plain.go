package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rowdock/rowdock/internal/record"
)

// plainRecords adds the records at b.Data[at:] for as long as each has just
// the header's fields, and returns where it stopped. It is the hot loop of a load.
func (c *Reader) plainRecords(b *record.Batch, at int) int {
	d, data, width, decoded := &c.dialect, b.Data, len(c.header), len(b.Decoded)
	defer func() { b.Decoded, c.stoppedAt = b.Decoded[:decoded], c.line }()
	if c.line == c.stoppedAt || d.Trim || d.NoQuote || d.Escape != 0 || width == 0 || width != len(d.Columns.Names) {
		return at
	}
	marks := marks{block: at - blockSize, delimiter: d.Delimiter, newline: d.Newline, quote: d.Quote}
	for at < len(data) && (len(b.Records) == 0 || len(b.Records) < c.limit.Records && at < c.limit.Bytes) {
		b.Fields = slices.Grow(b.Fields, width)
		fields, name, start := b.Fields[len(b.Fields):][:width], 0, at
		lines := int64(1)
		for name < width {
			if start > at && data[start-1] != d.Delimiter {
				return at
			}
			if name, start = marks.cut(fields, name, data, start); name == width || start > at && data[start-1] != d.Delimiter {
				continue
			}
			if data[start] != d.Quote {
				if !marks.advance(data) {
					return at
				}
				continue
			}
			fields[name] = record.Field{Start: uint32(start), Name: uint16(name)}
			end, state := c.field(b, &fields[name], false)
			if state != whole || end+1 >= len(data) {
				return at
			}
			lines += int64(bytes.Count(data[start:end], []byte{d.Newline}))
			name, start = name+1, end+1
			marks.skipTo(start)
		}
		end := start - 1
		if data[end] == d.Delimiter {
			return at
		}
		end = endLine(data, at, end, &fields[width-1])
		if end-at > c.maxRecord || !visible(data[at], d) && blank(b, fields) {
			return at
		}
		b.Fields = b.Fields[:len(b.Fields)+width]
		c.add(b, at, end, lines, nil)
		at, decoded = start, len(b.Decoded)
	}
	return at
}

// marks are the delimiters and line ends that are still ahead in a block of the input, a bit for each.
type marks struct {
	bits                      uint64
	block                     int
	delimiter, newline, quote byte
}

const blockSize = 64

// cut fills fields from the n-th on, until a line or the block ends, or a quote opens. It returns the next field and its start.
//
// It is a function of its own so that its variables stay in registers.
//
//go:noinline
func (m *marks) cut(fields []record.Field, n int, data []byte, start int) (int, int) {
	ahead := m.bits
	for uint(n) < uint(len(fields)) && ahead != 0 && data[start] != m.quote {
		end := m.block + bits.TrailingZeros64(ahead)
		fields[n] = record.Field{Start: uint32(start), End: uint32(end), Name: uint16(n)}
		if n, start, ahead = n+1, end+1, ahead&(ahead-1); data[end] != m.delimiter {
			break
		}
	}
	m.bits = ahead
	return n, start
}

// advance moves to the next block, unless that is the last, so that a byte follows every mark.
func (m *marks) advance(data []byte) bool {
	if m.block += blockSize; m.block+blockSize >= len(data) {
		return false
	}
	m.bits = positionsOf((*[blockSize]byte)(data[m.block:]), m.delimiter, m.newline)
	return true
}

func (m *marks) skipTo(at int) {
	if at < m.block+blockSize {
		m.bits &= ^uint64(0) << (at - m.block)
	} else {
		m.block, m.bits = at-blockSize, 0
	}
}

// positionsOf sets bit i if byte i is one or the other.
func positionsOf(block *[blockSize]byte, one, other byte) uint64 {
	const each, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	ones, others := each*uint64(one), each*uint64(other)
	in := func(word []byte) uint64 {
		const gather = 0x0002040810204081 // the high bit of each byte, into the last byte
		a, b := binary.LittleEndian.Uint64(word)^ones, binary.LittleEndian.Uint64(word)^others
		return ^((a&low+low|a)&(b&low+low|b) | low) * gather >> 56
	}
	return in(block[0:]) | in(block[8:])<<8 | in(block[16:])<<16 | in(block[24:])<<24 |
		in(block[32:])<<32 | in(block[40:])<<40 | in(block[48:])<<48 | in(block[56:])<<56
}
