package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/expansion"
)

func TestLZ4Pages(t *testing.T) {
	for version := 1; version <= 2; version++ {
		var out bytes.Buffer
		must(t, parquet.Write(&out, []line{{strings.Repeat("ab", 40), []int32{1}}}, parquet.Compression(&parquet.Lz4Raw), parquet.DataPageVersion(version)))
		if n, err := count(out.String(), format.Options{}); n != 1 || err != nil {
			t.Errorf("version %d: got %d records, %v", version, n, err)
		}
		// The offset of the repeat now leads to before the page.
		damaged := strings.Replace(out.String(), "ab\x02\x00", "ab\xff\xff", 1)
		if _, err := count(damaged, format.Options{}); err == nil || !strings.Contains(err.Error(), "lz4") {
			t.Errorf("version %d, damaged: got %v", version, err)
		}
	}
}

// encodings has a column in each, with more than one block of values in its one page.
type encodings struct {
	Delta    int64    `parquet:"delta,delta"`
	Prefixed string   `parquet:"prefixed,delta"`
	Lengths  string   `parquet:"lengths"`
	Coded    *string  `parquet:"coded,dict"`
	Flags    []bool   `parquet:"flags,list"`
	Fixed    [16]byte `parquet:"fixed,delta"`
	Split    float64  `parquet:"split,split"`
}

func encodedBy(t *testing.T, codec compress.Codec, version int) []byte {
	rows := make([]encodings, 300)
	for i := range rows {
		rows[i] = encodings{int64(i * i), fmt.Sprint("prefix", i), fmt.Sprint(i), new(fmt.Sprint(i / 100)), make([]bool, i/100), [16]byte{15: byte(i)}, float64(i)}
	}
	rows[7].Coded = nil
	var out bytes.Buffer
	must(t, parquet.Write(&out, rows, parquet.Compression(codec), parquet.DataPageVersion(version)))
	return out.Bytes()
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}

func TestAMessageInEachCodecAndEncoding(t *testing.T) {
	for _, codec := range codecs {
		for version := 1; version <= 2; version++ {
			if n, err := count(string(encodedBy(t, codec, version)), format.Options{Message: true}); n != 300 || err != nil {
				t.Errorf("%s, version %d: got %d records, %v", codec, version, n, err)
			}
		}
	}
}

// forged has the library write a true header for a page with other content.
type forged struct {
	compress.Codec
	change func(page []byte) []byte
}

func (f forged) Encode(dst, page []byte) ([]byte, error) {
	return f.Codec.Encode(dst, f.change(slices.Clone(page)))
}

func TestPagesThatAreLongerThanTheySay(t *testing.T) {
	for _, codec := range codecs[1:] {
		content := encodedBy(t, forged{codec, func(page []byte) []byte { return append(page, make([]byte, 100_000)...) }}, 1)
		if _, err := count(string(content), format.Options{Message: true}); !strings.Contains(fmt.Sprint(err), "cannot be unpacked") {
			t.Errorf("%s: got %v", codec, err)
		}
	}
}

// readModestly reads a message, and fails the test if that takes much memory.
func readModestly(t *testing.T, content []byte) error {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := count(string(content), format.Options{Message: true})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 512<<20 {
		t.Fatalf("it took %d MiB to read %q", (after.TotalAlloc-before.TotalAlloc)>>20, content)
	}
	return err
}

const billions = "\xfe\xff\xff\xff\x03" // as a number of varying length

func TestNoLengthInAHeaderOrTheFooterTakesMuchMemory(t *testing.T) {
	whole := []byte(parquetOf(t, line{"a", []int32{1}}))
	for at := range len(whole) - 8 {
		for _, length := range []string{billions, "\xfc" + billions} { // the second is a list's
			content := slices.Clone(whole)
			copy(content[at:len(content)-8], length)
			_ = readModestly(t, content) // some of these still are a file
		}
	}
}

// At each place near the start of each page in turn, a count claims a billion values.
func TestNoCountInAPageTakesMuchMemory(t *testing.T) {
	refused := 0
	for target, pages := 0, 1; target < pages; target++ {
		for at := range 20 {
			pages = 0
			content := encodedBy(t, forged{&parquet.Snappy, func(page []byte) []byte {
				if pages++; pages-1 == target && at < len(page) {
					copy(page[at:], billions)
				}
				return page
			}}, 1)
			if errors.Is(readModestly(t, content), expansion.ErrTooMuch) {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("no count was hit")
	}
}

func TestValuesThatRepeatTheirNeighbours(t *testing.T) {
	type prefixed struct {
		Text string `parquet:"text,delta"`
	}
	content := copiesOf(t, prefixed{strings.Repeat("x", 200_000)}, 600, parquet.PageBufferSize(200<<20))
	if n, err := count(content, format.Options{Message: true}); n != 0 || !errors.Is(err, expansion.ErrTooMuch) {
		t.Errorf("got %d records, %v", n, err)
	}
}
