package main

import (
	"archive/zip"
	"encoding/hex"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

var (
	parquetLayout = layout{ending: ".parquet", whole: writeParquet}
	xlsxLayout    = layout{ending: ".xlsx", whole: writeWorkbook}
)

// mixedRow is the mixed shape in Parquet's own types. A zero in an optional column is null.
type mixedRow struct {
	ID       int64    `parquet:"id"`
	Qty      int32    `parquet:"qty"`
	Customer string   `parquet:"customer,optional,dict"`
	Price    int64    `parquet:"price,decimal(2:10)"`
	PlacedAt int64    `parquet:"placed_at,timestamp(microsecond)"`
	Due      int32    `parquet:"due,optional,date"`
	Paid     bool     `parquet:"paid"`
	Ref      [16]byte `parquet:"ref,uuid"`
	Region   string   `parquet:"region,dict"`
}

const secondsPerDay = 24 * 60 * 60

func writeParquet(w io.Writer, in input) error {
	out := parquet.NewGenericWriter[mixedRow](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(100_000))
	for r := range in.records() {
		f := in.fields(r)
		row := mixedRow{f[0].weight, int32(f[1].weight), f[2].text, f[3].weight, f[4].weight * 1e6, int32(f[5].weight / secondsPerDay), f[6].weight == 1, [16]byte{}, f[8].text}
		if _, err := hex.Decode(row.Ref[:], []byte(strings.ReplaceAll(f[7].text, "-", ""))); err != nil {
			return err
		}
		if _, err := out.Write([]mixedRow{row}); err != nil {
			return err
		}
	}
	return out.Close()
}

// writeWorkbook writes as Excel does, with texts shared and dates as styled
// numbers. A library would hold all texts in memory, which jobs are charged for.
func writeWorkbook(w io.Writer, in input) (err error) {
	archive := zip.NewWriter(w)
	part := func(name, start string) io.Writer {
		p, failed := archive.Create(name)
		if err = errors.Join(err, failed); failed != nil {
			return io.Discard
		}
		fmt.Fprint(p, start)
		return p
	}
	links := func(name string, kinds ...string) {
		p := part(name, "<Relationships>")
		for _, kind := range kinds {
			fmt.Fprintf(p, `<Relationship Id="%s" Type="relationships/%[1]s" Target="%[1]s.xml"/>`, kind)
		}
		fmt.Fprint(p, "</Relationships>")
	}
	links("_rels/.rels", "officeDocument")
	links("_rels/officeDocument.xml.rels", "worksheet", "styles", "sharedStrings")
	part("officeDocument.xml", `<workbook><sheets><sheet name="orders" id="worksheet"/></sheets></workbook>`)
	part("styles.xml", `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs></styleSheet>`)

	// The cells are gone through twice, once for each part.
	texts := part("sharedStrings.xml", "<sst>")
	writeCells(io.Discard, texts, in)
	fmt.Fprint(texts, "</sst>")
	sheet := part("worksheet.xml", "<worksheet><sheetData>")
	writeCells(sheet, io.Discard, in)
	fmt.Fprint(sheet, "</sheetData></worksheet>")
	return errors.Join(err, archive.Close())
}

func writeCells(sheet, texts io.Writer, in input) {
	const from1900To1970 = 25569
	shared, count := map[string]int{}, 0
	share := func(text string, unique bool) string {
		number, known := shared[text]
		if !known {
			fmt.Fprintf(texts, "<si><t>%s</t></si>", html.EscapeString(text))
			if number, count = count, count+1; !unique {
				shared[text] = number
			}
		}
		return fmt.Sprintf(` t="s"><v>%d`, number)
	}
	fmt.Fprint(sheet, `<row r="1">`)
	for i, c := range in.shape.columns {
		fmt.Fprintf(sheet, `<c r="%c1"%s</v></c>`, 'A'+i, share(c.name, false))
	}
	for r := range in.records() {
		fmt.Fprintf(sheet, `</row><row r="%d" spans="1:9">`, r.id+1)
		for i, v := range in.fields(r) {
			cell := "><v>" + v.text
			switch c := in.shape.columns[i]; {
			case v == value{}:
				continue
			case c.name == "due":
				cell = fmt.Sprint(` s="1"><v>`, v.weight/secondsPerDay+from1900To1970)
			case c.name == "placed_at":
				cell = fmt.Sprint(` s="2"><v>`, float64(v.weight)/secondsPerDay+from1900To1970)
			case c.name == "paid":
				cell = fmt.Sprint(` t="b"><v>`, v.weight)
			case !c.kind.bare:
				cell = share(v.text, c.name == "ref")
			}
			fmt.Fprintf(sheet, `<c r="%c%d"%s</v></c>`, 'A'+i, r.id+1, cell)
		}
	}
	fmt.Fprint(sheet, "</row>")
}
