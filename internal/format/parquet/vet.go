package parquet

import (
	"bufio"
	"cmp"
	"errors"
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

var errHeld = fmt.Errorf("its pages need more than %s at once, which is the limit for a message; write smaller pages, or load it as a file", record.Size(maxHeld))

type vetter struct {
	in        *bufio.Reader
	allowance *expansion.Allowance // nil for a file
	packed    []byte
	unpacker
}

func vet(file io.ReaderAt, groups []format.RowGroup, leaves []*leaf, allowance *expansion.Allowance) error {
	v := vetter{in: bufio.NewReader(nil), allowance: allowance}
	for _, group := range groups {
		held := 0
		for i, l := range leaves {
			if allowance == nil && l.column.Compression().CompressionCodec() != format.Lz4Raw {
				continue
			}
			chunk := &group.Columns[i].MetaData
			v.in.Reset(io.NewSectionReader(file, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize))
			size, err := v.chunk(l.column)
			if held += size; err != nil {
				return err
			} else if allowance != nil && held > maxHeld {
				return errHeld
			}
		}
	}
	return nil
}

// chunk returns about how much memory the pages of one column take at once.
func (v *vetter) chunk(c *parquet.Column) (int, error) {
	var dictionary, largest int
	for headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(v.in)); ; {
		var h format.PageHeader
		if _, err := v.in.Peek(1); err == io.EOF {
			return dictionary + largest, nil
		} else if headers.Decode(&h) != nil {
			return 0, damaged(errors.New("a page's header cannot be read"))
		}
		size, err := v.page(c, &h)
		if err != nil {
			return 0, err
		} else if h.Type == format.DictionaryPage {
			dictionary = max(dictionary, size)
		} else {
			largest = max(largest, size)
		}
	}
}

func (v *vetter) page(c *parquet.Column, h *format.PageHeader) (memory int, err error) {
	size, codec, v2 := int(max(h.UncompressedPageSize, h.CompressedPageSize)), c.Compression().CompressionCodec(), &h.DataPageHeaderV2.V
	if v.allowance != nil && size > maxHeld {
		return 0, errHeld
	}
	v.packed = slices.Grow(v.packed[:0], int(h.CompressedPageSize))[:h.CompressedPageSize]
	if _, err := io.ReadFull(v.in, v.packed); err != nil {
		return 0, damaged(errors.New("a page is cut off"))
	}
	page := stream(slices.Clip(v.packed))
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
