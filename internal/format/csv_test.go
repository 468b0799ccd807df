package format_test

import (
	standard "encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/csv"
	"github.com/rowdock/rowdock/internal/format/grid"
)

func dialect(d csv.Dialect) format.Options { return format.Options{CSV: d} }

func table(o grid.Options) format.Options { return format.Options{Grid: o} }

var two = list("id=1 item=nut", "id=2 item=bolt")

var csvExamples = []example{
	{name: "semicolons", content: "id;item\n1;nut\n2;bolt\n", want: two},
	{name: "tabs", content: "id\titem\n1\tnut\n2\tbolt", want: two},
	{name: "bars", content: "id|item\n1|nut\n2|bolt\n", want: two},
	{name: "sep line", content: "sep=:\r\nid:item\r\n1:nut\r\n2:bolt\r\n", want: two, lines: []int64{3, 4}},
	{name: "CR", content: "id,item\r1,nut\r2,bolt\r", want: two, lines: []int64{2, 3}},
	{name: "CR CR LF", content: "id,item\r\r\n1,nut\r\r\n2,\"bolt\"\r\r\n", want: two},
	{name: "UTF-16 with half a character", content: "\xff\xfea\x00\n\x00\x00\xd8y\x00\n\x00", err: "line 2: the text is not valid utf-16le"},
	{name: "UTF-16 that is cut off", content: "\xfe\xff\x00a\x00\n\x00", err: "line 2: the text is not valid utf-16be"},
	{name: "UTF-16 with a true U+FFFD", content: "\xff\xfea\x00\n\x00\xfd\xff\n\x00", want: list("a=\ufffd")},
	{name: "a mark against a named encoding", content: "\ufeffa\né\n", options: format.Options{Encoding: "latin1"}, want: list("a=é")},
	{name: "UTF-16", content: "\xff\xfea\x00\n\x00\xe9\x00\n\x00", want: list("a=é")},
	{name: "empty rows", content: "\n,\nid,item\n\n1,nut\n ,\n\"\",\"\"\n2,bolt\n  \n", want: two, lines: []int64{5, 8}},
	{name: "trailing separators", content: "id,item,\n1,nut,\n2,bolt,\n", want: two},
	{name: "trailing separators in rows", content: "id,item\n1,nut,\n2,bolt,\n", want: two},
	{name: "trailing separator in the header", content: "id,item,\n1,nut\n2,bolt\n", want: two},
	{name: "empty columns", content: ",id,,item\n,1,,nut\n,2,,bolt\n", want: two},
	{name: "padding", content: "id , item\n1  , \"nut\" \n2  , bolt  \n", want: two},
	{name: "spaces that are no padding", content: "id,item\n1, nut \n", want: list("id=1 item= nut ")},
	{name: "title", content: "Stock, 2025\n\nid;item\n1;nut\n2;bolt\n", want: two, note: "header is on line 3"},
	{name: "padded title", content: "Stock,\nid,item\n1,nut\n2,bolt\n", want: two, note: "header is on line 2"},
	{name: "title over years", content: "Output\n\nland,2024,2025\nFR,1,2\n", want: list("land=FR 2024=1 2025=2"), note: "line 3"},
	{name: "title or header", content: "name\nRao, Anjali\nLi, Wei\n", err: "--skip 0 or --skip 1"},
	{name: "title as wide as the table", content: "by,Ada\n\nid,item\n1,nut\n2,bolt\n", err: "--skip 0 or --skip 2"},
	{name: "skip", content: "\"by,Ada\n\nid,item\n1,nut\n2,bolt\n", options: table(grid.Options{Skip: new(2)}), want: two},
	{name: "a short header is no title", content: "a,b\n1,2,3\n4,5,6\n", want: list("!wrong number of fields", "!wrong number of fields")},
	{name: "no header", content: "1,nut\n", options: table(grid.Options{NoHeader: true}), want: list("column_1=1 column_2=nut")},
	{name: "given names", content: "1,nut\n2,bolt\n", options: table(grid.Options{Columns: list("id", "item")}), want: two},
	{name: "a first row of values", content: "1,2\n3,4\n", want: list("column_1=1 column_2=2", "column_1=3 column_2=4"), note: "--skip 0"},
	{name: "a header of values", content: "1,2\n3,4\n", options: table(grid.Options{Skip: new(0)}), want: list("1=3 2=4"), note: "--no-header"},
	{name: "a header with a value", content: "1,nut\n2,bolt\n", want: list("1=2 nut=bolt"), note: "--no-header"},
	{name: "a header of years", content: "2024,2025\n3,4\n", want: list("2024=3 2025=4")},
	{name: "a data frame's numbers as names", content: "0,1\n3,4\n", want: list("0=3 1=4")},
	{name: "a pivot table", content: ",5,10\nFR,3,4\n", want: list("column_1=FR 5=3 10=4"), note: "--no-header"},
	{name: "row numbers", content: ",id,item\n0,1,nut\n1,2,bolt\n", want: two, note: "numbers the rows"},
	{name: "an index that means something", content: ",item\n7,nut\n", want: list("column_1=7 item=nut")},
	{name: "repeated and empty names", content: "a,a,a_2,\n1,2,3,4\n", want: list("a=1 a_3=2 a_2=3 column_4=4")},
	{name: "decimal commas", content: "a;b\n1,5;2,5\n3,5;4,5\n", want: list("a=1,5 b=2,5", "a=3,5 b=4,5")},
	{name: "bars in text", content: "id,tags\n1,a|b|c\n2,d|e|f\n", want: list("id=1 tags=a|b|c", "id=2 tags=d|e|f")},
	{name: "one column", content: "tag\na;b\nc\nd\n", want: list("tag=a;b", "tag=c", "tag=d")},
	{name: "an unquoted comma before an empty field", content: "a,b\n1,2\n3,x,\n5,6\n", want: list("a=1 b=2", "!wrong number of fields", "a=5 b=6")},
	{name: "a late value in an empty column", content: "a,\n" + strings.Repeat("1,\n", grid.SampleRows) + "2,x\n",
		want: append(slices.Repeat(list("a=1"), grid.SampleRows), "!a value has no column")},
	{name: "null and empty", content: "a,b,c\n,\"\",\" \"\n", want: list("a=∅ b= c= ")},
	{name: "an open quote", content: "id,item\n0,\"hose\n1,nut\n2,bolt\n", want: append(list("!a quote is not closed"), two...)},
	{name: "a stray quote on every line", content: "id,item\n" + strings.Repeat("x\",\"\n", 500) + "1,nut\n2,bolt\n",
		want: append(slices.Repeat(list("!a quote is not closed"), 500), two...)},
	{name: "a header that does not end", content: strings.Repeat("x", 280<<10), options: format.Options{MaxRecordSize: 50}, err: "--max-record-size"},
	{name: "two stray quotes", content: "id,item\n1,\"a\n2,b\"\n", want: list("id=1 item=a\n2,b"), note: "--single-line"},
	{name: "single lines", content: "id,item\n1,\"a\n2,b\"\n", options: dialect(csv.Dialect{SingleLine: true}), want: list("!a quote is not closed", `id=2 item=b"`)},
	{name: "another quote", content: "a,b\n'x,''y',\"\n", options: dialect(csv.Dialect{Quote: '\''}), want: list(`a=x,'y b="`)},
	{name: "no quote", content: "a,b\n\"x,y\"\n", options: dialect(csv.Dialect{NoQuote: true}), want: list(`a="x b=y"`)},
	{name: "escapes", content: "a,b,c\n\"x\\\"y\",p\\,q\\t\\\\,\\N\n", options: dialect(csv.Dialect{Escape: '\\'}), want: list("a=x\"y b=p,q\t\\ c=∅")},
	{name: "Latin-1", content: "caf\xe9\nK\xf6ln\n", options: format.Options{Encoding: "latin1"}, want: list("café=Köln")},
	{name: "Latin-1 that is not named", content: "caf\xe9\nK\xf6ln\n", err: "--encoding"},
	{name: "UTF-16 without a mark", content: "a\x00\n\x001\x00", err: "--encoding"},
	{name: "the wrong encoding", content: "a\n\x81\x20\n", options: format.Options{Encoding: "shift_jis"}, err: "line 2: the text is not valid shift_jis"},
	{name: "too long", content: "a\n1\n" + strings.Repeat("x", 99) + "\n2\n", options: format.Options{MaxRecordSize: 50}, want: list("a=1", "!the record is too large", "a=2")},
	{name: "too wide", content: strings.Repeat("a,", 10_001) + "\n", err: "limit"},
	{name: "nothing"},
}

func TestCSV(t *testing.T) { run(t, "t.csv", csvExamples) }

func TestTSV(t *testing.T) {
	run(t, "t.tsv", []example{
		{name: "saved with semicolons", content: "id;item\n1;nut\n2;bolt\n", want: two},
		{name: "one column with commas", content: "name\nRao, Anjali\nLi, Wei\n", want: list("name=Rao, Anjali", "name=Li, Wei")},
	})
}

func TestCSVBeyondTheSample(t *testing.T) {
	const rows = 30_000
	got := readEveryWay(t, "t.csv", "id,item\r\n"+strings.Repeat("1,\"a\"\"é\"\r\n", rows), format.Options{})
	if !slices.Equal(got.records, slices.Repeat(list(`id=1 item=a"é`), rows)) || got.lines[rows-1] != rows+1 {
		t.Errorf("got %d records, error %v", len(got.records), got.err)
	}
}

func FuzzCSV(f *testing.F) { fuzz(f, "t.csv", csvExamples) }

// FuzzCSVAgainstTheStandardLibrary compares the two on what both should read alike.
func FuzzCSVAgainstTheStandardLibrary(f *testing.F) {
	f.Add("1,\"a\"\"b\"\n\n\"c,\nd\",e\n")
	f.Fuzz(func(t *testing.T, body string) {
		rows, err := standard.NewReader(strings.NewReader("a,b\n" + body)).ReadAll()
		if err != nil || strings.ContainsAny(body, "\r∅") {
			t.Skip()
		}
		var want []string
		for _, row := range rows[1:] {
			if strings.TrimSpace(row[0]+row[1]) == "" {
				t.Skip()
			}
			want = append(want, fmt.Sprintf("a=%s b=%s", row[0], row[1]))
		}
		got := readEveryWay(t, "t.csv", "\ufeff"+body, dialect(csv.Dialect{Delimiter: ',', Newline: '\n', Columns: grid.Columns{Names: list("a", "b")}}))
		if !slices.EqualFunc(got.records, want, func(g, w string) bool { return strings.ReplaceAll(g, "∅", "") == w }) {
			t.Fatalf("got %q, want %q", got.records, want)
		}
	})
}

// Lines of many lengths put delimiters, quotes and line ends at every place in the blocks that are scanned at once.
func TestLongCSVAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := list("", "x", "-", "12", "äö", strings.Repeat("y", 70), "x", "12", ",", `"`, "\n")
	for _, crlf := range []bool{false, true} {
		var content strings.Builder
		w := standard.NewWriter(&content)
		w.UseCRLF = crlf
		rows, want := [][]string{list("a", "b", "c")}, []string{}
		for range 3000 {
			row := make([]string, []int{3, 3, 3, 3, 3, 3, 2, 4}[random.IntN(8)])
			for i := range row {
				row[i] = pieces[random.IntN(len(pieces))] + "z" + pieces[random.IntN(len(pieces))]
			}
			if rows = append(rows, row); len(row) != 3 {
				want = append(want, "!wrong number of fields")
			} else {
				want = append(want, fmt.Sprintf("a=%s b=%s c=%s", row[0], row[1], row[2]))
			}
		}
		if err := w.WriteAll(rows[1:]); err != nil {
			t.Fatal(err)
		}
		got := readEveryWay(t, "t.csv", content.String(), dialect(csv.Dialect{Delimiter: ',', Newline: '\n', Columns: grid.Columns{Names: rows[0]}}))
		if !slices.EqualFunc(got.records, want, func(g, w string) bool { return strings.ReplaceAll(g, "\r", "") == w }) {
			t.Fatalf("got %q, want %q", got.records, want)
		}
	}
}
