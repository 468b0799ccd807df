package e2e

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

type part struct {
	ID  int    `parquet:"id"`
	Qty string `parquet:"qty"`
}

// A sample is the parts 1 to 3 in some format. The second has a qty that is no number.
type sample struct {
	content string
	args    []string
	line    int // of the second
}

func samples(t *testing.T) map[string]sample {
	var columns strings.Builder
	must(t, parquet.Write(&columns, []part{{1, "5"}, {2, "many"}, {3, "7"}}))
	book := excelize.NewFile()
	for cell, row := range map[string][]any{"A1": {"id", "qty"}, "A2": {1, 5}, "A3": {2, "many"}, "A4": {3, 7}} {
		must(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	sheet, err := book.WriteToBuffer()
	must(t, err)
	csv := lines("id;qty", "1;5", "2;many", "3;7")
	return map[string]sample{
		"t.json":    {lines(`{"parts":[`, `{"id":1,"qty":5},`, `{"id":2,"qty":"many"},`, `{"id":3,"qty":7}]}`), []string{"--records", "parts"}, 3},
		"t.xml":     {lines("<r>", `<p id="1"><qty>5</qty></p>`, `<p id="2"><qty>many</qty></p>`, `<p id="3" qty="7"/></r>`), nil, 3},
		"t.xlsx":    {sheet.String(), nil, 3},
		"t.parquet": {columns.String(), nil, 2},
		"t.dat":     {"\xf1\x40\x40\x40\xf5\xf2\x94\x81\x95\xa8\xf3\x40\x40\x40\xf7", []string{"--layout", "layout.csv", "--record-length", "5", "--encoding", "cp037"}, 2},
		"t.txt":     {"\xff\xfe" + strings.Join(strings.Split(csv, ""), "\x00") + "\x00", nil, 3}, // UTF-16
		"t.csv.gz":  {gzipped(t, csv), nil, 3},
		"t.zip":     {zipped(t, map[string]string{"in/t.csv": csv}), nil, 3},
	}
}

func gzipped(t *testing.T, content string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	must(t, errors.Join(err, w.Close()))
	return out.String()
}

func zipped(t *testing.T, files map[string]string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range files {
		w, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(w, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func TestEachFormatResumesAndRetries(t *testing.T) {
	for name, s := range samples(t) {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.exec("CREATE TABLE t (id integer, qty integer)")
				r.write("layout.csv", lines("name,width", "id,1", "qty,4"))
				r.loadFile(name, s.content, append(s.args, "--on-error", "stop")...).exits(unfinished).says("many")
				r.wantRows("SELECT * FROM t", "1|5")
				r.loadFile(name, s.content, s.args...).finishes(counts{Written: 2, Rejected: 1})
				r.wantRows("SELECT * FROM t ORDER BY id", "1|5", "3|7")
				r.wantRejects(s.line)
				r.loadFile(name, s.content, s.args...).alreadyLoaded()
				r.run("rejects", "retry", "--set", "qty=len(qty)").exits(clean)
				r.wantRows("SELECT * FROM t ORDER BY id", "1|5", "2|4", "3|7")
			})
		})
	}
}

func TestEachFormatFromStandardInput(t *testing.T) {
	all := samples(t)
	delete(all, "t.zip") // which is known by its name
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.write("layout.csv", lines("name,width", "id,1", "qty,4"))
				r.startLoad(append(s.args, "-", "--table", "t")...).feed(s.content).wait().writes(3)
				r.wantRows("SELECT * FROM t ORDER BY id", "1|5", "2|many", "3|7")
			})
		})
	}
}

func TestRepeatedElements(t *testing.T) {
	const content = `<r><o id="1"><tag>3E10</tag></o><o id="2"><tag>a</tag><tag>b</tag></o></r>`
	eachStore(t, func(_ *testing.T, r *rig) {
		r.write("lists.xml", content)
		r.load("lists.xml").writes(2)
		r.wantRows("SELECT replace(CAST(tag AS char(20)), ' ', '') FROM lists ORDER BY id", `["3E10"]`, `["a","b"]`)

		r.exec("CREATE TABLE t (id integer, tag text)")
		r.loadFile("t.xml", content).finishes(counts{Written: 1, Rejected: 1})
		r.wantRows("SELECT * FROM t", "1|3E10")
	})
}

func TestNestedElementsHaveOneShape(t *testing.T) {
	const content = `<r><o id="1"><tags><tag>a</tag></tags></o><o id="2"><tags><tag>b</tag><tag>c</tag></tags></o></r>`
	const query = "SELECT replace(CAST(tags AS char(30)), ' ', '') FROM t ORDER BY id"
	eachStore(t, func(_ *testing.T, r *rig) {
		r.loadFile("t.xml", content).writes(2)
		r.wantRows(query, `{"tag":["a"]}`, `{"tag":["b","c"]}`)
	})
	t.Run("array", func(t *testing.T) {
		r := newRig(t, "postgres")
		r.exec("CREATE TABLE t (id integer, tags text[])")
		r.loadFile("t.xml", content).writes(2)
		r.wantRows(query, "{a}", "{b,c}")
	})
}

func TestRejectsAreDecodedOnce(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		r.loadFile("t.csv", lines("id,note", "1,K\xf6ln")).finishes(counts{Rejected: 1})
		r.loadFile("u.csv", lines("id,note", "NA,Malm\xf6"), "--table", "t", "--encoding", "latin1").finishes(counts{Rejected: 1})
		r.run("rejects", "retry", "--encoding", "latin1", "--null", "NA").exits(clean)
		r.wantRows("SELECT note FROM t ORDER BY note", "Köln", "Malmö")
	})
}

func TestCutOffArchiveIsNeverFinished(t *testing.T) {
	const rows = 100_000
	whole := gzipped(t, "id,note\n"+numbered(1, rows, "#,part #"))
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		for range 2 {
			r.loadFile("t.csv.gz", whole[:len(whole)*3/4], "--batch-size", "10000").exits(unfinished).says("t.csv.gz", "cut off")
		}
		r.loadFile("t.csv.gz", whole).writes(rows)
		r.wantRows("SELECT count(*), count(DISTINCT id), min(length(note)) FROM t", "100000|100000|6")
	})
}

func TestFoldersGlobsAndZipFiles(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		r.write("in/a.csv", lines("id", "1"))
		r.write("in/README.md", "not data")
		r.write("in/old/b.zip", zipped(t, map[string]string{"b.csv": lines("id", "2"), "c.json": `[{"id":3}]`}))
		r.write("more/d.csv", lines("id", "4"))
		r.load("in", "more/*.csv", "--table", "t").exits(clean).says("README.md")
		r.wantRows("SELECT id FROM t ORDER BY id", "1", "2", "3", "4")
		r.load("more/*.xml", "--table", "t").exits(misuse).says("more/*.xml")
	})
}

func TestDownload(t *testing.T) {
	eachStore(t, func(t *testing.T, r *rig) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 1 {
				w.Header().Set("Content-Length", "1000")
			}
			_, _ = io.WriteString(w, lines("id", "1", "2"))
		}))
		defer server.Close()
		address := server.URL + "/files/parts.csv?token=1"
		if r.load(address).exits(unfinished).says("parts.csv", "download"); r.hasTable("parts") {
			t.Fatal("a cut-off download created its table")
		}
		r.load(address).writes(2)
		r.load(address).alreadyLoaded()
		r.wantRows("SELECT id FROM parts ORDER BY id", "1", "2")
	})
}
