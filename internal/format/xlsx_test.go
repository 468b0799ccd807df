package format_test

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/grid"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// book has a spreadsheet library write a workbook, with rows from a cell of each sheet on.
type book struct {
	*excelize.File
	t *testing.T
}

func newBook(t *testing.T) book { return book{excelize.NewFile(), t} }

func (b book) with(sheet string, column, row int, rows ...[]any) book {
	_, err := b.NewSheet(sheet)
	must(b.t, err)
	for i, cells := range rows {
		cell, err := excelize.CoordinatesToCellName(column, row+i)
		must(b.t, err)
		must(b.t, b.SetSheetRow(sheet, cell, &cells))
	}
	return b
}

func (b book) shown(cell, code string) book {
	style, err := b.NewStyle(&excelize.Style{CustomNumFmt: &code})
	must(b.t, err)
	must(b.t, b.SetCellStyle("Sheet1", cell, cell, style))
	return b
}

func (b book) saved() string {
	buffer, err := b.WriteToBuffer()
	must(b.t, err)
	return buffer.String()
}

func TestWorkbooks(t *testing.T) {
	parts := [][]any{{"id", "item"}, {1, "nut"}, {2, "bolt"}}
	from1904 := newBook(t).with("Sheet1", 1, 1, []any{"a", "b", "c"}, []any{44000, nil, 1.23456}).shown("A2", "d/m/yy").shown("C2", "0.0")
	must(t, from1904.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	several := newBook(t).with("Sheet1", 1, 1, []any{"Read me"}).with("Parts", 1, 1, parts...).with("More", 1, 1, []any{"n"}, []any{7}).saved()
	plain := newBook(t).with("Sheet1", 1, 1, parts...).saved()
	long := strings.Repeat("x", 30_000)
	var texts [][]any
	var wantTexts []string
	for i := range 1500 { // long ones, then short ones that share blocks, then some of both again
		n := i
		if i >= 1000 {
			n = i * 7 % 1000
		}
		text := fmt.Sprint("part ", n)
		if n < 150 {
			text += long
		}
		texts, wantTexts = append(texts, []any{text}), append(wantTexts, "t="+text)
	}

	run(t, "t.xlsx", []example{
		{name: "plain", content: plain, want: two, lines: []int64{2, 3}},
		{name: "1904", content: from1904.saved(), want: list("a=2024-06-19 b=∅ c=1.23456")},
		{name: "times", want: list("a=2025-03-01 13:45:10 b=18:00:00 c=36:00:00 d=2025-03-01 06:00:00 e=3 f=true"),
			content: newBook(t).with("Sheet1", 1, 1, []any{"a", "b", "c", "d", "e", "f"}, []any{time.Date(2025, 3, 1, 13, 45, 10, 0, time.UTC), 0.75, 1.5, 45717.25, 3, true}).
				shown("B2", "h:mm AM/PM").shown("C2", "[h]:mm").shown("D2", "[$-409]mmm d, yyyy;@").shown("E2", `0 "days"`).saved()},
		{name: "title and offset", content: newBook(t).with("Sheet1", 1, 1, []any{"Stock"}).with("Sheet1", 3, 4, parts...).saved(), want: two, note: "line 4"},
		{name: "a cover sheet", content: several, want: two, note: `"Parts" is read, and not "Sheet1", "More"`},
		{name: "sheet by name", content: several, options: format.Options{Sheet: "more"}, want: list("n=7")},
		{name: "sheet by number", content: several, options: format.Options{Sheet: "2"}, want: two},
		{name: "no such sheet", content: several, options: format.Options{Sheet: "x"}, err: `one of "Sheet1", "Parts", "More"`},
		{name: "more texts than memory is given", content: newBook(t).with("Sheet1", 1, 1, []any{"t"}).with("Sheet1", 1, 2, texts...).saved(), want: wantTexts},
		{name: "cut off", content: plain[:len(plain)-30], err: "not a whole xlsx"},
		{name: "cells as other programs write them", content: bareBook(t, bareRows, 0), want: list("a=1.1 b=#N/A", "a=x\ry\" b=0.001", "!a formula has no stored result")},
		{name: "one text in many cells", options: format.Options{MaxRecordSize: 50_000, Grid: grid.Options{Skip: new(0)}}, want: list("!the record is too large", "a=1 b=2 c=3"),
			content: newBook(t).with("Sheet1", 1, 1, []any{"a", "b", "c"}, []any{long, long, long}, []any{1, 2, 3}).saved()},
		{name: "too much expansion", content: bareBook(t, bareRows, 101<<20), err: "limit"},
	})
}

const bareRows = `<row><c t="inlineStr"><is><t>a</t></is></c><c t="str"><v>b</v></c></row>
<row><c><v>1.1000000000000001</v></c><c t="e"><f>NA()</f><v>#N/A</v></c></row>
<row r="9"><c t="inlineStr"><v>7</v><is><r><t>x_x000D_</t></r><r><t>y&quot;</t></r><rPh><t>z</t></rPh></is></c><c r="B9"><v>1E-3</v></c></row>
<row><c><f>1+1</f></c></row>`

// bareBook writes the least that makes a workbook. Its sheet claims to be larger by so many bytes.
func bareBook(t *testing.T, rows string, claimed uint64) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"_rels/.rels":      `<R><Relationship Type="x/officeDocument" Target="/b.xml"/></R>`,
		"_rels/b.xml.rels": `<R><Relationship Id="1" Type="x/worksheet" Target="s.xml"/></R>`,
		"b.xml":            `<workbook><sheets><sheet name="s" id="1"/></sheets></workbook>`,
		"s.xml":            "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	} {
		size := uint64(len(content))
		header := &zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE([]byte(content)), CompressedSize64: size, UncompressedSize64: size}
		if name == "s.xml" {
			header.UncompressedSize64 += claimed
		}
		w, err := archive.CreateRaw(header)
		must(t, err)
		_, err = io.WriteString(w, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func FuzzSheet(f *testing.F) {
	f.Add(bareRows)
	f.Fuzz(func(t *testing.T, rows string) { readEveryWay(t, "t.xlsx", bareBook(t, rows, 0), format.Options{}) })
}
