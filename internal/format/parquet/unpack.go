package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// unpacker decompresses pages within a size, which the library's own codecs cannot.
type unpacker struct {
	unpacked []byte
	zstd     *zstd.Decoder
}

var errLonger = errors.New("it is longer than its header says")

func (u *unpacker) unpack(codec format.CompressionCodec, packed []byte, most int) (page []byte, err error) {
	if codec == format.Uncompressed || len(packed) == 0 {
		return packed, nil
	}
	u.unpacked = slices.Grow(u.unpacked[:0], most)
	page = u.unpacked[:most:most]
	var r io.Reader
	switch codec {
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(packed, page)
		return page[:n], err
	case format.Snappy:
		if n, _ := snappy.DecodedLen(packed); n > most { // Decode meets any error again
			return nil, errLonger
		}
		return snappy.Decode(page, packed)
	case format.Zstd:
		if u.zstd == nil { // with these options it has no goroutine to stop, and cannot fail
			u.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		}
		return u.zstd.DecodeAll(packed, page[:0])
	case format.Gzip:
		if r, err = gzip.NewReader(bytes.NewReader(packed)); err != nil {
			return nil, err
		}
	case format.Brotli:
		r = brotli.NewReader(bytes.NewReader(packed))
	default:
		return nil, errors.New(codec.String() + " is a compression that cannot be read")
	}
	out := bytes.NewBuffer(page[:0])
	if _, err = io.CopyN(out, r, int64(most)+1); err == nil {
		return nil, errLonger
	} else if err != io.EOF {
		return nil, err
	}
	return out.Bytes(), nil
}
