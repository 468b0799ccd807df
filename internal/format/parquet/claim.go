package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
)

const oldDictionary = format.PlainDictionary //nolint:staticcheck // writers still use it

// claim is what a page's encodings will ask for, whatever its header says.
type claim struct {
	values int  // in its longest list
	bytes  int  // that values repeat of those before them
	coded  bool // the values are places in a dictionary
}

func (c *claim) atLeast(values int) { c.values = max(c.values, values) }

func (c *claim) memory(column *parquet.Column) int {
	const levels = 2
	width := 8
	if t := column.Type(); c.coded {
		width = 4
	} else if t.Kind() == parquet.FixedLenByteArray {
		width = t.Length()
	}
	return c.bytes + c.values*(width+levels)
}

// page takes an unpacked page, which in the second version is without its levels.
func (c *claim) page(column *parquet.Column, h *format.PageHeader, s stream) {
	v1, v2 := &h.DataPageHeader.V, &h.DataPageHeaderV2.V
	c.atLeast(int(max(v1.NumValues, v2.NumValues, h.DictionaryPageHeader.V.NumValues)))
	switch h.Type {
	case format.DataPage:
		for i, highest := range []int{column.MaxRepetitionLevel(), column.MaxDefinitionLevel()} {
			if highest == 0 {
				continue
			}
			if levels := s.sized(); []format.Encoding{v1.RepetitionLevelEncoding, v1.DefinitionLevelEncoding}[i] == format.RLE {
				c.levels(levels, highest)
			}
		}
		c.encoded(s, v1.Encoding, column)
	case format.DataPageV2:
		c.encoded(s, v2.Encoding, column)
	case format.DictionaryPage:
		if encoding := h.DictionaryPageHeader.V.Encoding; encoding != oldDictionary { // which here means plain
			c.encoded(s, encoding, column)
		}
	}
}

func (c *claim) levels(s stream, highest int) {
	if highest > 0 {
		c.runs(s, bits.Len(uint(highest)))
	}
}

func (c *claim) encoded(s stream, encoding format.Encoding, column *parquet.Column) {
	switch {
	case len(s) == 0:
	case encoding == format.RLEDictionary || encoding == oldDictionary:
		c.coded = true
		c.runs(s[1:], int(s[0]))
	case encoding == format.RLE && column.Type().Kind() == parquet.Boolean:
		c.runs(s.sized(), 1)
	case encoding == format.RLE:
		c.runs(s, 0)
	case encoding == format.DeltaBinaryPacked || encoding == format.DeltaLengthByteArray:
		c.deltas(&s)
	case encoding == format.DeltaByteArray:
		prefixes := s
		c.deltas(&s)
		if c.deltas(&s); c.values*4 > maxHeld { // it is refused already
			return
		}
		lengths, _ := new(delta.BinaryPackedEncoding).DecodeInt32(nil, prefixes) // the library meets any error again
		for _, length := range lengths {
			c.bytes += int(max(0, length))
		}
	}
}

// runs counts values of so many bits, in runs of one value and packed groups of eight.
func (c *claim) runs(s stream, width int) {
	for total := 0; len(s) > 0; c.atLeast(total) {
		switch head := s.count(); {
		case head < 2:
		case head%2 == 1:
			total += head / 2 * 8
			s.skip(head / 2 * width)
		default:
			total += head / 2
			s.skip((width + 7) / 8)
		}
	}
}

// deltas counts a list of differences, and passes over it.
func (c *claim) deltas(s *stream) {
	blockSize, miniblocks, total := s.count(), s.count(), s.count()
	c.atLeast(total)
	s.count() // the first value
	for left := total - 1; left > 0 && len(*s) > 0; {
		s.count() // the block's least difference
		for _, width := range s.take(min(miniblocks, len(*s))) {
			if left > 0 {
				left -= blockSize / miniblocks
				s.skip(blockSize / miniblocks * int(width) / 8)
			}
		}
	}
}

// stream is the rest of a page. Taking more than it has panics, as damage does in the library.
type stream []byte

func (s *stream) take(n int) (taken stream) {
	taken, *s = (*s)[:n:n], (*s)[n:]
	return taken
}

func (s *stream) skip(n int) { s.take(min(n, len(*s))) }

// sized takes bytes that follow their length.
func (s *stream) sized() stream { return s.take(int(binary.LittleEndian.Uint32(s.take(4)))) }

// count takes a number of varying length. Beyond what any page may hold, its value does not matter.
func (s *stream) count() int {
	n, size := binary.Uvarint(*s)
	if size <= 0 {
		panic("a page ends within a number")
	}
	s.take(size)
	return int(min(n, math.MaxUint32))
}
