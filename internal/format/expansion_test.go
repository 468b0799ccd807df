package format_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/expansion"
	"github.com/rowdock/rowdock/internal/record"
)

// count reads an input to its end, and keeps nothing of it.
func count(content string, options format.Options) (records int, err error) {
	options.MaxRecordSize = 4 * maxRecord
	reader, err := format.Open(strings.NewReader(content), "", options)
	for b := new(record.Batch); err == nil; records += len(b.Records) {
		err = reader.Read(b, record.Limit{Records: 1000, Bytes: 1 << 20})
	}
	if err == io.EOF {
		err = nil
	}
	return records, err
}

// sharingBook is a compressed workbook with one shared text. Each of its sheets is the same part.
func sharingBook(t *testing.T, sheets int, text, rows string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"_rels/.rels":      `<R><Relationship Type="x/officeDocument" Target="b.xml"/></R>`,
		"_rels/b.xml.rels": `<R><Relationship Id="1" Type="x/worksheet" Target="s.xml"/><Relationship Type="x/sharedStrings" Target="t.xml"/></R>`,
		"b.xml":            "<workbook><sheets>" + strings.Repeat(`<sheet name="s" id="1"/>`, sheets) + "</sheets></workbook>",
		"t.xml":            "\ufeff<sst><si><t>" + text + "</t></si></sst>",
		"s.xml":            "\ufeff<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	} {
		w, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(w, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

// copiesOf is a small Parquet file with a large column named text.
func copiesOf[T any](t *testing.T, row T, n int, options ...parquet.WriterOption) string {
	var out strings.Builder
	must(t, parquet.Write(&out, slices.Repeat([]T{row}, n), append(options, parquet.SkipPageBounds("text"), parquet.SkipPageStatistics("text"))...))
	return out.String()
}

func TestOnlyAMessageIsLimitedInWhatItExpandsTo(t *testing.T) {
	type repeated struct {
		Text string `parquet:"text,dict,zstd"`
	}
	const header, row = `<row><c t="str"><v>a</v></c></row>`, `<row><c t="s"><v>0</v></c></row>`
	long := strings.Repeat("x", 1<<20)
	for name, c := range map[string]struct {
		content string
		records int
	}{
		"a shared text":  {sharingBook(t, 1, long, header+strings.Repeat(row, 110)), 110},
		"shared spaces":  {sharingBook(t, 1, strings.Repeat(" ", 1<<20), header+strings.Repeat(row, 110)), 0},
		"a shared sheet": {sharingBook(t, 110, "", "<!--"+long+"-->"), 0},
		"a dictionary":   {copiesOf(t, repeated{long}, 110), 110},
	} {
		if n, err := count(c.content, format.Options{}); n != c.records || err != nil {
			t.Errorf("%s, as a file: got %d records, %v", name, n, err)
		}
		if _, err := count(c.content, format.Options{Message: true}); !errors.Is(err, expansion.ErrTooMuch) {
			t.Errorf("%s, as a message: got %v", name, err)
		}
	}
	for _, usual := range []string{sharingBook(t, 1, "x", header+row), parquetOf(t, fullOrder)} {
		if n, err := count(usual, format.Options{Message: true}); n != 1 || err != nil {
			t.Errorf("a usual message: got %d records, %v", n, err)
		}
	}
}

func TestPagesAreMeasuredBeforeTheyAreUnpacked(t *testing.T) {
	type zeros struct {
		Bytes []byte `parquet:"text,zstd"`
	}
	content := copiesOf(t, zeros{make([]byte, 1<<20)}, 110)
	if n, err := count(content, format.Options{Message: true}); n != 0 || !errors.Is(err, expansion.ErrTooMuch) {
		t.Errorf("got %d records, %v", n, err)
	}
}

func TestWhatOneRecordExpandsTo(t *testing.T) {
	type listed struct {
		Texts []string `parquet:"texts,list,dict"`
		Lines []line   `parquet:"lines,list"`
		N     int32    `parquet:"n"`
	}
	half := strings.Repeat("x", maxRecord/2)
	run(t, "", []example{{
		name:    "a list is cut short, and the next row is whole",
		content: parquetOf(t, listed{slices.Repeat([]string{half}, 20), fullOrder.Lines, 1}, listed{[]string{"a"}, []line{{"z", []int32{3}}}, 2}),
		want:    list("!the record is too large", `texts=["a"] lines=[{"sku":"z","lots":[3]}] n=2`),
	}, {
		name: "a text of many runs", content: sharingBook(t, 1, strings.Repeat(half+"</t><t>", 5), ""), err: "a cell is longer than 1.0 MiB",
	}, {
		name: "sheets without end", content: sharingBook(t, 5001, "", ""), err: "more than 5000 sheets",
	}})
}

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

// At each place near the start of each page in turn, a count claims a billion values.
func TestNoCountInAPageTakesMuchMemory(t *testing.T) {
	const billions = "\xfe\xff\xff\xff\x03"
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
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if _, err := count(string(content), format.Options{Message: true}); errors.Is(err, expansion.ErrTooMuch) {
				refused++
			}
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 512<<20 {
				t.Fatalf("page %d, byte %d: %d MiB", target, at, (after.TotalAlloc-before.TotalAlloc)>>20)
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
