package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/record"
)

// maxHeld bounds the memory for a message's pages: each column's dictionary, and one page of its values.
const maxHeld = 256 << 20

// vet goes through the pages before the library does, which takes whatever memory they ask for.
func vet(file io.ReaderAt, metadata *format.FileMetaData, allowance *expansion.Allowance) error {
	v := vetter{in: bufio.NewReader(nil), allowance: allowance}
	for _, group := range metadata.RowGroups {
		held := 0
		for _, column := range group.Columns {
			chunk := &column.MetaData
			if allowance == nil && chunk.Codec != format.Lz4Raw {
				continue
			}
			v.in.Reset(io.NewSectionReader(file, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize))
			size, err := v.column(chunk.Codec)
			if err != nil {
				return err
			}
			if held += size; allowance != nil && held > maxHeld {
				return fmt.Errorf("its pages need more than %s at once, which is the limit for a message; write smaller row groups, or load it as a file", record.Size(maxHeld))
			}
		}
	}
	return nil
}

type vetter struct {
	in               *bufio.Reader
	allowance        *expansion.Allowance
	packed, unpacked []byte
}

// column returns about how much memory the pages of one column take at once.
func (v *vetter) column(codec format.CompressionCodec) (int, error) {
	const bytesPerValue = 8
	var dictionary, largest int
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(v.in))
	for {
		var h format.PageHeader
		if _, err := v.in.Peek(1); err == io.EOF {
			return dictionary + largest, nil
		} else if err := headers.Decode(&h); err != nil || h.UncompressedPageSize < 0 || h.CompressedPageSize < 0 {
			return 0, damaged(errors.New("a page's header cannot be read"))
		}
		values := int(max(0, h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues))
		size := int(max(h.UncompressedPageSize, h.CompressedPageSize))
		if err := v.allowance.Spend(size + values); err != nil {
			return 0, err
		}
		if size += bytesPerValue * values; h.Type == format.DictionaryPage {
			dictionary = max(dictionary, size)
		} else {
			largest = max(largest, size)
		}
		if err := v.page(&h, codec); err != nil {
			return 0, damaged(fmt.Errorf("a page cannot be read: %s", err.Error()))
		}
	}
}

// page passes over a page. It tries one in LZ4, since on a damaged one the library doubles its buffer until the memory ends.
func (v *vetter) page(h *format.PageHeader, codec format.CompressionCodec) (err error) {
	size, v2 := int(h.CompressedPageSize), &h.DataPageHeaderV2.V
	if codec != format.Lz4Raw || h.Type == format.DataPageV2 && v2.IsCompressed.Valid && !v2.IsCompressed.V {
		_, err = v.in.Discard(size)
		return err
	}
	v.packed, v.unpacked = slices.Grow(v.packed[:0], size)[:size], slices.Grow(v.unpacked[:0], int(h.UncompressedPageSize))
	if _, err = io.ReadFull(v.in, v.packed); err == nil {
		_, err = lz4.UncompressBlock(v.packed[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:], v.unpacked[:h.UncompressedPageSize])
	}
	return err
}
