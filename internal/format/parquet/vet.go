package parquet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/record"
)

// The library takes whatever memory a page asks for, and a few bytes can ask for
// gigabytes. So a message's pages are measured before it sees them. So are any in
// LZ4, since on a damaged one it doubles its buffer until the memory ends.

// maxHeld bounds the memory for a message's pages: each column's dictionary, and one page of its values.
const maxHeld = 256 << 20

var errHeld = fmt.Errorf("reading it takes more than %s at once, which is the limit for a message; send it in parts, or load it as a file", record.Size(maxHeld))

type vetter struct {
	file      io.ReaderAt
	allowance *expansion.Allowance // nil for a file
	buffer    []byte
	skimmer
	unpacker
}

func newVetter(file io.ReaderAt, allowance *expansion.Allowance) *vetter {
	return &vetter{file: file, allowance: allowance, skimmer: skimmer{in: bufio.NewReader(nil)}}
}

// footer leaves a file without one for the library to refuse.
func (v *vetter) footer(size int64) error {
	var end [8]byte
	if n, _ := v.file.ReadAt(end[:], size-8); n < 8 || string(end[4:]) != "PAR1" {
		return nil
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if v.skim(io.NewSectionReader(v.file, size-8-length, length)); v.allowance != nil && v.memory > maxHeld {
		return errHeld
	}
	return nil
}

func (v *vetter) pages(groups []format.RowGroup, leaves []*leaf) error {
	for _, group := range groups {
		held := 0
		for i, l := range leaves {
			if v.allowance == nil && l.column.Compression().CompressionCodec() != format.Lz4Raw {
				continue
			}
			chunk := &group.Columns[i].MetaData
			start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
			size, err := v.chunk(l.column, start, start+chunk.TotalCompressedSize)
			if held += size; err != nil {
				return err
			} else if v.allowance != nil && held > maxHeld {
				return errHeld
			}
		}
	}
	return nil
}

// chunk returns about how much memory the pages of one column take at once.
func (v *vetter) chunk(c *parquet.Column, at, end int64) (int, error) {
	var dictionary, largest int
	for at < end {
		var h format.PageHeader
		length := v.skim(io.NewSectionReader(v.file, at, end-at))
		if err := v.allowance.Spend(int(length)); err != nil {
			return 0, err
		} else if thrift.Unmarshal(new(thrift.CompactProtocol), v.read(at, length), &h) != nil {
			return 0, damaged(errSkim)
		}
		size, err := v.page(c, &h, at+length)
		if at += length + int64(h.CompressedPageSize); err != nil {
			return 0, err
		} else if h.Type == format.DictionaryPage {
			dictionary = max(dictionary, size)
		} else {
			largest = max(largest, size)
		}
	}
	return dictionary + largest, nil
}

// read returns bytes that last until the next call.
func (v *vetter) read(at, length int64) stream {
	v.buffer = slices.Grow(v.buffer[:0], int(length))[:length]
	if n, err := v.file.ReadAt(v.buffer, at); n < len(v.buffer) {
		panic(err)
	}
	return slices.Clip(v.buffer)
}

func (v *vetter) page(c *parquet.Column, h *format.PageHeader, at int64) (memory int, err error) {
	size, codec, v2 := int(max(h.UncompressedPageSize, h.CompressedPageSize)), c.Compression().CompressionCodec(), &h.DataPageHeaderV2.V
	if v.allowance != nil && size > maxHeld {
		return 0, errHeld
	}
	page := v.read(at, int64(h.CompressedPageSize))
	var need claim
	if h.Type == format.DataPageV2 { // its levels are not compressed
		need.levels(page.take(int(v2.RepetitionLevelsByteLength)), c.MaxRepetitionLevel())
		need.levels(page.take(int(v2.DefinitionLevelsByteLength)), c.MaxDefinitionLevel())
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	if page, err = v.unpack(codec, page, size); err != nil {
		return 0, damaged(fmt.Errorf("a page cannot be unpacked: %s", err.Error()))
	}
	if v.allowance != nil {
		need.page(c, h, page)
	}
	return size + need.memory(c), v.allowance.Spend(size + need.bytes + need.values)
}
