package format_test

import (
	standard "encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/json"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

func at(path string) format.Options { return format.Options{Records: path} }

var jsonExamples = []example{
	{name: "array", content: "\ufeff[\n {\"id\":1,\n  \"item\":\"nut\"},\n {\"id\":2,\"item\":\"bolt\"},\n]\n", want: two, lines: []int64{2, 4}},
	{name: "one object", content: "{\n\"id\": 1, \"tags\": [1, 2]\n}", want: list("id=1 tags=[1, 2]")},
	{name: "objects in a row", content: "{\n \"id\":1}\n{\n \"id\":2}", want: list("id=1", "id=2")},
	{name: "lines", content: "{\"id\":1}\n{\"id\":\n{\"id\":3}\n", want: list("id=1", "!not valid JSON", "id=3")},
	{name: "empty array", content: "[ ]"},
	{name: "path", content: `{"items":[{"no":0}],"n":"items","data":{"x":{"items":[1]},"items":[{"id":1},{"id":2}],"z":null}}`,
		options: at("data.items"), want: list("id=1", "id=2")},
	{name: "path through arrays", content: `[{"rows":[{"id":1}]},{"rows":null},{"rows":{"id":2}}]`, options: at("$.rows[*]"), want: list("id=1", "id=2")},
	{name: "a dot in a name", content: `{"odata.value":[{"id":1}]}`, options: at("/odata.value"), want: list("id=1")},
	{name: "wrong path", content: `{"data":[]}`, options: at("rows"), err: `nothing at "rows"`},
	{name: "envelope", content: `{"data":[{"id":1}]}`, want: list(`data=[{"id":1}]`), note: `--records "data"`},
	{name: "bad records", content: `[7,{"a":1,"a":2},null,{"a":"\ud83d"},{"a":5}]`,
		want: list("!not a JSON object", "!a field is given twice", "!not a JSON object", "!not valid JSON", "a=5")},
	{name: "a name in another encoding", content: "[{\"caf\xe9\":1},{\"caf\xe9\":2}]", want: slices.Repeat(list("!a field's name is not UTF-8"), 2)},
	{name: "NaN", content: `[{"a":NaN,"b":-Infinity}]`, want: list("a=NaN b=-Infinity")},
	{name: "bad syntax", content: "[{\"a\":1},\n{\"a\":\n'x'}]", want: list("a=1"), err: "line 3: not valid JSON"},
	{name: "cut in a record", content: `[{"a":1},{"a":2`, want: list("a=1"), err: "ends before"},
	{name: "cut between records", content: `[{"a":1},`, want: list("a=1"), err: "ends before"},
	{name: "cut after the records", content: `{"rows":[{"a":1}],`, options: at("rows"), want: list("a=1"), err: "ends before"},
	{name: "too deep", content: strings.Repeat("[", 1001), err: "limit"},
	{name: "too long", content: `{"rows":["` + strings.Repeat("x", 99) + "\"\n]}", options: format.Options{MaxRecordSize: 50}, err: "--records"},
}

func TestJSON(t *testing.T) { run(t, "t.json", jsonExamples) }

func TestJSONBeyondTheSample(t *testing.T) {
	const rows = 12_000
	content := `{"skipped":[` + strings.Repeat(`"\"]",`, 1000) + `1],"rows":[` + strings.Repeat(`{"a":NaN,"b":-Infinity,"c":[1]},`, rows) + `{}]}`
	got := readEveryWay(t, "t.json", content, format.Options{Records: "rows", MaxRecordSize: 100})
	if !slices.Equal(got.records, append(slices.Repeat(list("a=NaN b=-Infinity c=[1]"), rows), "")) {
		t.Errorf("got %d records, error %v", len(got.records), got.err)
	}
}

func TestTooManyFields(t *testing.T) {
	var wide strings.Builder
	for i := range 3 * record.MaxNames {
		fmt.Fprintf(&wide, `"field%d":1,`, i)
	}
	for name, content := range map[string]string{"t.json": `[{%s"z":1},{"a":1}]`, "t.jsonl": `{%s"z":1}` + "\n" + `{"a":1}`} {
		got := read(strings.NewReader(fmt.Sprintf(content, &wide)), name, format.Options{}, record.Limit{Records: 10, Bytes: 1 << 20})
		if !slices.Equal(got.records, list("!too many fields", "a=1")) {
			t.Errorf("%s: got %.200q, error %v", name, got.records, got.err)
		}
	}
}

func TestFormatFromContent(t *testing.T) {
	run(t, "t.dat", []example{
		{name: "array", content: ` [{"a":1}]`, want: list("a=1")},
		{name: "XML", content: "<r>\n<o><a>1</a></o></r>", want: list("a=1")},
		{name: "brackets in a header", content: "[a],<b>\n1,2", want: list("[a]=1 <b>=2")},
		{name: "an old workbook", content: "\xd0\xcf\x11\xe0\xa1\xb1", err: ".xls"},
		{name: "a web page", content: "\n<!DOCTYPE HTML>\n<p>Sign in", err: "web page"},
		{name: "a PDF document", content: "%PDF-1.7\n1 0 obj", err: "PDF"},
		{name: "a tar archive", content: "a.csv" + strings.Repeat("\x00", 252) + "ustar", err: "unpack"},
		{name: "compressed twice", content: "\x1f\x8b\x08\x00", err: "unpack"},
	})
}

func FuzzJSON(f *testing.F) { fuzz(f, "t.json", jsonExamples) }

// FuzzJSONAgainstTheStandardLibrary checks that the two take the same objects, and find the same values in them.
func FuzzJSONAgainstTheStandardLibrary(f *testing.F) {
	f.Add(`{"a": -1.5e3, "\u00e9":"x\"\n", "c":[{"d":null}], "e":true,"f":null}`)
	f.Add(`{"a":01}`)
	f.Fuzz(func(t *testing.T, object string) {
		// Ours takes Python's words, and refuses what the library would replace.
		if !utf8.ValidString(object) || beyondTheStandard.MatchString(object) {
			t.Skip()
		}
		var want map[string]standard.RawMessage
		refused := standard.Unmarshal([]byte(object), &want) != nil || want == nil
		var objects json.Objects
		b := record.Batch{Data: []byte(object)}
		fault := objects.Split(&b, 0, len(object))
		if fault != nil && (refused || fault.Cause == "a field is given twice") {
			return
		}
		if fault != nil || refused || len(b.Fields) != len(want) {
			t.Fatalf("got %d fields, %v; want %q", len(b.Fields), fault, want)
		}
		for _, field := range b.Fields {
			raw := want[objects.Names()[field.Name]]
			text := string(raw)
			if field.Form == value.String {
				must(t, standard.Unmarshal(raw, &text))
			}
			if string(b.Text(field)) != text {
				t.Fatalf("got %q, want %q", b.Text(field), text)
			}
		}
	})
}

var beyondTheStandard = regexp.MustCompile(`NaN|Infinity|\\u[dD]`)
