package format_test

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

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
